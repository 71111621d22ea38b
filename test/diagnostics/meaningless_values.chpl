// Types that have no values, no order, or no cast.
var absent: void; // error

var z = 1 + 2i;
writeln(z < z); // error
writeln(("1", "2"): complex); // error

for (i, i) in zip(1..2, 1..2) do writeln(i); // error
