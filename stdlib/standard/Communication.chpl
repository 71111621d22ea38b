// Copies bytes between locales, of which there is one. The memory may be a GPU's.

private proc copy(dest: c_ptr(void), src: c_ptr(void), localeId: int, numBytes: int) {
  if localeId != 0 then halt("there is no locale with the id ", localeId);
  if numBytes < 0 then halt("cannot copy ", numBytes, " bytes");
  _copyBytes(dest, src, numBytes);
}

proc get(dest: c_ptr(void), src: c_ptr(void), srcLocID: int, numBytes: integral) do
  copy(dest, src, srcLocID, numBytes: int);

proc put(dest: c_ptr(void), src: c_ptr(void), destLocID: int, numBytes: integral) do
  copy(dest, src, destLocID, numBytes: int);
