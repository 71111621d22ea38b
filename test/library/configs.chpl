// Configs of each type, set by flags and by a file with a byte-order mark, CRLF and no final newline.

enum level { low, high }

config const n = 1, small: int(8) = 2, x = 0.5, z = 1.0 + 1.0i, verbose = false, title = "none", raw = b"";
config const mode = level.low, span = 1..2, steps = 1..9 by 2, shape = (1, 2);
config const list = [1, 2];
config var twice = 2 * n;
private config const secret = 0;

writeln((n, small, x, z, verbose, title, raw, mode, span, steps, shape, twice, secret, dataParTasksPerLocale));
