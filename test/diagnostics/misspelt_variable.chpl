const temperature = 20;
writeln(temprature); // error
