param N;
[int u : i, j];
env <- [u : 0..<N, 0..<N];
(fill : i, j) where 0 <= i < N, 0 <= j < N -> [u : i, j] { u = i; }
place (fill) by block;
//| directive_counts.cnc:5:1: error: this line has 1 entry, but the stage of (fill) is tiled along 2 axes [bad-directive]
//|     5 | place (fill) by block;
//|       | ^~~~~~~~~~~~~~~~~~~~~~
//|       = help: its tiled axes are i, j
