proc sign(x: int) { // error
  if x > 0 then return 1;
}
sign(1);
