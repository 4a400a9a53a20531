param Width;
param double alpha;
[int value : i];
env <- [value : 0..<width];
<cell : i> where 0 <= i < width;
<cel> :: (fill);
(fill : index) <- [left @ valeu : idnex-1] else alpah -> [v @ valeu : index] { v = left; }
tile (fil) size 4;
//| undefined_names.cnc:4:21: error: there is no parameter or constant named 'width' [undefined-name]
//|     4 | env <- [value : 0..<width];
//|       |                     ^~~~~
//|       = help: did you mean 'Width'?
//| undefined_names.cnc:6:2: error: there is no tag collection named 'cel' [undefined-name]
//|     6 | <cel> :: (fill);
//|       |  ^~~
//|       = help: did you mean 'cell'?
//| undefined_names.cnc:7:27: error: there is no item named 'valeu' [undefined-name]
//|     7 | (fill : index) <- [left @ valeu : idnex-1] else alpah -> [v @ valeu : index] { v = left; }
//|       |                           ^~~~~
//|       = help: did you mean 'value'?
//| undefined_names.cnc:7:35: error: there is no parameter or constant named 'idnex' [undefined-name]
//|     7 | (fill : index) <- [left @ valeu : idnex-1] else alpah -> [v @ valeu : index] { v = left; }
//|       |                                   ^~~~~
//|       = help: did you mean 'index'?
//| undefined_names.cnc:7:49: error: there is no parameter or constant named 'alpah' [undefined-name]
//|     7 | (fill : index) <- [left @ valeu : idnex-1] else alpah -> [v @ valeu : index] { v = left; }
//|       |                                                 ^~~~~
//|       = help: did you mean 'alpha'?
//| undefined_names.cnc:8:7: error: there is no step named 'fil' [undefined-name]
//|     8 | tile (fil) size 4;
//|       |       ^~~
//|       = help: did you mean 'fill'?
