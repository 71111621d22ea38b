// Version, MemDiagnostics, CommDiagnostics and VisualDebug.

use Version, MemDiagnostics, CommDiagnostics, VisualDebug;

param isRecent = chplVersion >= new versionValue(2, 0) && chplVersion < new versionValue(3, 0);
writeln(isRecent, " ", chplVersion.major, " ", new versionValue(1, 2, 3, "abc"));
var late = new version(1, 33);
writeln((late, late < chplVersion, late == new version(1, 33, 0), new version(1, 33, 0, "abc") < late));
late = chplVersion;
const copy: version = chplVersion;
writeln(late == chplVersion, " ", copy != late);

const size = here.physicalMemory();
writeln(here.physicalMemory(MemUnits.KB) == size / 1024, " ", here.physicalMemory(MemUnits.GB, real) == size / 2.0**30);
writeln(+ reduce Locales.physicalMemory(unit=MemUnits.Bytes) == size);
const before = memoryUsed();
var block: [1..1_000_000] int;
writeln(memoryUsed() - before >= 8_000_000, " ", block[1]);

resetCommDiagnostics();
startCommDiagnostics();
on Locales[0] do block[1] = 1;
stopCommDiagnostics();
writeln(getCommDiagnostics(), " ", getCommDiagnosticsHere().get, " ", new commDiagnostics(put=2, amo=1));
printCommDiagnosticsTable();

startVdebug("trace");
tagVdebug("tag");
pauseVdebug();
stopVdebug();
