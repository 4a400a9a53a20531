#include "untiled/promise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/errors.hpp"
#include "untiled/item_store.hpp"

namespace cnc::untiled {
namespace {

template <class Real>
long double real_as(const std::byte* bytes) {
  Real value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

long double real_at(const std::byte* value, const RecordField& field) {
  const std::byte* const bytes = value + field.offset;
  if (field.type.size == sizeof(float)) return real_as<float>(bytes);
  return field.type.size == sizeof(double) ? real_as<double>(bytes) : real_as<long double>(bytes);
}

std::optional<std::vector<RecordField>> fields_of(ElementType type) {
  if (type.kind == ElementKind::record) return struct_fields(type);
  std::vector<RecordField> fields;
  add_field(fields, {type});
  return fields;
}

}  // namespace

class Promise::Value {
 public:
  Value(const Item& item, const std::byte* value) : item_(item) {
    std::memcpy(bytes_.resize(item.type.size), value, item.type.size);
  }

  Value& with(const std::byte* more) {
    item_.combine(data(), more);
    return *this;
  }

  std::byte* data() { return bytes_.data(); }

 private:
  const Item& item_;
  Bytes bytes_;
};

Promise::Promise(const Item& item) : item_(item), fields_(fields_of(item.type)) {
  for (const RecordField& field : fields_.value_or(std::vector<RecordField>{})) {
    if (field.type.kind == ElementKind::real) reals_.push_back(field);
  }
}

void Promise::expect_same(Value one, Value other, std::initializer_list<const std::byte*> operands,
                          const char* fault) const {
  bool agree = true;
  for (const RecordField& field : reals_) {
    const long double a = real_at(one.data(), field);
    const long double b = real_at(other.data(), field);
    long double scale = std::max(std::abs(a), std::abs(b));
    for (const std::byte* operand : operands) {
      for (const RecordField& each : reals_) scale = std::max(scale, std::abs(real_at(operand, each)));
    }
    const long double tolerance = std::isfinite(scale) ? scale * (field.type.size == sizeof(float) ? 1e-4 : 1e-10) : 0;
    agree = agree && (a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= tolerance);
  }
  for (std::byte* value : {one.data(), other.data()}) {
    for (const RecordField& field : reals_) std::memset(value + field.offset, 0, field.type.size);
    if (item_.clear_padding != nullptr) item_.clear_padding(value);
  }
  const auto same_bytes = [&](std::size_t offset, std::size_t size) {
    return std::memcmp(one.data() + offset, other.data() + offset, size) == 0;
  };
  agree = agree &&
          (fields_ ? std::ranges::all_of(
                         *fields_, [&](const RecordField& field) { return same_bytes(field.offset, field.type.size); })
                   : item_.clear_padding == nullptr || same_bytes(0, item_.type.size));
  if (!agree) throw RunError(fmt::format("the function that reduces [{}] {}", item_.promised, fault));
}

void Promise::test_identity(const std::byte* a) const {
  Value identity(item_, a);
  item_.start(identity.data());
  expect_same(identity.with(a), Value(item_, a), {a},
              "changes this step's value when it is given the value after `from`");
}

void Promise::test_commutative(const std::byte* a, const std::byte* b) const {
  expect_same(Value(item_, a).with(b), Value(item_, b).with(a), {a, b},
              "is not commutative: f(a, b) differs from f(b, a), where b is this step's value; break ties by an index");
}

// Where a type hides its fields, rounding cannot be told from a fault.
void Promise::test_associative(const std::byte* a, const std::byte* b, const std::byte* c) const {
  if (!fields_) return;
  expect_same(Value(item_, a).with(b).with(c), Value(item_, a).with(Value(item_, b).with(c).data()), {a, b, c},
              "is not associative: f(f(a, b), c) differs from f(a, f(b, c)), where c is this step's value");
}

}  // namespace cnc::untiled
