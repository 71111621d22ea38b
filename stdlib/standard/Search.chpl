// Searches of one-dimensional arrays between the indices `lo` and `hi`. Each returns whether it found the value, and an
// index. Comparators are those of Sort.

public use Sort only defaultComparator, reverseComparator;
use Sort only chpl_compare;

proc search(const Data: [], val, comparator: ? = new defaultComparator(), lo = Data.domain.low, hi = Data.domain.high,
            sorted = false) {
  return if sorted then binarySearch(Data, val, comparator, lo, hi) else linearSearch(Data, val, comparator, lo, hi);
}

// The first match, or else the index after `hi`.
proc linearSearch(const Data: [], val, comparator: ? = new defaultComparator(), lo = Data.domain.low,
                  hi = Data.domain.high): (bool, Data.idxType) {
  const step = stepOf(Data);
  for i in lo: int..hi: int by step do
    if chpl_compare(Data[i: Data.idxType], val, comparator) == 0 then return (true, i: Data.idxType);
  return (false, (hi: int + step): Data.idxType);
}

// A match in a sorted array, or else the index at which `val` belongs.
proc binarySearch(const Data: [], val, comparator: ? = new defaultComparator(), lo = Data.domain.low,
                  hi = Data.domain.high): (bool, Data.idxType) {
  const step = stepOf(Data);
  var low = lo: int, high = hi: int;
  while low <= high {
    const middle = low + (high - low) / step / 2 * step;
    const order = chpl_compare(Data[middle: Data.idxType], val, comparator);
    if order == 0 then return (true, middle: Data.idxType);
    if order < 0 then low = middle + step; else high = middle - step;
  }
  return (false, low: Data.idxType);
}

private proc stepOf(const Data): int {
  if !Data.isRectangular() || Data.rank != 1 then compilerError("searches require a 1-D rectangular array");
  return abs(Data.domain.stride: int);
}
