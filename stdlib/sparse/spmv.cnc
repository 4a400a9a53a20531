// y = A x, for a matrix in compressed rows. The three arrays are those of SciPy's csr_array.
type Real = double;
type Integer = int32_t;
param M, N, NONZEROS;
[Integer indptr : i];
[Integer indices : e];
[Real data : e];
[Real x : j];
[Real y : i];

env -> [indptr : 0..M], [indices : 0..<NONZEROS], [data : 0..<NONZEROS], [x : 0..<N];
env <- [y : 0..<M];

(multiply : i) where 0 <= i < M
  <- [start @ indptr : i], [end @ indptr : i+1], [indices : 0..<NONZEROS], [data : 0..<NONZEROS], [x : 0..<N]
  -> [y : i]
  {
    if (end < start) throw std::domain_error("indptr must not decrease");
    for (std::int64_t e = start; e < end; ++e) y += data(e) * x(indices(e));
  }
