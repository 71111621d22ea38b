// Arrays of arrays grow, even from nothing, and their inner arrays follow their own domains.

var Outer = {1..0}, Inner = {1..2};
var Rows: [Outer] [Inner] int;
Inner = {1..3};
Outer = {1..2};
Rows[2][3] = 5;
writeln(Rows[1], " | ", Rows[2]);
Inner = {3..4};
var Copy = Rows;
Outer = {2..3};
writeln(Rows[2], " | ", Rows[3], " | ", Copy[2], " | ", Copy[3].domain);

var Cube: [Outer] [0..1] [Inner] string;
Outer = {1..4};
Cube[4][1][4] = "corner";
writeln(Cube[4][1][4], " ", Cube[1].size, " ", Cube[1][0].domain);

var Names: domain(string);
var Marks: [Names] [1..3] real, Tallies: [Outer] [Names] int;
Names += "ann";
Marks["ann"][2] = 1.5;
Outer = {0..4};
Tallies[0]["ann"] = 3;
writeln(Marks["ann"], " | ", Tallies[0], " ", Tallies[4].size);

var Subsets: [Outer] sparse subdomain(Inner);
Outer = {0..5};
Subsets[5] += 4;
writeln(Subsets[5], Subsets[5].parentDom, Subsets[0]);
