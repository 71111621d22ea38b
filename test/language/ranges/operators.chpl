// `by`, `align`, `#`, shifts, slices, comparisons, assignment and casts.

proc members(r) { var text: string; for i in r do text += " " + i: string; return text.strip(); }
var three = 3, minusTwo = -2;

writeln(0..30 by 3 by 2, " ", 0..10 by three, " ", 0..10 by minusTwo);
writeln((0..10 by three).strides, " ", (0..10 by three: uint).strides, " ", 1..3 by -1 by -1);
writeln(members(0..11 by 4 by -1), " | ", members(0..11 by -4 align 1), " | ", members(-7..7 by 5 align -1));
writeln(1..10 by true, " ", 0..11 by 4 by -1);

writeln(5..#3, " ", ..5 # -3, " ", 1..20 # -2, " ", 4..#0, " ", 0..#three);
writeln(1..12 by -3 # -2, " ", ..9 by -3 # 2, " ", 1.. by 4 # 3, " ", 2..#7 by 3);

writeln((1..4) + 2, " ", 2 + (1..4), " ", (1..9 by 4) - three, " ", (3..) + 1);
var moving = 1..3;
moving += 10;
moving -= 1;
writeln(moving);

const base = 1..30;
writeln(base[25..], " ", base[..4], " ", base[..], " ", base(10..40), " ", (5..)[..8]);
writeln(members((base by 4)[0.. by 3]), " | ", members(base[..12 by -5]), " | ", members((base by -6)[.. by -1]));
writeln((0..20 by 2)[1..20 by 4].isEmpty(), " ", base[40..50].size, " ", members(base[.. by 10 align 5]));
writeln((0: uint..)[-5..3], " ", (0: uint..)[-5..-3].size);

writeln(((1..3) == (1..3), (1..3) != (1..4), (5..4) == (9..1), (1..6 by 2) == (1..5 by 2)));
writeln(((1..3) == (1..3 by -1), (2..2 by 5) == (2..2), (1..) == (1..), (1..) == (..1)));

var wide: range(strides=strideKind.any) = 1..5;
writeln(wide);
wide = 2..12 by -5;
writeln(wide);
wide = 1: int(8)..3: int(8);
writeln(wide, " ", wide: range, " ", (1..5): range(uint(8)), " ", (1..9 by 2): string);
proc accepts(r: range(strides=strideKind.any)) do return r.size;
writeln(accepts(1..4), " ", accepts(1..9 by 2));
var other = 7..8;
moving <=> other;
writeln(moving, " ", other);

try {
  writeln(wide.tryCast(range));
  writeln((1..9 by three).tryCast(range));
} catch e: IllegalArgumentError {
  writeln(e.message());
}
