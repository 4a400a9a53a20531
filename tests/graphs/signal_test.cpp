// Transforms, against the sums that define them.
#include <gtest/gtest.h>

#include <complex>
#include <numbers>

#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

using Complexes = Array<std::complex<double>>;

TEST(Signal, FourierTransformAndItsInverse) {
  BuiltGraph graph("stdlib/signal/fft.cnc");
  for (const Index n : {128, 2, 1}) {
    const Reals parts = noise({n, 2}, 1);
    Complexes signal({n});
    Complexes spectrum({n});
    for (Index i = 0; i < n; ++i) {
      signal(i) = {parts(i, 0), parts(i, 1)};
      for (Index k = 0; k < n; ++k)
        spectrum(k) += signal(i) *
                       std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(i * k % n) / static_cast<double>(n));
    }
    graph.expect({{}, {{"signal", signal}}, {{"spectrum", spectrum}}, rounding});
    graph.expect({{"inverse=true"}, {{"signal", spectrum}}, {{"spectrum", signal}}, rounding});
  }
  EXPECT_THAT(graph.failure({{}, {{"signal", Complexes({12})}}}), testing::HasSubstr("power of two"));
}

}  // namespace
}  // namespace cnc::graphs
