// Searching, captures, splitting and replacing, on strings and on bytes.

use IO, Regex;

const date = new regex("""(\d+)-(\d+)(?:-(\w+))?"""), text = "né 1999-12, 2024-02-xx";

const m = date.search(text);
writeln(m, " ", text[m]);
writeln(date.match(text), " '", text[date.match(text)], "'");
if m then writeln("found");
if !date.fullMatch("1-2 ") && date.match("1-2 ") then writeln("only at the start");
writeln((new regex("a|ab")).fullMatch("ab").numBytes, " ", (new regex("a+?")).search("aaa").numBytes);

var year: int, month: real, day = "old", place: regexMatch;
date.search(text, year, month, day);
writeln((year, month, day));
date.fullMatch("7-8-z", day, place, year);
writeln((day, place, year));
day = "10-11";
date.match(day, day, year);
writeln((day, year));

for (whole, first, _, third) in date.matches(text, numCaptures=3) do
  writeln(text[whole], " ", first.byteOffset, " ", third.matched);
writeln(for (found,) in date.matches(text, maxMatches=1) do text[found]);
writeln(for (found,) in (new regex("a*")).matches("éaab") do (found.byteOffset, found.numBytes));

writeln("|".join("a, b,,c,".split(new regex(", *"))));
writeln("|".join((new regex("(-)|(=)")).split("a-b=c-d", maxsplit=2)));
writeln("|".join("aé".split(new regex(""))));

writeln(text.find(date), " ", "none".find(date), " ", text.startsWith(date), " ", "1-2".startsWith(date));
writeln(text.replace(date, """<\2/\1\3\\\0>"""));
writeln(text.replace(date, "", count=1), " ", text.replaceAndCount(date, "x", 0), " ", text.replaceAndCount(date, "x"));
writeln("baaé".replaceAndCount(new regex("a*"), "-"), " ", "1-2".replaceAndCount(date, "\\4"));

const high = new regex(b"[\x80-\xff]+|\\x00"), data = b"a\xfe\xffb\x00c";
writeln(data.find(high), " ", data[high.search(data)].size, " ", data.replaceAndCount(high, b"."));
writeln(b"|".join(data.split(high)), " ", data.startsWith(new regex(b"a.")), " ",
        (new regex(b".")).search(b"é").numBytes);

var copy: regex(string), patterns = [new regex("a"), new regex("b")];
copy = date;
patterns[0] = copy;
patterns[1] = patterns[1];
writeln(patterns[0]: string, " ", patterns[1]);
writeln(+ reduce [i in 1..1000] date.fullMatch(i: string + "-" + "1" * (i % 2)).matched);

const f = openMemFile();
f.writer(locking=false).write(patterns[1]);
f.reader(locking=false).read(copy);
writeln("abc".find(copy));
