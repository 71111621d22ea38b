var a = ; // error
proc fine() { }
for i in 1..3 writeln(i);
