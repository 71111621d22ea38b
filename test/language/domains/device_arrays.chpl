// Domains resize arrays on the device where they are, and irregular domains work inside `on`.

var D = {1..3};
on here.gpus[0] var A: [D] int = D;
D = {2..5};
on here.gpus[0] {
  @assertOnGpu foreach i in D do A[i] += 10;
  writeln(A, " ", A.locale, " ", A.targetLocales());

  var Outer = {1..0};
  var Rows: [Outer] [1..2] int;
  Outer = {1..2};
  @assertOnGpu foreach i in Outer do Rows[i][i] = i;
  Outer = {1..3};
  writeln(Rows, " ", Rows[3].locale);

  var Keys: domain(int) = A;
  var Counts: [Keys] int;
  for a in A do Counts[a] += 1;
  forall count in Counts do count *= 2;
  writeln(Keys.sorted(), " ", Counts[10]);

  var Some: sparse subdomain(D) = (3, 5);
  forall i in Some with (ref A) do A[i] = 0;
  writeln(A, " | ", reshape(A, {1..2, 1..2})[2, ..], " | ", A.find(10), " ", A.count(0));
}
var Host: [D] int = 1;
Host <=> A;
writeln(Host, " | ", A);
