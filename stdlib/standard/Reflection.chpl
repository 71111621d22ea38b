// Compile-time questions about fields, calls and the place of a call. Fields count from 0, a parent's first.

proc getNumFields(type t) param: int do return __primitive("field count", t);
proc getFieldName(type t, param idx: int) param: string do return __primitive("field name", t, idx);

// -1 if there is no such field.
proc getFieldIndex(type t, param name: string) param: int {
  for param i in 0..<getNumFields(t) do
    if getFieldName(t, i) == name then return i;
  return -1;
}

proc hasField(type t, param name: string) param: bool do return getFieldIndex(t, name) >= 0;

private proc indexOf(type t, param name: string) param: int {
  if !hasField(t, name) then compilerError("field '", name, "' not found in '", t: string, "'");
  return getFieldIndex(t, name);
}

// Whether a generic field of `t` has been given its type or value.
proc isFieldBound(type t, param idx: int) param: bool {
  if isGenericType(t) then return __primitive("field is bound", t, idx); else return true;
}

proc isFieldBound(type t, param name: string) param: bool do return isFieldBound(t, indexOf(t, name));

private proc isTypeField(const ref obj, param idx: int) param {
  return __primitive("is type", __primitive("field value", obj, idx));
}

private proc isParamField(const ref obj, param idx: int) param {
  return __primitive("field is static", obj.type, idx) && !isTypeField(obj, idx);
}

proc getField(const ref obj, param idx: int) type where isTypeField(obj, idx) {
  return __primitive("field value", obj, idx);
}

proc getField(const ref obj, param idx: int) param where isParamField(obj, idx) {
  return __primitive("field value", obj, idx);
}

inline proc getField(const ref obj, param idx: int) const ref where !__primitive("field is static", obj.type, idx) {
  return __primitive("field value", obj, idx);
}

proc getField(const ref obj, param name: string) type where isTypeField(obj, indexOf(obj.type, name)) {
  return getField(obj, indexOf(obj.type, name));
}

proc getField(const ref obj, param name: string) param where isParamField(obj, indexOf(obj.type, name)) {
  return getField(obj, indexOf(obj.type, name));
}

inline proc getField(const ref obj, param name: string) const ref
where !__primitive("field is static", obj.type, indexOf(obj.type, name)) {
  return getField(obj, indexOf(obj.type, name));
}

// A class's fields can be changed through a const reference to it.
inline proc getFieldRef(ref x, param i: int) ref where !isClassType(x.type) do return __primitive("field value", x, i);
inline proc getFieldRef(x, param i: int) ref where isClassType(x.type) do return __primitive("field value", x, i);

inline proc getFieldRef(ref x, param s: string) ref where !isClassType(x.type) {
  return getFieldRef(x, indexOf(x.type, s));
}

inline proc getFieldRef(x, param s: string) ref where isClassType(x.type) do return getFieldRef(x, indexOf(x.type, s));

proc canResolve(param fname: string) param: bool do return __primitive("resolves", fname);
proc canResolve(param fname: string, args...) param: bool do return __primitive("resolves", fname, (...args));
proc canResolveMethod(obj, param fname: string) param: bool do return __primitive("method resolves", obj, fname);

proc canResolveMethod(obj, param fname: string, args...) param: bool {
  return __primitive("method resolves", obj, fname, (...args));
}

proc canResolveTypeMethod(type t, param fname: string) param: bool do return __primitive("method resolves", t, fname);

proc canResolveTypeMethod(type t, param fname: string, args...) param: bool {
  return __primitive("method resolves", t, fname, (...args));
}

proc getLineNumber() param: int do return __primitive("line number");
proc getFileName() param: string do return __primitive("file name");
proc getRoutineName() param: string do return __primitive("routine name");
proc getModuleName() param: string do return __primitive("module name");
