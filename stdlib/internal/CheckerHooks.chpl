// What the checker calls for array declarations and formals.

// An array over stack memory, to which `data` points.
inline proc _localArray(ref data: c_ptr(?eltType), const ref dom) {
  return new _slice(eltType, dom.type, true, __primitive("address", data), 0, _denseLayout(dom._dims), dom._dims, 0,
                    none);
}

proc _checkFormalDomain(const ref actual, const ref formal) {
  if actual._dom != formal then
    halt("Domain mismatch passing array argument:\n  Formal domain is: ", formal, "\n  Actual domain is: ",
         actual._dom);
}

// The states of a `@functionStatic` variable.
private param unset = 0, claimed = 1, ready = 2;

// Whether this task is to initialise it. Waits while another does.
proc _claimStatic(ref state: atomic int): bool {
  while !_hasStatic(state) {
    if state.compareAndSwap(unset, claimed) then return true;
    currentTask.yieldExecution();
  }
  return false;
}

inline proc _hasStatic(ref state: atomic int): bool do return state.read() == ready;
inline proc _publishStatic(ref state: atomic int) do state.write(ready);

// After an initializer that throws, the next task to come tries again.
inline proc _releaseStatic(ref state: atomic int) do state.compareAndSwap(claimed, unset);
