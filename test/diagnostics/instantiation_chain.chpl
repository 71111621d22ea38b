proc half(x) do return x / 2; // error
proc quarter(x) do return half(half(x));
writeln(quarter(8));
writeln(quarter("eight"));
