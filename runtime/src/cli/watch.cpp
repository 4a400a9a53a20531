#include "cli/watch.hpp"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "io/element.hpp"

namespace cnc {
namespace {

struct Spacing {
  Index first = 0;
  Index stride = 1;
};

std::vector<Spacing> spacings_of(const Signature::Array& array, std::span<const Index> sizes) {
  std::vector<Spacing> axes;
  for (const auto& [first, stride] : array.spacings) axes.push_back({evaluate(first, sizes), stride});
  for (const Signature::Key& key : array.keys) {
    if (key.last && array.spacings.empty()) axes.push_back({evaluate(key.first, sizes)});
  }
  return axes;
}

std::string indices_text(Index element, const std::vector<Index>& shape, const std::vector<Spacing>& axes) {
  std::vector<Index> indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    indices[axis] = axes[axis].first + element % shape[axis] * axes[axis].stride;
  return indices.empty() ? "" : fmt::format("[{}]", fmt::join(indices, ", "));
}

}  // namespace

std::string Watch::lines(const HostArray& array, const std::vector<ElementRun>& runs, std::span<const Index> sizes,
                         const Communicator* world) {
  const Signature::Array& declared = signature_->outputs[request_.output];
  const std::vector<Spacing> axes = spacings_of(declared, sizes);
  const std::size_t size = array.type().size;
  const Index elements = element_count(array.shape());

  std::string own;  // Each cell follows its position.
  for (const auto [first, count] : runs) {
    const Index row = axes.empty() ? 1 : elements / array.shape()[0];
    for (Index element = std::max(first, shown_); element < first + count;) {
      const Index end = std::min(first + count, (element / row + 1) * row);
      if (!axes.empty() && (axes[0].first + element / row * axes[0].stride) % request_.every != 0) element = end;
      for (; element < end; ++element) {
        own.append(reinterpret_cast<const char*>(&element), sizeof element);
        own.append(reinterpret_cast<const char*>(array.at(element)), size);
      }
    }
  }
  if (signature_->stop) shown_ = elements;

  std::map<Index, std::string> values;
  for (const std::string& cells : world == nullptr ? std::vector{own} : world->gather(own)) {
    for (auto rest = std::as_bytes(std::span(cells)); !rest.empty(); rest = rest.subspan(sizeof(Index) + size)) {
      Index element = 0;
      std::memcpy(&element, rest.data(), sizeof element);
      values[element] = element_text(array.type(), &rest[sizeof element]);
    }
  }
  std::string text;
  for (const auto& [element, value] : values)
    text += fmt::format("{}{} = {}\n", declared.name, indices_text(element, array.shape(), axes), value);
  return text;
}

}  // namespace cnc
