// Each predicate holds for its own kind of type, and for no other.

use Types;

enum color { red }
record plain { var x: int; }
union either { var x: int; }
class Thing {}
const owner = new Thing();
var flag: atomic bool, cell: sync int;

proc kinds(const ref x) {
  type t = x.type;
  proc show(name: string, param answers...) {
    for param i in 1..<answers.size do assert(answers(i) == answers(0), name);
    if answers(0) then write(name, ";");
  }
  show("bool", isBool(x), isBool(t), isBoolValue(x), isBoolType(t));
  show("int", isInt(x), isInt(t), isIntValue(x), isIntType(t));
  show("uint", isUint(x), isUint(t), isUintValue(x), isUintType(t));
  show("integral", isIntegral(x), isIntegral(t), isIntegralValue(x), isIntegralType(t));
  show("real", isReal(x), isReal(t), isRealValue(x), isRealType(t));
  show("imag", isImag(x), isImag(t), isImagValue(x), isImagType(t));
  show("float", isFloat(x), isFloat(t), isFloatValue(x), isFloatType(t));
  show("complex", isComplex(x), isComplex(t), isComplexValue(x), isComplexType(t));
  show("numeric", isNumeric(x), isNumeric(t), isNumericValue(x), isNumericType(t));
  show("string", isString(x), isString(t), isStringValue(x), isStringType(t));
  show("bytes", isBytes(x), isBytes(t), isBytesValue(x), isBytesType(t));
  show("primitive", isPrimitive(x), isPrimitive(t), isPrimitiveValue(x), isPrimitiveType(t));
  show("enum", isEnum(x), isEnum(t), isEnumValue(x), isEnumType(t));
  show("tuple", isTuple(x), isTuple(t), isTupleValue(x), isTupleType(t));
  show("homogeneous", isHomogeneousTuple(x), isHomogeneousTuple(t), isHomogeneousTupleValue(x));
  show("range", isRange(x), isRange(t), isRangeValue(x), isRangeType(t));
  show("domain", isDomain(x), isDomain(t), isDomainValue(x), isDomainType(t));
  show("array", isArray(x), isArray(t), isArrayValue(x), isArrayType(t));
  show("dmap", isDmap(x), isDmap(t), isDmapValue(x), isDmapType(t));
  show("atomic", isAtomic(x), isAtomic(t), isAtomicValue(x), isAtomicType(t));
  show("sync", isSync(x), isSync(t), isSyncValue(x), isSyncType(t));
  show("record", isRecord(x), isRecord(t), isRecordValue(x), isRecordType(t));
  show("union", isUnion(x), isUnion(t), isUnionValue(x), isUnionType(t));
  show("class", isClass(x), isClass(t), isClassValue(x), isClassType(t));
  show("owned", isOwnedClass(x), isOwnedClass(t), isOwnedClassValue(x), isOwnedClassType(t));
  show("shared", isSharedClass(x), isSharedClass(t), isSharedClassValue(x), isSharedClassType(t));
  show("borrowed", isBorrowedClass(x), isBorrowedClass(t), isBorrowedClassValue(x), isBorrowedClassType(t));
  show("unmanaged", isUnmanagedClass(x), isUnmanagedClass(t), isUnmanagedClassValue(x), isUnmanagedClassType(t));
  show("nilable", isNilableClass(x), isNilableClass(t), isNilableClassValue(x), isNilableClassType(t));
  show("non-nilable", isNonNilableClass(x), isNonNilableClass(t), isNonNilableClassValue(x));
  writeln();
}

kinds(true);
kinds(1: int(8));
kinds(1: uint);
kinds(1.0);
kinds(1.0i);
kinds(1.0 + 1.0i);
kinds("a");
kinds(b"a");
kinds(color.red);
kinds((1, 2));
kinds((1, "a"));
kinds(1..2);
kinds({1..2});
kinds([1]);
kinds(flag);
kinds(cell);
kinds(new plain());
kinds(new either());
kinds(owner);
kinds(new shared Thing?());
kinds(owner.borrow());
kinds(nil: unmanaged Thing?);

record holder { var thing: owned Thing; }
record lender { var thing: owned Thing?; }
proc abilities(type t) {
  writeln((isPOD(t), isDefaultInitializable(t), isCopyable(t), isConstCopyable(t), isAssignable(t), isConstAssignable(t)));
}
abilities(plain);
abilities(string);
abilities(owned Thing);
abilities(owned Thing?);
abilities(shared Thing);
abilities(holder);
abilities(lender);

record generic { var x; }
writeln((isNothing(none), isVoid(void), isGeneric(generic), isGeneric(generic(int)), isType(int), isType(1)));
writeln((isParam(1), isParam(owner), isSubtype(int, integral), isProperSubtype(int, int), isCoercible(int, real)));
writeln(toNilableIfClassType(owned Thing): string, " ", toNilableIfClassType(int): string);
writeln((numBits(int(16)), numBytes(complex), numBits(real(32)), Types.max(uint(8)), min(int(8)), max(bool)));
writeln((max(real(32)), min(real), 300.safeCast(int(16)), true.safeCast(int)));
var large = 300;
writeln(large.safeCast(uint(8)));
