// The separable filters, against their two-dimensional kernels applied directly.
#include <gtest/gtest.h>

#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

using Image = Array<float>;

constexpr double float_rounding = 1e-6;

float smoothed(const Image& image, Index y, Index x, const std::vector<double>& weights) {
  const Index reach = std::ssize(weights) / 2;
  double sum = 0;
  for (Index dy = -reach; dy <= reach; ++dy) {
    for (Index dx = -reach; dx <= reach; ++dx) {
      const float pixel =
          image(std::clamp<Index>(y + dy, 0, image.shape[0] - 1), std::clamp<Index>(x + dx, 0, image.shape[1] - 1));
      sum += weights[dy + reach] * weights[dx + reach] * pixel;
    }
  }
  const double total = std::reduce(weights.begin(), weights.end());
  return static_cast<float>(sum / (total * total));
}

template <class Pixel>
Image painted(Index height, Index width, Pixel pixel) {
  Image image({height, width});
  for (Index cell = 0; cell < height * width; ++cell) image.cells[cell] = pixel(cell / width, cell % width);
  return image;
}

TEST(Image, Blur) {
  BuiltGraph graph("stdlib/image/blur.cnc");
  for (const Index height : {21, 2, 1, 0}) {
    const Image image = noise<float>({height, 38}, 1);
    const Image blurred = painted(height, 38, [&](Index y, Index x) { return smoothed(image, y, x, {1, 4, 6, 4, 1}); });
    graph.expect({{}, {{"image", image}}, {{"blurred", blurred}}, float_rounding});
  }
}

TEST(Image, Pyramid) {
  BuiltGraph graph("stdlib/image/pyramid.cnc");
  for (const Index width : {38, 1, 0}) {
    const Image image = noise<float>({21, width}, 1);
    const Image half =
        painted(11, (width + 1) / 2, [&](Index y, Index x) { return smoothed(image, 2 * y, 2 * x, {1, 2, 1}); });
    const Image detail = painted(21, width, [&](Index y, Index x) { return image(y, x) - half(y / 2, x / 2); });
    graph.expect({{}, {{"image", image}}, {{"half", half}, {"detail", detail}}, float_rounding});
  }
}

// Filters the rows, and makes them columns.
Image filtered_and_turned(const Image& x) {
  const auto filter = [](float x0, float x1, float y1, float y2) {
    return 0.25F * x0 + 0.125F * x1 + 0.5F * y1 - 0.0625F * y2;
  };
  Image east(x.shape);
  Image west(x.shape);
  for (Index i = 0; i < x.shape[0]; ++i) {
    for (Index j = 0, k = x.shape[1] - 1; k >= 0; ++j, --k) {
      east(i, j) = filter(x(i, j), x.or_zero(i, j - 1), east.or_zero(i, j - 1), east.or_zero(i, j - 2));
      west(i, k) = filter(x.or_zero(i, k + 1), x.or_zero(i, k + 2), west.or_zero(i, k + 1), west.or_zero(i, k + 2));
    }
  }
  return painted(x.shape[1], x.shape[0], [&](Index j, Index i) { return east(i, j) + west(i, j); });
}

TEST(Textbook, Deriche) {
  BuiltGraph graph("tests/graphs/cnc/deriche.cnc");
  for (const Index height : {21, 1}) {
    const Image image = noise<float>({height, 38}, 1);
    graph.expect({{}, {{"image", image}}, {{"smooth", filtered_and_turned(filtered_and_turned(image))}}});
  }
}

}  // namespace
}  // namespace cnc::graphs
