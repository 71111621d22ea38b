// The hooks through which the command line reaches configs, and the configs that every program has.

private extern proc steeple_config_declare(moduleName: c_ptr(uint(8)), moduleSize: int, name: c_ptr(uint(8)), size: int,
                                           typeName: c_ptr(uint(8)), typeSize: int, isPrivate: bool);
private extern proc steeple_config_parse(mainTakesArgs: bool);
private extern proc steeple_config_is_set(i: int): bool;
private extern proc steeple_config_scalar(i: int, code: int, into: c_ptr(void));
private extern proc steeple_config_text(i: int, unicode: bool, into: c_ptr(void));
private extern proc steeple_config_reject(i: int);
private extern proc steeple_config_setting(name: c_ptr(uint(8)), size: int): int;
private extern proc steeple_config_preset(name: c_ptr(uint(8)), size: int, value: int);
private extern proc steeple_config_argument(i: int, into: c_ptr(void)): bool;

proc _declareConfig(moduleName: string, name: string, typeName: string, isPrivate: bool) {
  steeple_config_declare(moduleName._bytes, moduleName._size, name._bytes, name._size,
                         typeName._bytes, typeName._size, isPrivate);
}

proc _presetConfig(name: string, value: int) do steeple_config_preset(name._bytes, name._size, value);
proc _parseCommandLine(mainTakesArgs: bool) do steeple_config_parse(mainTakesArgs);
proc _configIsSet(i: int): bool do return steeple_config_is_set(i);

// The common types avoid casts, which would bring error classes into every program.
proc _configValue(i: int, type t): t where _isPlainValue(t) {
  var value: t;
  if _scalarCode(t) >= 0 then steeple_config_scalar(i, _scalarCode(t), __primitive("address", value));
  else if _isText(t) then steeple_config_text(i, t == string, __primitive("address", value));
  else if !_parseText(_configValue(i, string), value) then steeple_config_reject(i);
  return value;
}

proc _configValue(i: int, type t): t where !_isPlainValue(t) {
  const text = _configValue(i, string);
  if isRangeType(t) || (isRecordType(t) && __primitive("resolves", ":", text, t)) {
    try {
      return text: t;
    } catch {
      steeple_config_reject(i);
    }
  }
  __primitive("halt", "a config of type '", t: string, "' cannot be set on the command line");
  // An array type alone does not settle the type of the result.
  var nowhere: c_ptr(t);
  return __primitive("take", nowhere.deref());
}

proc _mainArguments() {
  var arguments = new _collector(string);
  for i in 0.. {
    var argument: string;
    if !steeple_config_argument(i, __primitive("address", argument)) then break;
    arguments.add(argument);
  }
  return arguments.finish();
}

private proc setting(name: string): int do return steeple_config_setting(name._bytes, name._size);

proc dataParTasksPerLocale: int do return setting("dataParTasksPerLocale");
proc dataParMinGranularity: int do return setting("dataParMinGranularity");
proc dataParIgnoreRunningTasks: bool do return setting("dataParIgnoreRunningTasks") != 0;
proc gpuUseStreamPerTask: bool do return setting("gpuUseStreamPerTask") != 0;
proc gpuSyncWithHostAfterGpuOp: bool do return setting("gpuSyncWithHostAfterGpuOp") != 0;
proc gpuNoCpuModeWarning: bool do return setting("gpuNoCpuModeWarning") != 0;
proc debugGpu: bool do return setting("debugGpu") != 0;
