use Sort, List, Math;

record byMagnitude: keyComparator {
  proc key(x) do return abs(x);
}

record byLength {
  proc compare(a: string, b: string) do return a.size - b.size;
}

record byDigitsFromTheRight: keyPartComparator {
  proc keyPart(x: int, i: int) {
    const rest = x / 10 ** i;
    return (if rest > 0 then keyPartStatus.returned else keyPartStatus.pre, rest % 10);
  }
}

var A = [3, -1, 4, -5, 2];
writeln(isSorted(A));
sort(A);
writeln(A, " ", isSorted(A));
sort(A, new byMagnitude());
writeln(A);
sort(A, comparator=new reverseComparator());
writeln(A, " ", isSorted(A, new reverseComparator()));
sort(A, new reverseComparator(new byMagnitude()));
writeln(A);
sort(A, new defaultComparator(), 1..3);
writeln(A);

var words = ["pear", "fig", "plum", "date", "yam"];
writeln(sorted(words), "; ", words);
sort(words, new byLength(), stable=true);
writeln(words);

var B = [21, 12, 1, 111, 30];
sort(B, new byDigitsFromTheRight());
writeln(B);

var R = [2.5, inf, 0.0, abs(nan), -1.0, -0.0, -inf];
sort(R);
writeln(R);

var C = [9, 8, 7, 6, 5, 4, 3];
sort(C[0..6 by 2]);
writeln(C);
var D: [1..4 by -1] int = [2, 4, 1, 3];
sort(D);
writeln(D[1], D[2], D[3], D[4], " ", isSorted(D));

var pairs = new list([(2, "b"), (1, "z"), (2, "a")]);
sort(pairs);
writeln(pairs, " ", isSorted(pairs));
writeln(sorted({5, 1, 3}, new reverseComparator()));
