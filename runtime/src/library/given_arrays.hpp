// The inputs or the outputs of one call through the C interface, in the graph's order.
#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/sizes.hpp"
#include "cnc/exported.hpp"
#include "library/strided_array.hpp"

namespace cnc {

// Faults are UsageErrors and RunErrors that name the array.
class GivenArrays {
 public:
  enum class Role { input, output };

  GivenArrays(Role role, const ExportedGraph& graph, const Signature& signature);

  // Ranks other than 0 pass over whole arrays.
  void read(const cnc_array* list, Index count, int rank);

  [[nodiscard]] std::vector<InputShape> shapes() const;
  std::vector<ArrayDescription> dense(int rank, int ranks);

  // Memory for an output that was given with no type.
  void* make(std::size_t output, const std::vector<Index>& shape);

  // After a run that succeeded. `list` is the one that was read.
  void hand_back(cnc_array* list, const Report& report, int rank);

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  struct Entry {
    std::optional<Index> place;  // In the caller's list.
    std::optional<StridedArray> array;
    std::unique_ptr<void, Free> made;
  };

  [[nodiscard]] std::string_view role_name() const { return role_ == Role::input ? "input" : "output"; }
  [[nodiscard]] std::size_t index_of(std::string_view name) const;

  template <class Work>
  void naming(std::size_t index, Work work) const;

  Role role_;
  const ExportedGraph& graph_;
  const std::vector<Signature::Array>& declared_;
  std::vector<Entry> entries_;
};

}  // namespace cnc
