// The procedures on standard input, C streams, locks, and the ways to end.

use IO, CTypes;

var (n, x, word, line) = (0, 0.0, "", "");
var letters: [0..3] uint(8);
writeln(read(n), read(real), readln(word), readln(), readln(int, int), (n, word));
writeln(readf("x="), readf("%r\n", x), x);
writeln(readLine(line, stripNewline=true), line, readLine(bytes).size, readLine(letters), letters[0]);
var code: int;
writeln(stdin.readCodepoint(code), code, stdin.readAll(line), line, read(n));

extern proc tmpfile(): c_ptr(c_FILE);
extern proc fclose(stream: c_ptr(c_FILE)): c_int;
const stream = tmpfile(), both = new file(stream, hints=ioHintSet.sequential | ioHintSet.mmap());
const writer = both.writer(locking=true);
coforall task in 1..4 {
  for 1..100 {
    writer.lock();
    writer.write(task, " ");
    writer.writeln(task);
    writer.unlock();
  }
}
writer.close();
const pairs: [1..800] int = both.reader().read([1..800] int);
writeln(&& reduce (pairs[1..800 by 2] == pairs[2..800 by 2]), " ", writer.isClosed(), " ", fclose(stream));

warning("careful: ", 1);
write("unfinished line ");
stdout.writeln("is kept");
exit(0);
writeln("not reached");
