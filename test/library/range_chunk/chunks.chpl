// Each way to divide a range, and each remainder policy.

use RangeChunk;

writeln(chunks(1..10, 4));
writeln(chunks(1..10, 4, RemElems.Pack), " | ", chunks(1..9, 4, RemElems.Pack));
writeln(chunks(1..10, 4, RemElems.Mod));
writeln(chunks(1..2, 5), " | ", chunks(1..0, 3), "| ", chunks(0..20 by 5, 2), " | ", chunks(1..4 by -1, 2));
writeln(chunk(1..10, 4, 2), " ", chunk(1..10, 4, 2, RemElems.Mod), " ", chunk(0: uint..<6: uint, 2, 1));
writeln(chunksOrder(5..9, 2), " ", chunkOrder(5..9, 2, 1), chunkOrder(5..9, 2, 2));
writeln(blockCyclicChunks(1..15, 2, 2, 4), " | ", blockCyclicChunks(1..15, 2, 3, 4));
