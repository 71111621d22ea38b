var count = 3;
param size = count; // error
