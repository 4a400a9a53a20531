// The values of one run's typed parameters, followed by those of its `let` statements.
#pragma once

#include <vector>

#include "cli/typed_value.hpp"
#include "cnc/program.hpp"

namespace cnc {

class ParameterValues {
 public:
  explicit ParameterValues(const Program& program);

  void set(std::size_t parameter, const TypedValue& value);

  // Runs the C++ of each `let` and `require`. Throws RunError.
  void derive(std::vector<Index>& sizes);

  [[nodiscard]] const void* const* pointers() const { return pointers_.data(); }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes{};
  };

  const Program& program_;
  std::vector<std::vector<Line>> storage_;
  std::vector<void*> pointers_;
};

}  // namespace cnc
