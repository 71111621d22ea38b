const limit = 10;
limit += 1; // error
