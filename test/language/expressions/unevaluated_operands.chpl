// `.type` does not evaluate its operand.
var calls = 0;
proc counted() { calls += 1; return 1.5; }
writeln(counted().type: string, " after ", calls, " calls");

// A shift by the whole width halts.
config const width = 64;
writeln(1 << (width - 2));
writeln(1 << width);
