// For a program whose `main` takes arguments, and so answers `--help` itself.

private extern proc steeple_config_usage(into: c_ptr(void));

// Writes what `--help` otherwise would, and goes on.
proc printUsage() {
  var usage: string;
  steeple_config_usage(__primitive("address", usage));
  write(usage);
}
