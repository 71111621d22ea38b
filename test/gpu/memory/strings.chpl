// Strings on a GPU locale. A loop that stores one, or reads one of an array's, runs on the host and says so.
record tagged { var name = "none"; var count: int; }

on here.gpus[0] {
  var Labels: [1..3] string;
  forall i in 1..3 do Labels[i] = if i % 2 == 0 then "even" else "odd";
  writeln(Labels);
  {
    const fleeting = "ab" * 2;
    Labels[2..] = fleeting;
  }
  const reuse = "zz" * 2;
  Labels[1] += "!";
  writeln(Labels);

  var Sizes: [1..3] int;
  @assertOnGpu forall i in 1..3 do Sizes[i] = Labels[i].size;
  forall i in 1..3 do Sizes[i] += Labels[i].byte(0);
  writeln(Sizes);

  var Items: [1..2] tagged;
  @assertOnGpu forall i in 1..2 do Items[i].count = i;
  writeln(Items);
  @assertOnGpu foreach i in 1..1 do writeln(reuse, " ", i);
}
