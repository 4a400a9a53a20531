#include "cli/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/npy.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

// One axis of one input file.
struct Measurement {
  const InputShape* file;
  std::size_t axis;
  Expr extent;

  [[nodiscard]] Expr condition() const {
    const Index length = file->shape[axis];
    return {length == 0 ? Expr::Op::less_equal : Expr::Op::equal, 0, {extent, Expr::constant(length)}};
  }
};

class SizeSettler {
 public:
  SizeSettler(const Signature& signature, const PartialSizes& given, const std::vector<InputShape>& shapes)
      : signature_(signature), known_(given) {
    known_.resize(signature.sizes.size() + signature.derived_sizes.size());
    origins_.assign(known_.size(), "as given");
    measured_.resize(known_.size());
    for (const InputShape& file : shapes) {
      std::size_t axis = 0;
      for (const Expr& extent : extents(signature.inputs[file.input])) {
        measurements_.push_back({&file, axis++, extent});
        for (const int size : sizes_in(extent)) measured_[size] = true;
      }
    }
  }

  std::vector<Index> settle(const std::function<void(std::vector<Index>&)>& derive) {
    const std::size_t given = signature_.sizes.size();
    infer();
    for (std::size_t size = 0; size < given; ++size) {
      if (!known_[size]) learn(size, signature_.sizes[size].default_value, "by default");
    }
    infer();

    std::vector<Index> sizes(known_.size());
    for (std::size_t size = 0; size < given; ++size) {
      const std::optional<Index>& value = known_[size];
      if (!value) refuse_open(size);
      sizes[size] = *value;
    }
    check_requirements(sizes, given);
    if (derive) derive(sizes);
    if (given == sizes.size()) return sizes;

    for (std::size_t size = given; size < sizes.size(); ++size) learn(size, sizes[size], "by its `let`");
    infer();
    check_requirements(sizes, sizes.size());
    return sizes;
  }

 private:
  // Those that mention only the first `count` sizes.
  void check_requirements(const std::vector<Index>& sizes, std::size_t count) const {
    for (const Signature::Requirement& requirement : signature_.requirements) {
      const auto is_open = [&](std::size_t size) { return size >= count; };
      if (std::ranges::none_of(sizes_in(requirement.condition), is_open) &&
          evaluate(requirement.condition, sizes) == 0) {
        throw RunError(
            fmt::format("the graph requires {}{}", requirement.text, values_in(requirement.condition, ", but ")));
      }
    }
  }

  void learn(std::size_t size, std::optional<Index> value, std::string origin) {
    known_[size] = value;
    origins_[size] = std::move(origin);
  }

  void learn_all(const PartialSizes& solved, const std::string& origin) {
    for (std::size_t size = 0; size < known_.size(); ++size) {
      if (!known_[size]) learn(size, solved[size], origin);
    }
  }

  // Takes the axes one at a time, so that a disagreement can be laid at the first that shows it.
  void infer() {
    std::vector<Expr> conditions;
    for (const Measurement& measurement : measurements_) {
      conditions.push_back(measurement.condition());
      const std::optional<PartialSizes> solved = solve_sizes(conditions, known_);
      if (!solved) refuse_shape(measurement);
      learn_all(*solved, fmt::format("from the shape of {}", signature_.inputs[measurement.file->input].name));
    }

    // `require N % 2 == 0` settles an axis of N/2, but never overrides the default of a size that no shape involves.
    for (const Signature::Requirement& requirement : signature_.requirements) {
      if (std::ranges::all_of(sizes_in(requirement.condition),
                              [&](int size) { return known_[size] || measured_[size]; })) {
        conditions.push_back(requirement.condition);
      }
    }
    if (const auto solved = solve_sizes(conditions, known_)) learn_all(*solved, "from the inputs' shapes");
  }

  [[nodiscard]] std::string values_in(const Expr& expr, std::string_view lead) const {
    std::vector<std::string> parts;
    for (const int size : sizes_in(expr)) {
      if (const auto value = known_[size])
        parts.push_back(fmt::format("{} = {} ({})", signature_.size_name(size), *value, origins_[size]));
    }
    return parts.empty() ? "" : fmt::format("{}{}", lead, fmt::join(parts, " and "));
  }

  [[noreturn]] void refuse_shape(const Measurement& measurement) const {
    const InputShape& file = *measurement.file;
    throw RunError(fmt::format("input {}: {} has shape {}, but the length of axis {} must be {}{}",
                               signature_.inputs[file.input].name, file.label, shape_text(file.shape), measurement.axis,
                               describe(measurement.extent, signature_), values_in(measurement.extent, ", where ")));
  }

  [[noreturn]] void refuse_open(std::size_t size) const {
    throw UsageError(
        fmt::format(fmt::runtime(measured_[size] ? "the inputs' shapes do not fix the size {0}: add {0}=VALUE"
                                                 : "the size {0} has no value: add {0}=VALUE"),
                    signature_.sizes[size].name));
  }

  const Signature& signature_;
  PartialSizes known_;
  std::vector<std::string> origins_;
  std::vector<bool> measured_;
  std::vector<Measurement> measurements_;
};

}  // namespace

std::vector<Index> settle_sizes(const Signature& signature, const PartialSizes& given,
                                const std::vector<InputShape>& shapes,
                                const std::function<void(std::vector<Index>& sizes)>& derive) {
  try {
    return SizeSettler(signature, given, shapes).settle(derive);
  } catch (const std::overflow_error& error) {
    throw RunError(fmt::format("the sizes are too large: {}", error.what()));
  }
}

std::string sizes_text(const Signature& signature, const std::vector<Index>& sizes) {
  std::string text;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    text += fmt::format("{}{} = {}", i == 0 ? "" : ", ", signature.size_name(i), sizes[i]);
  return text;
}

}  // namespace cnc
