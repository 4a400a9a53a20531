// The sums of the reference that `cncc verify` trusts.
#include "untiled/item_store.hpp"

#include <gtest/gtest.h>

#include <complex>

namespace cnc::untiled {
namespace {

template <class T>
T sum_of(const std::vector<T>& terms) {
  const Item sum = item<T, Reduction::sum>(0);
  ItemStore store(sum);
  Cell& cell = store.add({});
  for (const T& term : terms) store.put(cell, reinterpret_cast<const std::byte*>(&term));
  return *reinterpret_cast<const T*>(store.result(cell));
}

struct alignas(64) Moments {
  float mass = 0;
  int count = 0;

  Moments operator+(const Moments& other) const { return {mass + other.mass, count + other.count}; }
};

TEST(ReferenceSum, DoesNotDrift) {
  constexpr int million = 1'000'000;
  EXPECT_FLOAT_EQ(sum_of(std::vector(million, 0.1F)), 1e5F);
  EXPECT_DOUBLE_EQ(sum_of(std::vector(million, 0.1)), 1e5);
  EXPECT_FLOAT_EQ(sum_of(std::vector(million, std::complex(1.0F, -0.1F))).imag(), -1e5F);
  const Moments moments = sum_of(std::vector(million, Moments{0.1F, 1}));
  EXPECT_FLOAT_EQ(moments.mass, 1e5F);
  EXPECT_EQ(moments.count, million);
}

TEST(ReferenceSum, TakesEachTermOnce) {
  std::vector<double> powers;
  for (double power = 1; power < 1e15; power *= 2) {
    powers.push_back(power);
    EXPECT_EQ(sum_of(powers), 2 * power - 1);
  }
}

TEST(ReferenceSum, KeepsCellsApartAndCanBeReadTwice) {
  const Item sum = item<double, Reduction::sum>(1);
  ItemStore store(sum);
  for (Index term = 0; term < 14; ++term) {
    const auto value = static_cast<double>(term);
    store.put(store.add({term % 2}), reinterpret_cast<const std::byte*>(&value));
  }
  for (const Index parity : {0, 1, 0, 1}) {
    EXPECT_EQ(*reinterpret_cast<const double*>(store.result(*store.find({parity}))), 42 + 7 * parity);
  }
}

TEST(ReferenceSum, KeepsInfinitiesNaNAndNegativeZero) {
  EXPECT_EQ(sum_of<float>({1, INFINITY, 2, 3, 4}), INFINITY);
  EXPECT_EQ(sum_of<float>({1, 2, 3, 4, -INFINITY}), -INFINITY);
  EXPECT_EQ(sum_of<float>({3e38F, 3e38F, 1}), INFINITY);
  EXPECT_TRUE(std::isnan(sum_of<float>({INFINITY, 1, -INFINITY})));
  EXPECT_TRUE(std::isnan(sum_of<float>({1, 2, NAN, 3, 4})));
  EXPECT_TRUE(std::signbit(sum_of<float>({-0.0F, -0.0F, -0.0F})));
}

}  // namespace
}  // namespace cnc::untiled
