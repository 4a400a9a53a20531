// Tests what the author of a reduction's function promised, on the values that a run meets.
#pragma once

#include <optional>
#include <vector>

#include "cnc/untiled.hpp"
#include "io/record.hpp"

namespace cnc::untiled {

class Promise {
 public:
  explicit Promise(const Item& item);

  // Whether the type has, or may hide, floating-point numbers. Those need only agree up to rounding.
  [[nodiscard]] bool may_round() const { return !fields_ || !reals_.empty(); }

  // These throw RunError.
  void test_identity(const std::byte* a) const;
  void test_commutative(const std::byte* a, const std::byte* b) const;
  void test_associative(const std::byte* a, const std::byte* b, const std::byte* c) const;

 private:
  class Value;

  void expect_same(Value one, Value other, std::initializer_list<const std::byte*> operands, const char* fault) const;

  const Item& item_;
  std::optional<std::vector<RecordField>> fields_;
  std::vector<RecordField> reals_;
};

}  // namespace cnc::untiled
