proc half(x) {
  if !isNumeric(x) then compilerError("cannot halve a ", x.type:string);
  if isIntegral(x) then compilerWarning("this rounds down");
}
half(1.0);
half(1);
half("one"); // error
