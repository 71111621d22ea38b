// What the checker calls for array declarations and formals.

// An array over stack memory, to which `data` points.
inline proc _localArray(ref data: c_ptr(?eltType), const ref dom) {
  return new _slice(eltType, dom.type, true, __primitive("address", data), 0, _denseLayout(dom._dims), dom._dims, 0);
}

proc _checkFormalDomain(const ref actual, const ref formal) {
  if actual._dom != formal then
    halt("Domain mismatch passing array argument:\n  Formal domain is: ", formal, "\n  Actual domain is: ",
         actual._dom);
}
