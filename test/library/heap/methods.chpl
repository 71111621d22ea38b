use Heap, List;

record byLength {
  proc key(text: string) do return text.size;
}

var numbers = new heap(int);
numbers.push(5);
numbers.push([9, 1, 7]);
numbers.push(new list(2..3));
var copy = numbers;
writeln(numbers.size, " ", numbers.top(), " ", numbers.pop(), " ", numbers.pop(), " ", + reduce numbers.toArray());
writeln(copy.consume());
copy = numbers;
writeln(copy.consume());

var words = createHeap(["three", "a", "four", "to"], comparator=new reverseComparator(new byLength()));
writeln(words.consume());

var queue = new heap(int, parSafe=true);
coforall task in 0..3 with (ref queue) do
  for i in 0..<500 do queue.push((task * 500 + i) * 7 % 2000);
for expected in 0..<2000 by -1 do assert(queue.pop() == expected);
queue.pop();
