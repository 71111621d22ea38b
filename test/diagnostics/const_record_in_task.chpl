record Tally { var count: int; }
var tally: Tally;
coforall i in 1..2 do
  tally.count += i; // error
