// Searching, cutting and joining strings.

const s = "the cat sat on the mat";
writeln((s.size, s.numBytes, s.indices, s.isEmpty(), "".isEmpty()));
writeln((s[4], s.item(5), s.byte(0), s[4..6], s[..2], s[19..], s[3..2] == ""));
writeln(s[0..6 by 2], " ", s[4..6 by -1], " ", s[4..#3], " ", s[.. by 7]);
writeln((s.find("at"), s.rfind("at"), s.find("dog"), s.find("at", 6..), s.rfind("at", ..12)));
writeln((s.count("at"), s.count("the", 1..), "aaa".count("aa"), "ab".count("")));
writeln((s.startsWith("the"), s.startsWith("a", "t"), s.endsWith("cat"), s.contains("sat")));
writeln(s.replace("at", "og"), "|", s.replace("the", "a", 1));
writeln("|".join(s.split()));
writeln("|".join("  a  b c ".split(1)));
writeln("|".join("a,,b,".split(",")), " ", "|".join("a,,b,".split(",", ignoreEmpty=true)));
writeln("|".join("a,b,c".split(",", maxsplit=1)));
const words = s.split(" ");
writeln(words.size, " ", words[1], " ", words.domain);
writeln("-".join("a", "b"), " ", "-".join(("c", "d")), " ", "-".join(["e", "f"]), " ", "-".join("g"));
writeln("a=b=c".partition("="), "abc".partition("="));
writeln("[", " \t x y\r\n".strip(), "][", "xxaxx".strip("x", leading=false), "][", "xax".strip("x", trailing=false), "]");
writeln("ab" * 3, " ", 2 * "c", " [", "d" * -1, "]");
writeln(("a" < "b", "ab" < "a", "a" <= "a", "B" > "a", "a" >= "", "a" != "a"));
writeln("hello wORLD".toUpper(), " ", "hello wORLD".toLower(), " ", "hello wORLD".toTitle());
writeln(("AB1".isUpper(), "aB".isLower(), "Ab Cd".isTitle(), " \t".isSpace(), "".isSpace()));
writeln(("ab".isAlpha(), "a1".isAlpha(), "12".isDigit(), "a1".isAlnum(), "a\n".isPrintable()));

var built: string;
for letter in "abc" do built += letter + ".";
built += built;
var copy = built;
copy += "!";
built <=> copy;
writeln(built, " ", copy);
writeln("A".toByte(), " ", "abc".bytes(), " ", "abc".items());

writeln("""first
           second
             third""".dedent());
writeln("   a\n    b".dedent(columns=2, ignoreFirst=false));

select s[4..6] {
  when "dog" do writeln("no");
  when "cat" do writeln("selected");
}

param fixed = "param" + "s";
param facts = fixed.size + fixed.numBytes + fixed.byte(0);
writeln(facts, " ", fixed[1], " ", fixed.item(2));

const padded = [" a ", "b "];
writeln(padded.strip().toUpper(), " ", max("a", "b"));
writeln(s[s.size]);
