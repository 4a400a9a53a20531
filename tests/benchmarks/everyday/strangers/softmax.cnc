// The softmax of each row: a maximum, a sum and a division.
param R, C;
[float score : r, c];
[float top : r] reduce max;
[float weight : r, c];
[float total : r] reduce +;
[float chance : r, c];

env -> [score : 0..<R, 0..<C];
env <- [chance : 0..<R, 0..<C];

<entry : r, c> where 0 <= r < R, 0 <= c < C;
<entry> :: (compare), (raise), (divide);

(compare : r, c) <- [score : r, c] -> [top : r] { top = score; }
(raise : r, c) <- [score : r, c], [top : r] -> [weight : r, c], [total : r] { total = weight = exp(score - top); }
(divide : r, c) <- [weight : r, c], [total : r] -> [chance : r, c] { chance = weight / total; }
