// What has no result halts at the line of the call.

use BigInteger;

config const mistake = 0;
var x = 6: bigint, zero: bigint;

select mistake {
  when 1 do x /= zero;
  when 2 do sqrt(x, -x);
  when 3 do x **= max(int);
  when 4 do fac(x, -1);
  when 5 do powMod(x, x, -1, 4: bigint);
}
