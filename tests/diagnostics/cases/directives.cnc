link "-lm";
[int x : i];
(fill : i) where 0 <= i < 8 -> [x : i] { x = 1; }
tile (fill) size 0;
tile (fill) size 4;
place (fill) by cyclic(-2);
//| directives.cnc:1:7: error: '-lm' is not a package or a library [bad-directive]
//|     1 | link "-lm";
//|       |       ^~~
//|       = help: give each name alone, without -l: link "openblas", "m";
//| directives.cnc:4:18: error: a tile size must be at least 1, and is 0 [bad-directive]
//|     4 | tile (fill) size 0;
//|       |                  ^
//| directives.cnc:5:1: error: (fill) has two 'tile' lines [bad-directive]
//|     5 | tile (fill) size 4;
//|       | ^~~~~~~~~~~~~~~~~~~
//| directives.cnc:4:1: note: this is the first
//|     4 | tile (fill) size 0;
//|       | ^~~~~~~~~~~~~~~~~~~
//| directives.cnc:6:24: error: the length of a cyclic run must be at least 1, and is -2 [bad-directive]
//|     6 | place (fill) by cyclic(-2);
//|       |                        ^~
