// The Euclidean norm of x. Entries are scaled by the largest, so that no square overflows or vanishes.
type Real = double;
param N;
[Real x : i];
[Real largest] reduce max;
[Real squares] reduce +;
[Real norm];

env -> [x : 0..<N];
env <- [norm];

<entry : i> where 0 <= i < N;
<entry> :: (measure), (square);

(measure : i) <- [x : i] -> [magnitude @ largest] { magnitude = std::abs(x); }

(square : i) <- [x : i], [largest] -> [term @ squares]
  {
    const Real scaled = std::abs(x) == largest ? 1 : x / largest;
    term = scaled * scaled;
  }

(root) <- [largest] else 0, [squares] else 0 -> [norm] { norm = largest * std::sqrt(squares); }
