// RE2's syntax, above all where others differ from it; options; mistakes. The expected matches are Python's, for the
// same patterns in its syntax.

use Regex;

proc show(re: regex(string), text: string) {
  const m = re.search(text);
  writeln(re: string, " ", m.byteOffset, " ", m.numBytes);
}

proc show(pattern: string, text: string) do show(new regex(pattern), text);

proc refuse(pattern: string, posix = false) {
  try {
    writeln("accepted ", new regex(pattern, posix));
  } catch e: BadRegexError {
    writeln(e.message());
  } catch {
    writeln("another error");
  }
}

show("\\d+", "٣42");
show("\\w+", "éa_1é");
show("\\s+", "\v \t\xc2\xa0");
show("\\ba\\b", "éaé");
show("\\Ba", "a ba");
show("[^\\W\\d]+", "1ab2");
show("\\D\\S\\W", "1éé 2");
show("\\Qa.*\\E+", "ab a.**");
show("\\Q(a", "x(a");
show("\\101\\x42\\x{e9}\\60", "ABé0");
show("a{,2}", "aa{,2}");
show("{x}", "a{x}");
show("a{2}b{1,}c{1,2}", "aaabbccc");
show("\\<a\\>", "a <a>");
show("[[a]+", "x[a]");
show("[]a]+", "[a]]");
show("[^]a]+", "]bc");
show("[a&&b~~]+", "x&a~b");
show("[+--]+", "a+,-");
show("[\\d-z]+", "a1-z");
show("[a-]+", "b-a");
show("[[:upper:][:digit:]]+", "aB1");
show("[[:^alpha:]]", "aé");
show("\\p{Greek}+", "aαβ");
show("\\p{^Lu}\\PL", "Aa1");
show("[\\pN_]+", "a٣_");
show("(?i)é(?-i:a)", "ÉAÉa");
show("(?P<x>a)(?<y>b)", "cab");
show("a$", "a\na");
show("(?m)^b$", "a\nb\nc");
show("\\Aa|b\\z", "bab");
show("(?U)a+", "aaa");
show("\\C", "a");
show("a b#", " a b#");
show("(|a)b", "ab");

show(new regex("a.b", literal=true), "axb a.b");
show(new regex("é+", ignoreCase=true), "aÉé");
show(new regex("^b$", multiLine=true), "a\nb\n");
show(new regex("a.b", dotAll=true), "a\nb");
show(new regex("a+", nonGreedy=true), "aaa");
show(new regex("a*?", posix=true), "aaa");
writeln("|".join("a-b".split(new regex("(-)", noCapture=true))));

refuse("(a");
refuse("a)");
refuse("[a");
refuse("*a");
refuse("a**");
refuse("a{2,1}");
refuse("a{1001}");
refuse("(a)\\1");
refuse("\\Z");
refuse("a\\");
refuse("[z-a]");
refuse("[[:nope:]]");
refuse("(?=a)");
refuse("(?x)a");
refuse("\\p{Nope}");
refuse("((a{1000}){1000}){1000}");
refuse("\\d", posix=true);
