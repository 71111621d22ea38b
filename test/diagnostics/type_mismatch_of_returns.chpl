proc parse(isNumber: bool) {
  if isNumber then return 1;
  return "one"; // error
}
parse(true);
