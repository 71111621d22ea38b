// The loops of a very large procedure are compiled apart from it. They still share its variables, and leave it.
proc check(x: int) throws {
  if x == 7 then throw new Error("seven");
}

proc large(n: int, wanted: int): (int, string) {
  var sum = 0, aliased = 0, caught = 0, skipped = 0, text: string;
  ref alias = aliased;
  for param k in 1..150 {
    label rows for i in 1..n {
      for j in 1..n {
        if j > i then continue rows;
        sum += k;
        alias += 1;
        aliased += 1;
        if k == wanted && j == 2 then return (sum, text);
      }
      skipped += 1;
    }
    try {
      for i in 1..10 do check(i + k % 2 * 10);
    } catch {
      caught += 1;
    }
    while text.size < k / 50 do text += "x";
  }
  return (sum, text + " " + aliased: string + " " + caught: string + " " + skipped: string);
}

config const n = 4;
writeln(large(n, 0));
writeln(large(n, 101));
