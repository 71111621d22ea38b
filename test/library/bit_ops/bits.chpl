// Counts and rotations at several widths, signed and unsigned.

use BitOps;

var small: uint(8) = 0b00101100, negative: int(16) = -2, zero: uint(32), wide = 1 << 40;
writeln((clz(small), ctz(small), popCount(small), parity(small), rotl(small, 3), rotr(small, 3)));
writeln((clz(negative), ctz(negative), popCount(negative), parity(negative), rotl(negative, 1), rotr(negative, 2)));
writeln((clz(zero), ctz(zero), popCount(zero), parity(zero)));
writeln((clz(wide), ctz(wide), rotl(wide, 30), rotr(wide, 40), rotl(wide, 0) == wide));
writeln(clz(small).type: string, " ", popCount([1, 3, 7]));

// Multiplying by the reversed identity reverses the rows, or the bits of each.
param mirror = 0x0102040810204080;
writef("%016xu %016xu\n", bitMatMultOr(mirror, 0x0123), bitMatMultOr(0x0123, mirror));
