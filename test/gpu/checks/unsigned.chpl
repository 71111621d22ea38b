// A bounds message gives `uint` indices and bounds as they are, beyond the range of `int` too.
config const onGpu = true, fault = "";
param big = 1: uint << 63;

on if onGpu then here.gpus[0] else here {
  var A: [0: uint..3] int, Far: [big..big + 1, 0: uint..4 by 2] int, Signed: [1..3] int;
  select fault {
    when "wrapped" do forall i in A.domain do A[i] = A[i - 1];
    when "far" do forall i in big + 1..big + 2 do Far[i, 2] = 1;
    when "signed" do forall i in A.domain do A[i] = Signed[if i == 0 then i - 1 else i];
    when "slice" do writeln(A[big..big + 1]);
  }
}
