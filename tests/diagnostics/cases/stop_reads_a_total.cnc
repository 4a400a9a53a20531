param T;
[double total] reduce +;
env <- [total];
(add : t) where 0 <= t <= T -> [total] { total = 1.0 / (t + 1); }
stop T <- [total] { return total > 5; }
//| stop_reads_a_total.cnc:5:1: error: what this test reads depends on T, which it is to choose [bad-stop]
//|     5 | stop T <- [total] { return total > 5; }
//|       | ^~~~~~
//|       = help: give [total] an index for the round, and read [total : T]
//| stop_reads_a_total.cnc:4:32: note: T decides which instances of (add) write [total]
//|     4 | (add : t) where 0 <= t <= T -> [total] { total = 1.0 / (t + 1); }
//|       |                                ^~~~~~~
