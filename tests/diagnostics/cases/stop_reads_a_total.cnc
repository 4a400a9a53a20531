param T;
[double total] reduce +;
env <- [total];
(add : t) where 0 <= t <= T -> [total] { total = 1.0 / (t + 1); }
stop T <- [total] { return total > 5; }
