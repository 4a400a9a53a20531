#include "poly/witness.hpp"

#include <fmt/core.h>

#include <sstream>

namespace cncc::poly {
namespace {

std::string decimal(const isl::val& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

std::string take_tuple(std::string name, std::size_t count, std::span<const isl::val>& values) {
  for (std::size_t i = 0; i < count; ++i) name += (i == 0 ? " : " : ", ") + decimal(values[i]);
  values = values.subspan(count);
  return name;
}

}  // namespace

Witness smallest(const isl::set& faults) {
  const int sizes = ask(isl_set_dim, faults, isl_dim_param);
  isl::set flat = call(isl_set_move_dims, faults.flatten(), isl_dim_set, 0, isl_dim_param, 0, sizes);
  flat = call(isl_set_insert_dims, flat, isl_dim_set, 0, 1);

  const isl::multi_aff coordinates = isl::multi_aff::identity_on_domain(flat.space());
  isl::aff sum = flat.space().zero_aff_on_domain();
  for (int size = 1; size <= sizes; ++size) sum = sum.add(coordinates.at(size));
  const isl::multi_val least = flat.intersect(coordinates.at(0).eq_set(sum)).lexmin().sample_point().multi_val();

  Witness witness;
  for (int i = 1; i < static_cast<int>(least.size()); ++i) {
    (i <= sizes ? witness.sizes : witness.point).push_back(least.at(i));
  }
  return witness;
}

std::string when(const ir::Graph& graph, std::span<const isl::val> sizes) {
  std::string text;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    text += fmt::format("{} {} = {}", i == 0 ? " when" : ",", graph.sizes[i].name, decimal(sizes[i]));
  }
  return text;
}

std::string take_instance(const ir::Step& step, std::span<const isl::val>& values) {
  return "(" + take_tuple(step.name, step.variables.size(), values) + ")";
}

std::string take_item(const ir::Item& item, std::span<const isl::val>& values) {
  return "[" + take_tuple(item.name, item.dimensions, values) + "]";
}

}  // namespace cncc::poly
