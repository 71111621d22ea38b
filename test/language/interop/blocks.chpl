// An extern block declares its own names, and those of its headers where Chapel has none.
module C {
  extern {
    #include <stdlib.h>
    #include <sys/stat.h>
  }
}

module Main {
  import C;

  extern {
    #include <math.h>
    #include <stdint.h>
    #include <stdio.h>

    #define COUNT 3
    #define HALF 0.5
    #define MASK (1u << COUNT)
    #define MODE 010
    #define GREETING "hello"
    #define NOT_A_VALUE static inline

    typedef struct { int x; double y; } point;
    typedef struct node { struct node *next; uint8_t digits[COUNT]; int in; } node;
    typedef enum { RED, GREEN = 5, BLUE } colour;
    typedef int (*operation)(int);

    static int calls = 9;
    static const double scale = 2.5;

    static int add(int a, int b) { return calls++, a + b; }
    static point moved(point p, double by) { return (point){p.x + 1, p.y + by}; }
    static int length(const node *list) { return list ? 1 + length(list->next) : 0; }
    static colour after(colour c) { return c + 1; }
    static int twice(operation f, int x) { return f(f(x)); }
    static int mine(void) { return 1; }
  }

  proc mine() do return 2;

  proc square(x: c_int): c_int do return x * x;

  proc main() {
    writeln(add(3, b=4), " ", calls, " ", scale, " ", mine());
    var digits: COUNT*int;
    writeln(digits, " ", HALF, " ", MASK, " ", MODE, " ", string.createCopyingBuffer(GREETING));
    writeln(moved(new point(1, 2.0), HALF), " ", after(GREEN) == BLUE, " ", twice(c_ptrTo(square), 3));

    var head, tail: node;
    head.next = c_ptrTo(tail);
    tail.digits[2] = 7;
    writeln(length(c_ptrTo(head)), " ", head.next.deref().digits, " ", c_sizeof(node));

    var text: c_array(c_char, 16);
    snprintf(text, 16, "%d and %.1f", 1: c_int, 2.0);
    writeln(string.createCopyingBuffer(text: c_ptr(c_char)), " ", sqrt(4: real(32)).type: string, " ", M_PI > 3);

    var status: C.struct_stat;
    writeln(C.atoi("12"), " ", C.div(7, 2).rem, " ", C.stat("/", c_ptrTo(status)), " ", status.st_mode & C.S_IFDIR != 0);
  }
}
