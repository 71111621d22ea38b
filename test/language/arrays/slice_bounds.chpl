var A: [1..5] int;
writeln(A[4..6]);
