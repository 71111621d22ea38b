// Counts of communication between nodes. With one node there is none; GpuDiagnostics counts copies to and from GPUs.

record commDiagnostics {
  var get, get_nb, put, put_nb, test_nb, wait_nb, try_nb, amo, execute_on, execute_on_fast, execute_on_nb: uint(64);
  var cache_get_hits, cache_get_misses, cache_put_hits, cache_put_misses: uint(64);

  // Only the counts that are not zero.
  proc serialize(writer, ref serializer) throws {
    var opening = "(";
    for param i in 0..<__primitive("field count", commDiagnostics) {
      if __primitive("field value", this, i) != 0 {
        param name = __primitive("field name", commDiagnostics, i);
        writer.write(opening, name, " = ", __primitive("field value", this, i));
        opening = ", ";
      }
    }
    writer.write(if opening == "(" then "(<no communication>)" else ")");
  }
}

proc startVerboseComm() {}
proc stopVerboseComm() {}
proc startVerboseCommHere() {}
proc stopVerboseCommHere() {}
proc startCommDiagnostics() {}
proc stopCommDiagnostics() {}
proc startCommDiagnosticsHere() {}
proc stopCommDiagnosticsHere() {}
proc resetCommDiagnostics() {}
proc resetCommDiagnosticsHere() {}
proc getCommDiagnosticsHere() do return new commDiagnostics();

proc getCommDiagnostics() {
  var counts: [LocaleSpace] commDiagnostics;
  return counts;
}

// A Markdown table with a row for each locale.
proc printCommDiagnosticsTable(printEmptyColumns = false) {
  var (names, rule, counts) = ("| locale |", "| -----: |", "|      0 |");
  if printEmptyColumns {
    for param i in 0..<__primitive("field count", commDiagnostics) {
      param name = __primitive("field name", commDiagnostics, i);
      names += " " + name + " |";
      rule += " " + "-" * (name.size - 1) + ": |";
      counts += " " * name.size + "0 |";
    }
  }
  writeln(names, "\n", rule, "\n", counts);
}
