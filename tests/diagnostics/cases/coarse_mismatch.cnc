param N;
[int x : i];
[int slope : i];
env -> [x : -1..<N];
env <- [slope : 0..<N];
(subtract : i) where 0 <= i < N <- [x : i-1..i] -> [slope : i] { slope = x(i) - x(i-1); }
coarse (subtract : first..<end) <- [x : first..<end] -> [slope : first..<end] { slope(first) = x(first); }
//| coarse_mismatch.cnc:7:1: error: the tile (subtract : 0..<1) needs [x : -1], which this coarse step does not read when N = 1 [coarse-mismatch]
//|     7 | coarse (subtract : first..<end) <- [x : first..<end] -> [slope : first..<end] { slope(first) = x(first); }
//|       | ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
//|       = help: widen a read or a `from` block, or leave such tiles to the fine steps with `where`
