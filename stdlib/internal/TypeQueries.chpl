// Predicates on types and values, and the sizes of scalars. The Types module exports them by name too.

proc isBoolType(type t) param do return __primitive("type kind", t) == "bool";
proc isIntType(type t) param do return __primitive("type kind", t) == "int";
proc isUintType(type t) param do return __primitive("type kind", t) == "uint";
proc isRealType(type t) param do return __primitive("type kind", t) == "real";
proc isImagType(type t) param do return __primitive("type kind", t) == "imag";
proc isComplexType(type t) param do return __primitive("type kind", t) == "complex";
proc isIntegralType(type t) param do return isIntType(t) || isUintType(t);
proc isFloatType(type t) param do return isRealType(t) || isImagType(t);
proc isNumericType(type t) param do return isIntegralType(t) || isFloatType(t) || isComplexType(t);
proc isStringType(type t) param do return __primitive("type kind", t) == "string";
proc isBytesType(type t) param do return __primitive("type kind", t) == "bytes";
proc isNothingType(type t) param do return __primitive("type kind", t) == "nothing";
proc isVoidType(type t) param do return __primitive("type kind", t) == "void";
proc isPrimitiveType(type t) param {
  return isNumericType(t) || isBoolType(t) || isStringType(t) || isBytesType(t) || isNothingType(t) || isVoidType(t);
}
proc isEnumType(type t) param do return __primitive("type kind", t) == "enum";
proc isTupleType(type t) param do return __primitive("type kind", t) == "tuple";
proc isHomogeneousTupleType(type t) param do return isTupleType(t) && _isHomogeneous(t);
proc isRangeType(type t) param do return __primitive("type kind", t) == "range";
proc isDomainType(type t) param do return __primitive("type kind", t) == "domain";
proc isArrayType(type t) param do return __primitive("type kind", t) == "array";
proc isAtomicType(type t) param do return __primitive("type kind", t) == "atomic";
proc isSyncType(type t) param do return __primitive("type kind", t) == "sync";
proc isRecordType(type t) param do return __primitive("type kind", t) == "record";
proc isUnionType(type t) param do return __primitive("type kind", t) == "union";
proc isClassType(type t) param do return __primitive("type kind", t) == "class";
proc isProcedureType(type t) param do return __primitive("type kind", t) == "function";
proc isOwnedClassType(type t) param do return isClassType(t) && __primitive("management", t) == "owned";
proc isSharedClassType(type t) param do return isClassType(t) && __primitive("management", t) == "shared";
proc isBorrowedClassType(type t) param do return isClassType(t) && __primitive("management", t) == "borrowed";
proc isUnmanagedClassType(type t) param do return isClassType(t) && __primitive("management", t) == "unmanaged";
proc isNilableClassType(type t) param do return isClassType(t) && __primitive("is nilable", t);
proc isNonNilableClassType(type t) param do return isClassType(t) && !__primitive("is nilable", t);
proc isPODType(type t) param do return __primitive("is pod", t);
proc isDefaultInitializableType(type t) param do return __primitive("is default initializable", t);
proc isCopyableType(type t) param do return !_holdsOwned(t) && __primitive("resolves", "_copies", t);
proc isConstCopyableType(type t) param do return isCopyableType(t) && __primitive("resolves", "_copiesConst", t);
proc isAssignableType(type t) param do return !_holdsOwned(t) && __primitive("resolves", "_assigns", t);
proc isConstAssignableType(type t) param do return isAssignableType(t) && __primitive("resolves", "_assignsConst", t);
proc isDmapType(type t) param do return _isDistribution(t);
proc isGenericType(type t) param do return __primitive("is generic", t);

proc isBoolValue(e) param do return isBoolType(e.type);
proc isIntValue(e) param do return isIntType(e.type);
proc isUintValue(e) param do return isUintType(e.type);
proc isRealValue(e) param do return isRealType(e.type);
proc isImagValue(e) param do return isImagType(e.type);
proc isComplexValue(e) param do return isComplexType(e.type);
proc isIntegralValue(e) param do return isIntegralType(e.type);
proc isFloatValue(e) param do return isFloatType(e.type);
proc isNumericValue(e) param do return isNumericType(e.type);
proc isStringValue(e) param do return isStringType(e.type);
proc isBytesValue(e) param do return isBytesType(e.type);
proc isNothingValue(e) param do return isNothingType(e.type);
proc isPrimitiveValue(e) param do return isPrimitiveType(e.type);
proc isEnumValue(e) param do return isEnumType(e.type);
proc isTupleValue(e) param do return isTupleType(e.type);
proc isHomogeneousTupleValue(e) param do return isHomogeneousTupleType(e.type);
proc isRangeValue(e) param do return isRangeType(e.type);
proc isDomainValue(e) param do return isDomainType(e.type);
proc isArrayValue(e) param do return isArrayType(e.type);
proc isAtomicValue(e) param do return isAtomicType(e.type);
proc isSyncValue(e) param do return isSyncType(e.type);
proc isRecordValue(e) param do return isRecordType(e.type);
proc isUnionValue(e) param do return isUnionType(e.type);
proc isClassValue(e) param do return isClassType(e.type);
proc isProcedureValue(e) param do return isProcedureType(e.type);
proc isOwnedClassValue(e) param do return isOwnedClassType(e.type);
proc isSharedClassValue(e) param do return isSharedClassType(e.type);
proc isBorrowedClassValue(e) param do return isBorrowedClassType(e.type);
proc isUnmanagedClassValue(e) param do return isUnmanagedClassType(e.type);
proc isNilableClassValue(e) param do return isNilableClassType(e.type);
proc isNonNilableClassValue(e) param do return isNonNilableClassType(e.type);
proc isPODValue(e) param do return isPODType(e.type);
proc isDefaultInitializableValue(e) param do return isDefaultInitializableType(e.type);
proc isCopyableValue(e) param do return isCopyableType(e.type);
proc isConstCopyableValue(e) param do return isConstCopyableType(e.type);
proc isAssignableValue(e) param do return isAssignableType(e.type);
proc isConstAssignableValue(e) param do return isConstAssignableType(e.type);
proc isDmapValue(e) param do return isDmapType(e.type);

proc isDmap(type t) param do return isDmapType(t);
proc isDmap(e) param do return isDmapType(e.type);
proc isBool(type t) param do return isBoolType(t);
proc isBool(e) param do return isBoolType(e.type);
proc isInt(type t) param do return isIntType(t);
proc isInt(e) param do return isIntType(e.type);
proc isUint(type t) param do return isUintType(t);
proc isUint(e) param do return isUintType(e.type);
proc isReal(type t) param do return isRealType(t);
proc isReal(e) param do return isRealType(e.type);
proc isImag(type t) param do return isImagType(t);
proc isImag(e) param do return isImagType(e.type);
proc isComplex(type t) param do return isComplexType(t);
proc isComplex(e) param do return isComplexType(e.type);
proc isIntegral(type t) param do return isIntegralType(t);
proc isIntegral(e) param do return isIntegralType(e.type);
proc isFloat(type t) param do return isFloatType(t);
proc isFloat(e) param do return isFloatType(e.type);
proc isNumeric(type t) param do return isNumericType(t);
proc isNumeric(e) param do return isNumericType(e.type);
proc isString(type t) param do return isStringType(t);
proc isString(e) param do return isStringType(e.type);
proc isBytes(type t) param do return isBytesType(t);
proc isBytes(e) param do return isBytesType(e.type);
proc isNothing(type t) param do return isNothingType(t);
proc isNothing(e) param do return isNothingType(e.type);
proc isVoid(type t) param do return isVoidType(t);
proc isPrimitive(type t) param do return isPrimitiveType(t);
proc isPrimitive(e) param do return isPrimitiveType(e.type);
proc isEnum(type t) param do return isEnumType(t);
proc isEnum(e) param do return isEnumType(e.type);
proc isTuple(type t) param do return isTupleType(t);
proc isTuple(e) param do return isTupleType(e.type);
proc isHomogeneousTuple(type t) param do return isHomogeneousTupleType(t);
proc isHomogeneousTuple(e) param do return isHomogeneousTupleType(e.type);
proc isRange(type t) param do return isRangeType(t);
proc isRange(e) param do return isRangeType(e.type);
proc isDomain(type t) param do return isDomainType(t);
proc isDomain(e) param do return isDomainType(e.type);
proc isArray(type t) param do return isArrayType(t);
proc isArray(e) param do return isArrayType(e.type);
proc isAtomic(type t) param do return isAtomicType(t);
proc isAtomic(e) param do return isAtomicType(e.type);
proc isSync(type t) param do return isSyncType(t);
proc isSync(e) param do return isSyncType(e.type);
proc isRecord(type t) param do return isRecordType(t);
proc isRecord(e) param do return isRecordType(e.type);
proc isUnion(type t) param do return isUnionType(t);
proc isUnion(e) param do return isUnionType(e.type);
proc isClass(type t) param do return isClassType(t);
proc isClass(e) param do return isClassType(e.type);
proc isProcedure(type t) param do return isProcedureType(t);
proc isProcedure(e) param do return isProcedureType(e.type);
proc isOwnedClass(type t) param do return isOwnedClassType(t);
proc isOwnedClass(e) param do return isOwnedClassType(e.type);
proc isSharedClass(type t) param do return isSharedClassType(t);
proc isSharedClass(e) param do return isSharedClassType(e.type);
proc isBorrowedClass(type t) param do return isBorrowedClassType(t);
proc isBorrowedClass(e) param do return isBorrowedClassType(e.type);
proc isUnmanagedClass(type t) param do return isUnmanagedClassType(t);
proc isUnmanagedClass(e) param do return isUnmanagedClassType(e.type);
proc isNilableClass(type t) param do return isNilableClassType(t);
proc isNilableClass(e) param do return isNilableClassType(e.type);
proc isNonNilableClass(type t) param do return isNonNilableClassType(t);
proc isNonNilableClass(e) param do return isNonNilableClassType(e.type);
proc isPOD(type t) param do return isPODType(t);
proc isPOD(e) param do return isPODType(e.type);
proc isDefaultInitializable(type t) param do return isDefaultInitializableType(t);
proc isDefaultInitializable(e) param do return isDefaultInitializableType(e.type);
proc isCopyable(type t) param do return isCopyableType(t);
proc isCopyable(e) param do return isCopyableType(e.type);
proc isConstCopyable(type t) param do return isConstCopyableType(t);
proc isConstCopyable(e) param do return isConstCopyableType(e.type);
proc isAssignable(type t) param do return isAssignableType(t);
proc isAssignable(e) param do return isAssignableType(e.type);
proc isConstAssignable(type t) param do return isConstAssignableType(t);
proc isConstAssignable(e) param do return isConstAssignableType(e.type);
proc isGeneric(type t) param do return isGenericType(t);
proc isGeneric(e) param do return false;

proc isType(type t) param do return true;
proc isType(e) param do return false;
proc isParam(type t) param do return false;
proc isParam(param p) param do return true;
proc isParam(e) param do return false;

proc isSubtype(type sub, type sup) param do return __primitive("is subtype", sub, sup);
proc isProperSubtype(type sub, type sup) param do return sub != sup && isSubtype(sub, sup);
proc isCoercible(type from, type to) param do return __primitive("is coercible", from, to);

proc toNilableIfClassType(type t) type {
  if isNonNilableClassType(t) then return t?; else return t;
}

proc numBits(type t) param {
  if isComplexType(t) then return t.width;
  else if isNumericType(t) then return __primitive("bits", t);
  else __primitive("error", "'", t: string, "' does not have a well-defined size");
}

proc numBytes(type t) param do return numBits(t) / 8;

proc _isHomogeneous(type t) param {
  for param i in 1..<t.size do
    if t(i) != t(0) then return false;
  return true;
}

// These are checked, never run.

private proc specimen(type t) ref do return (nil: c_ptr(t)).deref();
private proc constSpecimen(type t) const ref do return specimen(t);

proc _copies(type t) { var copy = specimen(t); }
proc _copiesConst(type t) { var copy = constSpecimen(t); }
proc _assigns(type t) { specimen(t) = specimen(t); }
proc _assignsConst(type t) { specimen(t) = constSpecimen(t); }

// Copying an `owned` empties its source, which a non-nilable source cannot allow.
proc _holdsOwned(type t) param {
  if isOwnedClassType(t) {
    return !isNilableClassType(t);
  } else if isArrayType(t) {
    return _holdsOwned(t.eltType);
  } else if isTupleType(t) {
    for param i in 0..<t.size do
      if _holdsOwned(t(i)) then return true;
    return false;
  } else if isRecordType(t) {
    for param i in 0..<__primitive("field count", t) do
      if !__primitive("field is static", t, i) then
        if _holdsOwned(__primitive("field value", specimen(t), i).type) then return true;
    return false;
  } else {
    return false;
  }
}
