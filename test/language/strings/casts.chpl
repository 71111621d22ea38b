// Casts between text and other types.

enum color { red, green }
record point { var x, y: int; }

var (small, large) = (min(int(8)), max(uint));
writeln(small: string + large: string);
var (n, x, flag) = (-7, 2.0, true);
writeln((n: string, x: string, flag: string, (x * 1.0i): string, (x - 1.5i): string, color.green: string));
writeln(((x * 61728): string, (x * 1e6): string, (x / 3): string, (x * inf): string, x: real(32): string));
writeln(((n, x): string, (n..3 by 2): string, new point(1, 2): string, n: bytes, int: string));

proc show(text, type t) {
  try {
    writeln(text: t);
  } catch e {
    writeln(e.message());
  }
}

show(" 42 ", int);
show("-0x10", int(8));
show("1_000", uint);
show("0b101", int);
show("1e3", real);
show("-inf", real(32));
show("2.5i", imag);
show("1 - 2i", complex);
show("true", bool);
show("green", color);
show(b"17", int);
show("2..9", range);
show("1..20 by 3 align 2", range(strides=strideKind.any));
show("4..", range(bounds=boundKind.low));
show("4..", range);
show("", int);
show("1.5", int);
show("-1", uint);
show("x", real);
show("yes", bool);
show("blue", color);
writeln("1 2 3".split(): int * 2);
