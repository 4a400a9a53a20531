// An input that passes through a port, a nested graph for each of its values, and a step that has a coarse twin.
param double last = 1, factor = 1;
[double from : k];
[double share : k];
[double scaled : k];
env -> [from @ from : 0..6 by 2];
env <- [scaled : 0..<4];

use (down : k) = "nan_countdown.cnc" (from = [from : 2*k], share = [share : k], last = last) where 0 <= k < 4;

(scale : k) where 0 <= k < 4 <- [share : k], [from : 2*k] -> [scaled : k] { scaled = share * factor * from; }

coarse (scale : first..<end) <- [share : first..<end], [from : 2*first..<2*end] -> [scaled : first..<end]
  { for (auto k = first; k < end; ++k) scaled(k) = share(k) * factor * from(2 * k); }
