#include "library/given_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "call/caller_array.hpp"
#include "model/command_line.hpp"
#include "model/errors.hpp"

namespace cnc {

GivenArrays::GivenArrays(Role role, const ExportedGraph& graph, const Signature& signature)
    : role_(role),
      graph_(graph),
      declared_(role == Role::input ? signature.inputs : signature.outputs),
      entries_(declared_.size()) {}

std::size_t GivenArrays::index_of(std::string_view name) const {
  const auto found = std::ranges::find(declared_, name, &Signature::Array::name);
  if (found != declared_.end()) return found - declared_.begin();
  std::vector<std::string> names(declared_.size());
  std::ranges::transform(declared_, names.begin(), &Signature::Array::name);
  throw UsageError(fmt::format("the graph has no {} '{}'{}", role_name(), name, did_you_mean(name, names)));
}

template <class Work>
void GivenArrays::naming(std::size_t index, Work work) const {
  try {
    work();
  } catch (const std::runtime_error& error) {
    throw RunError(fmt::format("{} {}: {}", role_name(), declared_[index].name, error.what()));
  }
}

void GivenArrays::read(const cnc_array* list, Index count, int rank) {
  if (count < 0 || (count > 0 && list == nullptr))
    throw UsageError(fmt::format("the call counts {} {}s, but does not list them", count, role_name()));
  for (Index place = 0; place < count; ++place) {
    const cnc_array& given = list[place];
    const std::size_t index = index_of(given.name == nullptr ? "" : given.name);
    Entry& entry = entries_[index];
    if (entry.place) throw UsageError(fmt::format("the {} {} is given twice", role_name(), given.name));
    entry.place = place;
    const bool is_to_be_made = role_ == Role::output && given.type == nullptr && given.data == nullptr;
    if (given.layout == nullptr && (rank != 0 || is_to_be_made)) continue;
    const Signature::Array& array = declared_[index];
    const auto axes = std::ranges::count_if(array.keys, [](const Signature::Key& key) { return key.last.has_value(); });
    naming(index, [&] {
      entry.array.emplace(given, graph_.program.item_types[array.item], graph_.item_alignments[array.item], axes);
    });
  }
}

std::vector<InputShape> GivenArrays::shapes() const {
  std::vector<InputShape> shapes;
  for (int index = 0; index < std::ssize(entries_); ++index) {
    if (const auto& array = entries_[index].array) shapes.push_back({index, "the array", array->whole_shape()});
  }
  return shapes;
}

std::vector<ArrayDescription> GivenArrays::dense(int rank, int ranks) {
  std::vector<ArrayDescription> descriptions(entries_.size());
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    if (std::optional<StridedArray>& array = entries_[index].array) {
      naming(index, [&] {
        descriptions[index] = role_ == Role::input ? array->as_input(rank, ranks) : array->as_output(rank, ranks);
      });
    } else if (rank == 0) {
      if (!entries_[index].place)
        throw UsageError(fmt::format("the {} {} is missing", role_name(), declared_[index].name));
      descriptions[index].type = graph_.program.item_types[declared_[index].item];
      descriptions[index].shape.assign(unmade_shape.begin(), unmade_shape.end());
    }
  }
  return descriptions;
}

void* GivenArrays::make(std::size_t output, const std::vector<Index>& shape) {
  const int item = declared_[output].item;
  const auto size = static_cast<Index>(graph_.program.item_types[item].size);
  const Index bytes = element_count(std::array{element_count(shape), size});
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(graph_.item_alignments[item], sizeof(void*)), std::max<Index>(bytes, 1)) != 0)
    throw RunError(fmt::format("output {} does not fit in memory: it takes {} bytes", declared_[output].name, bytes));
  entries_[output].made.reset(memory);
  return memory;
}

void GivenArrays::hand_back(cnc_array* list, const Report& report, int rank) {
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    if (const auto& array = entries_[index].array) array->write_back(report.filled.at(declared_[index].name), rank);
  }
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    Entry& entry = entries_[index];
    if (!entry.place) continue;
    cnc_array& given = list[*entry.place];
    if (entry.made) given.data = entry.made.release();
    if (given.filled != nullptr) std::ranges::copy(report.filled.at(declared_[index].name), given.filled);
  }
}

}  // namespace cnc
