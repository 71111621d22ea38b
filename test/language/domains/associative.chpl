// Associative domains as sets, and the arrays over them.

var Fruit: domain(string);
writeln(Fruit, " ", Fruit.isEmpty(), " ", Fruit.isAssociative(), " ", Fruit.idxType: string, " ", Fruit.rank);
writeln(Fruit.add("fig"), Fruit.add("fig"), Fruit.add(["kiwi", "lime"]), Fruit.remove("lime"), Fruit.remove("yam"));
Fruit += "plum";
writeln(Fruit.sorted(), " ", Fruit.size, " ", Fruit.contains("kiwi"), " ", Fruit.contains("lime"), " ", Fruit.shape);

var Price: [Fruit] int = 2;
Price["plum"] = 9;
Fruit += "date";
Fruit -= "fig";
writeln([f in Fruit.sorted()] Price[f]);
writeln(+ reduce Price, " ", Price.size, " ", max reduce Price, " ", Price.count(2), " ", Price.domain == Fruit);
var dearest: string;
writeln(Price.find(9, dearest), " ", dearest);
forall f in Fruit with (ref Price) do Price[f] += f.size;
forall p in Price do p *= 2;
forall (f, p) in zip(Fruit, Price) do if f == "date" then p = -p;
var Doubled = Price * 2, Saved = Price;
Price += 1;
writeln((Price["date"], Doubled["kiwi"], Saved["plum"], Saved.equals(Price)));
Saved <=> Price;
Saved = Price;
writeln(Price["plum"], " ", Saved.equals(Price));
Fruit = {"plum", "pear"};
writeln((Price["plum"], Price["pear"], Saved.size));
Fruit.clear();
writeln(Price.size, " [", Price, "]");

var Evens: domain(int) = 0..10 by 2, Threes = {0, 3, 6, 9};
writeln((Evens | Threes).sorted(), " | ", (Evens & Threes).sorted(), " | ", (Evens - Threes).sorted());
writeln((Evens ^ Threes).sorted(), " | ", (Threes + 1).sorted(), " | ", (Threes - 3).sorted());
writeln(({0, 6}.isSubset(Evens), Evens.isSuper(Threes), Evens != Threes, {1, 2} == {2, 1}));
Evens &= Threes;
Evens |= {1, 2};
Evens ^= {2, 5};
Evens -= {0};
Evens <=> Threes;
writeln(Threes.sorted());
Threes = [i in Threes] i + 1;
Evens = (7, 8);
writeln(Threes.sorted(), " | ", Evens.sorted());

// The table grows, fills with removed entries, and shrinks.
var Many: domain(int, parSafe=true);
Many.requestCapacity(100);
forall i in 1..5000 with (ref Many) do Many += i * 7;
var Squares: [Many] int = [i in Many] i * i;
for i in 1..4990 do Many -= i * 7;
for i in 1..1000 { Many += -i; Many -= -i; }
writeln(Many.size, " ", && reduce [i in Many] Squares[i] == i * i, " ", min reduce Many);

record point { var x, y: int; }
enum coin { heads, tails }
class Node { var id: int; }
const node = new Node(1);
var Points = {new point(1, 2), new point(1, 2)}, Pairs: domain((int, string)), Coins: domain(coin);
var Nodes: domain(borrowed Node), Reals = {0.0, -0.0, 2.5}, Cells: domain(2*int);
Pairs += (1, "a");
Coins += coin.tails;
Nodes += node.borrow();
Cells += (3, 4);
var Cost: [Cells] real;
Cost[3, 4] = 1.5;
writeln(Points, Pairs, Coins, Nodes, Reals.size, Cells.contains(3, 4), Cost[(3, 4)]);

// These elements have no default value.
var Lists = [i in Evens] [i, -i], Boxes = [i in Evens] new Node(i);
var Copies = Lists;
writeln(Copies[7], " ", Boxes[8]);

var Legs = ["ant" => 6, "cat" => 4, "ant" => 5];
Legs["cat"] -= 1;
writeln(Legs.size, " ", Legs["ant"], " ", Legs["cat"], " ", Legs.domain.sorted());
use List, Sort;
var Listed: domain(int) = new list([4, 4, 2]);
write(Listed.sorted(), "; ");
Listed = new list(1..2);
writeln(Listed.sorted());
writeln(Legs.domain.sorted(new reverseComparator()), " ", ("bee" + Legs.domain).sorted(), " ", Legs.domain.type: string);
writeln(Legs["dog"]);
