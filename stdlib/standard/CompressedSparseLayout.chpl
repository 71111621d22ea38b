// Layouts for two-dimensional sparse domains. Each chooses the order of the indices, which are always kept sorted.

config param csLayoutSortByDefault = true;

record csrLayout {
  param sortedIndices: bool = csLayoutSortByDefault;
  param parSafe: bool = false;

  proc type _distributes() {}
  proc rank param do return 2;
}

record cscLayout {
  param sortedIndices: bool = csLayoutSortByDefault;
  param parSafe: bool = false;

  proc type _distributes() {}
  proc rank param do return 2;
  proc _ordersByColumn() {}
}
