const words = 3;
writeln("start Dictionary");
