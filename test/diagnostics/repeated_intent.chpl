var count = 0;
forall i in 1..3 with (+ reduce count, min reduce count) { } // error
