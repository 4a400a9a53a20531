// verify: N=203 --in z=random --in w=random --in pairs=random
// GCC 12 would fuse each of these products in a vector loop, but not in the untiled run.
param N;

cpp {
struct Pair { float a, b; };
[[gnu::noinline]] inline std::array<double, 2> turned(const std::array<double, 2>& p, const std::array<double, 2>& q) {
  return {p[0] * q[0] - p[1] * q[1], p[0] * q[1] + p[1] * q[0]};
}
}

[std::complex<double> z : i];
[std::complex<float> w : i];
[double pairs : i, c];
[std::complex<double> zz : i];
[std::complex<float> ww : i];
[Pair fields : i];
[double parts : i, c];
[double called : i];
[std::complex<double> rows : i, k];

env -> [z : 0..<N], [w : 0..<N], [pairs : 0..<N, 0..1];
env <- [zz : 0..<N], [ww : 0..<N], [fields : 0..<N], [parts : 0..<N, 0..1], [called : 0..<N], [rows : 0..<N, 0..63];

<cell : i> where 0 <= i < N;
<cell> :: (doubles), (floats), (members), (components), (call), (row);

(doubles : i) <- [z : i] -> [zz : i] { zz = z * std::complex(0.3, 0.7) + std::fma(z.real(), 0.1, z.imag()); }

(floats : i) <- [w : i] -> [ww : i] { ww = w * std::complex(0.3f, 0.7f) + w; }

(members : i) <- [w : i] -> [fields : i]
  { fields = {w.real() * 0.3f - w.imag() * 0.7f, w.imag() * 0.3f + w.real() * 0.7f}; }

(components : i) <- [p @ pairs : i, 0..1] -> [q @ parts : i, 0..1]
  {
    q(0) = p(0) * 0.3 - p(1) * 0.7;
    q(1) = p(1) * 0.3 + p(0) * 0.7;
  }

(call : i) <- [p @ pairs : i, 0..1] -> [called : i]
  { called = turned({p(0), p(1)}, {0.3, 0.7})[0] - (p(0) * 0.3 - p(1) * 0.7); }

(row : i) <- [z : i] -> [line @ rows : i, 0..63]
  {
    for (long k = 0; k < 64; ++k) line(k) = z + 0.1 * k;
    for (long k = 0; k < 64; ++k) {
      const std::complex<double> v = line(k);
      line(k) = {v.real() * 0.3 - v.imag() * 0.7, v.imag() * 0.3 + v.real() * 0.7};
    }
  }
