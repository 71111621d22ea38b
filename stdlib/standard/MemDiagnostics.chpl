// The host's memory. Single allocations are not tracked.

private extern proc steeple_physical_memory(): int;
private extern proc steeple_memory_used(): uint;

enum MemUnits { Bytes, KB, MB, GB }

// A GPU locale reports its node's.
proc locale.physicalMemory(unit: MemUnits = MemUnits.Bytes, type retType = int(64)): retType {
  const size = steeple_physical_memory(), scale = 1 << 10 * __primitive("ordinal", unit);
  return if isIntegralType(retType) then (size / scale): retType else (size: real / scale): retType;
}

// The bytes in use on the C heap, with the allocator's overhead and the runtime's buffers.
proc memoryUsed(): uint(64) do return steeple_memory_used();

private proc refuse(param name: string) do compilerError("'", name, "' is not supported: allocations are not tracked");

proc allocations(minSize = 0) do refuse("allocations");
proc printMemAllocs(thresh = 0) do refuse("printMemAllocs");
proc printMemAllocsByType() do refuse("printMemAllocsByType");
proc printMemAllocStats() do refuse("printMemAllocStats");
proc startVerboseMem() do refuse("startVerboseMem");
proc stopVerboseMem() do refuse("stopVerboseMem");
proc startVerboseMemHere() do refuse("startVerboseMemHere");
proc stopVerboseMemHere() do refuse("stopVerboseMemHere");
