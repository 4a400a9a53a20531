[int x : i];
<low : i> where 0 <= i < 4;
<high : i> where 4 <= i < 8;
<low> :: (fill);
<high> :: (fill);
(fill : i) -> [x : i] { x = 1; }
(lost : k) -> [x : k+8] { x = 1; }
//| prescriptions.cnc:5:12: error: (fill) is prescribed twice [double-prescription]
//|     5 | <high> :: (fill);
//|       |            ^~~~
//|       = help: a step has one tag collection; join conditions with 'or'
//| prescriptions.cnc:4:11: note: it is first prescribed here
//|     4 | <low> :: (fill);
//|       |           ^~~~
//| prescriptions.cnc:7:1: error: nothing says which instances of (lost) exist [unprescribed-step]
//|     7 | (lost : k) -> [x : k+8] { x = 1; }
//|       | ^~~~~~~~~~
//|       = help: add 'where 0 <= k < N' or the like, or prescribe it: <tags> :: (lost);
