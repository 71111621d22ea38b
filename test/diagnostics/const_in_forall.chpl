var sum = 0;
forall i in 1..10 do
  sum += i; // error
