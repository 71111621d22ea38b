// The built-in reductions. Each gives the same result in whatever order states are combined, rounding aside.

// The state before any element of type `t`.
inline proc _identity(param op: string, type t) {
  if op == "&&" {
    return true;
  } else if op == "||" {
    return false;
  } else if op == "minmax" {
    return (_identity("min", t), _identity("max", t));
  } else if op == "minloc" || op == "maxloc" {
    if !isTupleType(t) || t.size != 2 then
      __primitive("error", "a ", op, " reduction needs (value, index) pairs, as from zip(A, A.domain)");
    return (_identity(if op == "minloc" then "min" else "max", t(0)), _identity("min", t(1)));
  } else if isTupleType(t) {
    return _identities(op, t, 0);
  } else if op == "min" {
    return max(t);
  } else if op == "max" {
    return min(t);
  } else if op == "*" {
    return 1: t;
  } else if op == "&" {
    if t == bool then return true; else return ~(0: t);
  } else if op == "+" && t == bool {
    return 0;
  } else {
    var zero: t;
    return zero;
  }
}

// The identities of a tuple type's components, from position `i` on.
inline proc _identities(param op: string, type t, param i: int) {
  if i == t.size - 1 then return (_identity(op, t(i)),);
  else return (_identity(op, t(i)), (..._identities(op, t, i + 1)));
}

inline proc _accumulateAtomically(param op: string, ref state, x) {
  param operation = if op == "+" then "add" else if op == "&" then "and" else if op == "|" then "or"
                    else if op == "^" then "xor" else op;
  __primitive("atomic_" + operation, state.type, __primitive("address", state), x);
}

inline proc _accumulate(param op: string, ref state, x) {
  if op == "+" {
    if isNumericType(state.type) then state += x; else state = state + x;
  } else if op == "*" {
    state = state * x;
  } else if op == "&&" {
    state = state && x: bool;
  } else if op == "||" {
    state = state || x: bool;
  } else if op == "&" {
    state = state & x;
  } else if op == "|" {
    state = state | x;
  } else if op == "^" {
    state = state ^ x;
  } else if op == "min" {
    state = min(state, x);
  } else if op == "max" {
    state = max(state, x);
  } else if op == "minmax" {
    state = (min(state(0), x), max(state(1), x));
  } else {
    if _displaces(op, x, state) then state = x;
  }
}

inline proc _combine(param op: string, ref state, other) {
  if op == "minmax" then state = (min(state(0), other(0)), max(state(1), other(1)));
  else _accumulate(op, state, other);
}

// Orders (value, index) pairs: a NaN beats any number, and the lowest index wins among equals.
inline proc _displaces(param op: string, challenger, holder): bool {
  const (x, y) = (challenger(0), holder(0));
  if isRealType(x.type) && (x != x || y != y) then return x != x && (y == y || challenger(1) < holder(1));
  if x == y then return challenger(1) < holder(1);
  if op == "minloc" then return x < y; else return x > y;
}

// The parent of user-defined reductions.
class ReduceScanOp {}

// The built-in operators under their class names.
class _BuiltinReduction: ReduceScanOp {
  type eltType;
  param op: string;
  var value = _identity(op, eltType);

  proc identity do return _identity(op, eltType);
  proc accumulate(x) do _accumulate(op, value, x);
  proc initialAccumulate(outer) do _combine(op, value, outer: value.type);
  proc accumulateOntoState(ref state, x) do _accumulate(op, state, x);
  proc combine(other) do _combine(op, value, other.value);
  proc generate() do return value;
  proc clone() do return new unmanaged _BuiltinReduction(eltType, op);
}

type SumReduceScanOp = _BuiltinReduction(op="+", ?);
type ProductReduceScanOp = _BuiltinReduction(op="*", ?);
type MinReduceScanOp = _BuiltinReduction(op="min", ?);
type MaxReduceScanOp = _BuiltinReduction(op="max", ?);
type LogicalAndReduceScanOp = _BuiltinReduction(op="&&", ?);
type LogicalOrReduceScanOp = _BuiltinReduction(op="||", ?);
type BitwiseAndReduceScanOp = _BuiltinReduction(op="&", ?);
type BitwiseOrReduceScanOp = _BuiltinReduction(op="|", ?);
type BitwiseXorReduceScanOp = _BuiltinReduction(op="^", ?);
