// Programs that are instrumented for `chplvis` compile and run, but no trace is written.

proc startVdebug(rootname: string) do warning("VisualDebug writes no trace; '", rootname, "' will not be created");
proc tagVdebug(tagname: string) {}
proc pauseVdebug() {}
proc stopVdebug() {}
