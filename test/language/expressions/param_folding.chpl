// An operator gives the same value and type on params as at run time, at every width.
var checked = 0;

proc agree(param folded, computed, operation: string) {
  checked += 1;
  if folded.type != computed.type || folded != computed then
    writeln(operation, ": ", folded, ": ", folded.type:string, " is not ", computed, ": ", computed.type:string);
}

proc compare(param a, param b) {
  var x = a, y = b;
  agree(a - b, x - y, "-");
  agree(a / b, x / y, "/");
  agree(a < b, x < y, "<");
  agree(a:real(32), x:real(32), "real(32)");
  agree(a:bool, x:bool, "bool");
  if isIntegral(a) {
    agree(a % b, x % y, "%");
    agree(a & b | a ^ b, x & y | x ^ y, "bits");
    agree(~a >> 3, ~x >> 3, ">>");
    agree(a:int(8), x:int(8), "int(8)");
    agree(a:uint, x:uint, "uint");
  }
  // Signed overflow is undefined.
  if !isInt(a) {
    agree(a + b, x + y, "+");
    agree(a * b, x * y, "*");
  }
}

for param exponent in 3..6 {
  type signed = int(2**exponent), unsigned = uint(2**exponent);
  compare(max(signed), 3:signed);
  compare((-77):signed, 5:signed);
  compare(100:unsigned, max(unsigned));
}
compare(0.1:real(32), 3:real(32));
compare(0.1, 3.0);
writeln(checked, " checked");

proc factorial(param n: int) param do return if n == 0 then 1 else n * factorial(n - 1);
var sized: factorial(3)*int;
writeln(sized.size, " ", factorial(20));

param text = "ab" + 12:string + true:string, size = text.size, isBefore = "a" < "b";
param parsed = "42":int, shown = 1.5:string;
param sum = (1.0 + 2.0i) + (2.0 - 1.0i), square = 2.0i * 2.0i;
writeln((text, size, isBefore, parsed, shown, sum, square));

// Of two params, neither narrows to the other.
param small = 100:int(8);
writeln((small + 100, (small + 1:int(16)).type:string, (2:int(8) ** 3:int(32)).type:string, (small..101).idxType:string));

param turned = (3.0i - 1.0i + 2.0i) * 0.5, ratio = turned / 4.0i, inverse = 1.0 / turned, isSame = turned == 2.0i;
writeln((turned, ratio, inverse, isSame));

param ascii = "a".toCodepoint(), euro = "1€".codepoint(1), face = "😀".toCodepoint(), count = "1€".numCodepoints;
param isBlank = "".isEmpty(), byte = b"ab"[1], item = b"ab".item(1);
writeln((ascii, euro, face, count, isBlank, byte, item));
