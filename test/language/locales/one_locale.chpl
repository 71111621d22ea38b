// `Locales`, `here` and `on` with one locale.

writeln(numLocales, " ", LocaleSpace, " ", Locales, " ", Locales.domain, " ", here, " ", here.id);
writeln((here == Locales[0], here != Locales.last, here.isGpu(), here.name == here.hostname));
writeln((here.maxTaskPar >= 1, here.numPUs() >= 1, here.numPUs(logical=true) >= here.numPUs(), here.runningTasks()));

class Thing { var id: int; }
var x = 1, A: [1..2] int, thing = new Thing(3), unset: locale;
writeln((x.locale, A.locale, A[1].locale, thing.locale, A.domain.locale, unset));
on Locales[numLocales - 1] do x += 1;
on x do on A[2] do on thing do x += thing.id;
coforall loc in Locales with (ref A) do on loc do A = here.id + 7;
sync begin with (ref x) on Locales[0] do x *= 2;
local { x += 1; }
on Locales[0] var remote = 4;
writeln(x, " ", A, " ", remote);

const ref first = Locales[0];
const Visited = {here, first};
var Work: [LocaleSpace] int = Locales.id;
writeln(Visited, " ", Work, " ", A.targetLocales(), " ", A.localSubdomain(), " ", A.hasSingleLocalSubdomain());
for part in A.localSubdomains() do writeln(part, " ", part.targetLocales().size);

var View = {0..#numLocales, 1..1};
var Grid: [View] locale = reshape(Locales, View);
const Repeated = [i in 0..2] Locales(i % numLocales);
View = {0..0, 0..0};
Grid = reshape(Locales[0..#1], View);
on Grid[0, 0] do writeln(Repeated, " ", here.locale, " ", (1 + x).locale);

// Set while compiling.
writeln(dataParMinGranularity);
