// A subdomain has its parent's type, and starts empty.

const Grid = {1..4, 1..2}, Keys = {"a", "b"};
var Top: subdomain(Grid), Chosen: subdomain(Keys);
writeln(Top, " ", Chosen);
Top = Grid[..2, ..];
Chosen += "b";
writeln(Top, " ", Chosen, " ", Top.type == Grid.type);
