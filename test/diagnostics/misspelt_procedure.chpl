proc integrate(x: real) do return x;
writeln(intergate(1.0)); // error
