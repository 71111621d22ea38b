// Lists are flat while reserved spaces last, and chains after that. In both, an element never moves.
use List, MemDiagnostics;

proc keepsReferences(n: int) {
  var numbers: list(int);
  numbers.pushBack(0);
  ref head = numbers[0];
  for i in 1..<n / 2 do numbers.pushBack(i);
  ref middle = numbers.last;
  for i in n / 2..<n do numbers.pushBack(i);
  (head, middle) = (-1, -2);
  var isRight = numbers[0] == -1 && numbers[n / 2 - 1] == -2;
  (numbers[0], numbers[n / 2 - 1]) = (0, n / 2 - 1);
  isRight &&= head == 0 && middle == n / 2 - 1;

  // Iteration covers the elements that there were at the start.
  for number in numbers do numbers.pushBack(number + n);
  for i in numbers.indices do isRight &&= numbers[i] == i;
  for i in 0..<2 * n by -1 do isRight &&= numbers.popBack() == i;
  numbers.pushBack(7);
  return isRight && numbers.size == 1 && numbers.first == 7;
}

proc editsAcrossBlocks() {
  var words: list(string);
  for i in 0..<300 do words.insert(0, (299 - i): string);
  for i in 0..<150 do words.getAndRemove(i);
  var isRight = words.size == 150;
  for (word, i) in zip(words, 0..) do isRight &&= word == (2 * i + 1): string;
  words.clear();
  words.pushBack("again");
  return isRight && words[0] == "again";
}

proc check() do writeln(keepsReferences(10), " ", keepsReferences(3_000_000), " ", editsAcrossBlocks());

check();
{
  var others: [1..100] list(int);
  for round in 1..20 do
    for (other, i) in zip(others, 1..) do other.pushBack(i * round);
  check();
  writeln(+ reduce [other in others] + reduce other);
}
check();

var common: list(int, parSafe=true);
coforall task in 0..<4 with (ref common) do
  for i in 1..1000 do common.pushBack(i);
writeln(+ reduce common);

const before = memoryUsed();
var large = new list(1..1_000_000);
const during = memoryUsed();
large.clear();
writeln(during >= before + 8_000_000, " ", memoryUsed() < before + 1_000_000);
