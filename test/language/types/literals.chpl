/* Literals, identifiers and comments, /* which nest */. */
writeln((0xFF, 0Xff, 0o17, 0b1011, 1_000_000, 0xDEAD_BEEF));
writeln((1.5, .25, 2e3, 1.5E-2, 1_0.2_5, 0x1p4, 0x1.8p-1));
writeln((2i, 0.5i, 1e2i));
writeln(9223372036854775807.type:string, " ", 9223372036854775808.type:string, " ", 18446744073709551615);
writeln("a\x41\\\"", ' it\'s "quoted"', " ", "tab\there".size, " ", "é".size, " ", "é".numBytes);
writeln("""no \n escape, "quotes" and
a second line""");
writeln(b"\x00\xff".size, " ", b"ab".type:string);
writeln("// not a comment /* either */"); // a comment /* that opens nothing

var full$ = 1, _hidden = 2, camelCase2 = 3, CamelCase2 = 4;
writeln(full$ + _hidden + camelCase2 * CamelCase2);
