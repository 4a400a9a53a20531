// Copies an array of each kind of element, and doubles the grid.
cpp { struct Body { double mass; int count; }; }
param H, W, N, L, B, P, Q, R;
param std::complex<double> turn = 1;

[double g : i, j]; [double twice : i, j];
env -> [grid @ g : 0..<H, 0..<W];
env <- [grid @ twice : 0..<H, 0..<W];
<cell : i, j> where 0 <= i < H, 0 <= j < W;
<cell> :: (scale);
(scale : i, j) <- [value @ g : i, j] -> [next @ twice : i, j] { next = 2 * value; }

[int c : i]; [bool odd : i]; [std::complex<double> z : i]; [long total] reduce +;
env -> [counts @ c : 0..<N];
env <- [odd : 0..<N];
env <- [turned @ z : 0..<N];
env <- [total] else 0;
<entry : i> where 0 <= i < N;
<entry> :: (study);
(study : i) <- [count @ c : i] -> [is_odd @ odd : i], [point @ z : i], [sum @ total] {
  if (count == -13) throw std::runtime_error("an unlucky count");
  is_odd = count % 2 != 0;
  point = turn * double(count);
  sum = count;
}

[char t : i];
env -> [text @ t : 0..<L];
env <- [text @ t : 0..<L];

[Body b : i];
env -> [bodies @ b : 0..<B];
env <- [bodies @ b : 0..<B];

[float v : i, j, k];
env -> [cube @ v : 0..<P, 0..<Q, 0..<R];
env <- [cube @ v : 0..<P, 0..<Q, 0..<R];

[std::complex<float> s];
env -> [scalar @ s];
env <- [scalar @ s];
