// A failed check gives the same message and line in a kernel as on the host.
config const onGpu = true, fault = "";
class Box { var n: int; }

proc pick(const ref A, i: int, depth: int): int {
  return if depth == 0 then A[i] else pick(A, i, depth - 1);
}

on if onGpu then here.gpus[0] else here {
  var A: [1..4] int, Short: [1..3] int, M: [1..2, 0..2] int, Odd: [1..10 by 2] int;
  var Wide: [1..2, 0..3] int, Rows: [1..4] [1..2] int;
  const missing: owned Box?, t = (1, 2, 3);
  writeln("before");
  select fault {
    when "index" do forall i in 1..4 do A[i] = A[i + 1];
    when "plane" do forall (i, j) in {2..2, 0..2} do M[i, j + 1] = 1;
    when "stride" do forall i in 3..4 do Odd[i] = 1;
    when "callee" do forall i in 1..4 do A[i] = pick(Short, i, 2);
    when "nil" do forall i in 1..4 do if i == 3 then A[i] = missing!.n;
    when "divide" do forall i in 1..4 do A[i] = 6 / (i - 2);
    when "remainder" do forall i in 1..4 do A[i] = 6 % (i - 2);
    when "zip" do forall (a, b) in zip(A, Short) do a = b;
    when "inner zip" do forall i in 1..1 do for (a, b) in zip(M[i, ..], Wide[i, ..]) do a = b;
    when "row" do forall i in 1..4 do Rows[i][if i == 4 then 3 else 1] = 1;
    when "tuple" do forall i in 1..3 do A[i] = t(i);
    when "assert" do forall i in 1..4 do assert(i != 3, "i is ", i);
    when "gpus" do on here.gpus[-1] do writeln("unreachable");
  }
  writeln("after");
}
