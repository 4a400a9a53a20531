param N;
[int y : i];
use lost = "used/absent.cnc" ();
use again = "use_files.cnc" ();
use broken = "used/faulty.cnc" (y = [y : 0..<N]);
tile (broken.fill) size 4;
//| use_files.cnc:3:13: error: cannot find "used/absent.cnc" [unreadable-file]
//|     3 | use lost = "used/absent.cnc" ();
//|       |             ^~~~~~~~~~~~~~~
//|       = help: a used file lies beside this one, in a folder given with -I, or in the standard library
//| use_files.cnc:4:14: error: "use_files.cnc" uses itself [recursive-use]
//|     4 | use again = "use_files.cnc" ();
//|       |              ^~~~~~~~~~~~~
//|       = help: count a constant down, and end there: (..., LEVELS = LEVELS - 1) where LEVELS > 1;
//| used/faulty.cnc:4:27: error: there is no parameter or constant named 'M' [undefined-name]
//|     4 | (fill : i) where 0 <= i < M -> [y : i] { y = 1; }
//|       |                           ^
//| use_files.cnc:5:15: note: in the graph used here
//|     5 | use broken = "used/faulty.cnc" (y = [y : 0..<N]);
//|       |               ^~~~~~~~~~~~~~~
