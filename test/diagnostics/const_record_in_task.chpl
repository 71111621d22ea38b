record Tally { var count: int; }
var tally: Tally;
coforall i in 1..2 do
  tally.count += i; // error
proc ref Tally.race() {
  forall 1..2 do count += 1; // error
}
tally.race();
