#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <span>

#include "io/array.hpp"
#include "io/record.hpp"
#include "model/errors.hpp"
#include "untiled/item_store.hpp"

namespace cnc::untiled {
namespace {

std::size_t cell_count(const IndexBox& block) {
  std::size_t count = 1;
  for (int k = 0; k < most_indices; ++k) count *= std::max<Index>(block.last[k] - block.first[k] + 1, 0);
  return count;
}

// In row-major order.
template <class Visit>
void for_each_cell(const IndexBox& block, const Visit& visit) {
  Indices indices = std::to_array(block.first);
  for (std::size_t left = cell_count(block); left > 0; --left) {
    visit(indices);
    for (int k = most_indices - 1; k >= 0 && indices[k]++ == block.last[k]; --k) indices[k] = block.first[k];
  }
}

// Nothing where an index is outside its border's range even after it was mapped.
std::optional<Indices> through_borders(const IndexBox& block, Indices indices) {
  for (int k = 0; k < most_indices; ++k) {
    const auto [kind, first, last] = block.borders[k];
    Index& index = indices[k];
    if (kind == Border::Kind::none || (first <= index && index <= last)) continue;
    const Index edge = index < first ? first : last;
    const Index beyond = index - edge;
    if (kind == Border::Kind::wrap) index += beyond < 0 ? last - first + 1 : first - last - 1;
    if (kind == Border::Kind::clamp) index = edge;
    if (kind == Border::Kind::mirror) index = edge - beyond;
    if (index < first || index > last) return std::nullopt;
  }
  return indices;
}

bool order_matters(const Graph& graph) {
  const auto rounds = [](const Item& item) {
    return item.order_matters || (item.promised != nullptr && Promise(item).may_round());
  };
  return std::ranges::any_of(graph.items, rounds) || std::ranges::any_of(graph.nested, order_matters);
}

class Interpreter : public TagSink {
 public:
  Interpreter(const Graph& graph, const Arguments& arguments) : graph_(graph), arguments_(arguments) {
    for (const Item& item : graph.items) stores_.emplace_back(item);
  }

  void run() {
    for (std::size_t input = 0; input < graph_.inputs.size(); ++input) load(input);
    for (const Step& step : graph_.steps) {
      listed_ = &step;
      step.list_tags(arguments_.sizes, *this);
    }
    for (Instance& instance : instances_) demand(instance);
    for (std::size_t output = 0; output < graph_.outputs.size(); ++output) {
      if (arguments_.outputs[output] == nullptr) continue;
      fetch(graph_.outputs[output], nullptr, static_cast<std::byte*>(arguments_.outputs[output]));
    }
  }

  void add(const Index* tag) override {
    Instance& instance = instances_.emplace_back(Instance{listed_});
    std::copy_n(tag, listed_->variables, instance.tag.begin());
    check_memory();
    for (const Access& write : listed_->writes) {
      IndexBox block;
      if (!write.locate(arguments_.sizes, tag, block)) continue;
      for_each_cell(block, [&](const Indices& indices) {
        Cell& cell = add_cell(write.item, indices);
        if (cell.values > 0 || cell.last_write >= 0) expect_reduction(write.item, instance);
        writes_.push_back({&instance, cell.last_write});
        cell.last_write = std::ssize(writes_) - 1;
      });
    }
  }

 private:
  struct Instance {
    enum class State { idle, waiting, done };

    const Step* step = nullptr;
    Indices tag{};
    State state = State::idle;

    [[nodiscard]] std::string name() const {
      return fmt::format("({}{}{})", step->name, step->variables > 0 ? " : " : "",
                         fmt::join(std::span(tag).first(step->variables), ", "));
    }
  };

  struct Write {
    Instance* writer = nullptr;
    std::int64_t earlier = -1;  // To the same cell.
  };

  void expect_reduction(int item, const Instance& instance) const {
    if (graph_.items[item].combine == nullptr) throw RunError(instance.name() + " writes an item a second time");
  }

  void check_memory() const {
    if (stored_bytes_ + instances_.size() * sizeof(Instance) + writes_.size() * sizeof(Write) <= memory_) return;
    throw RunError(
        "running the steps one at a time keeps every item, and they do not fit in memory; use smaller sizes");
  }

  Cell& add_cell(int item, const Indices& indices) {
    stored_bytes_ -= stores_[item].bytes();
    Cell& cell = stores_[item].add(indices);
    stored_bytes_ += stores_[item].bytes();
    check_memory();
    return cell;
  }

  void load(std::size_t input) {
    const Access& access = graph_.inputs[input];
    const auto* value = static_cast<const std::byte*>(arguments_.inputs[input]);
    IndexBox block;
    access.locate(arguments_.sizes, nullptr, block);
    for_each_cell(block, [&](const Indices& indices) {
      stores_[access.item].put(add_cell(access.item, indices), value);
      value += graph_.items[access.item].type.size;
    });
  }

  Cell* find(int item, const IndexBox& block, const Indices& indices) {
    const std::optional<Indices> mapped = through_borders(block, indices);
    return mapped ? stores_[item].find(*mapped) : nullptr;
  }

  // Calls `visit(choice, cell)` for each element of the read, with a null cell where the fallback applies.
  template <class Visit>
  void resolve(const Read& read, const Index* tag, const Visit& visit) {
    for (const Access& choice : read.choices) {
      IndexBox block;
      if (!choice.locate(arguments_.sizes, tag, block)) continue;
      if (choice.ranged != 0) {
        for_each_cell(block, [&](const Indices& indices) { visit(choice, find(choice.item, block, indices)); });
        return;
      }
      Cell* const cell = find(choice.item, block, std::to_array(block.first));
      if (cell == nullptr && !choice.has_condition) continue;
      if (cell == nullptr) throw RunError("a step reads an item that nothing produces");
      visit(choice, cell);
      return;
    }
    visit(read.choices[0], nullptr);
  }

  void fetch(const Read& read, const Index* tag, std::byte* target) {
    const std::size_t size = graph_.items[read.choices[0].item].type.size;
    resolve(read, tag, [&](const Access& choice, const Cell* cell) {
      if (cell != nullptr) {
        choice.convert(stores_[choice.item].result(*cell), target);
      } else if (read.fallback != nullptr) {
        read.fallback(arguments_, tag, target);
      } else {
        throw RunError("an item is read that nothing produces");
      }
      target += size;
    });
  }

  void push_writers(Cell& cell) {
    if (cell.is_complete) return;
    const std::size_t before = stack_.size();
    for (std::int64_t write = cell.last_write; write >= 0; write = writes_[write].earlier) {
      Instance* const writer = writes_[write].writer;
      if (writer->state == Instance::State::waiting) throw RunError(writer->name() + " depends on itself");
      if (writer->state == Instance::State::idle) stack_.push_back(writer);
    }
    cell.is_complete = stack_.size() == before;
  }

  // Runs the instance, after all that it needs.
  void demand(Instance& root) {
    for (stack_.push_back(&root); !stack_.empty();) {
      Instance& instance = *stack_.back();
      if (instance.state == Instance::State::idle) {
        instance.state = Instance::State::waiting;
        for (const Read& read : instance.step->reads) {
          resolve(read, instance.tag.data(), [&](const Access& /*choice*/, Cell* cell) {
            if (cell != nullptr) push_writers(*cell);
          });
        }
        continue;
      }
      stack_.pop_back();
      if (instance.state == Instance::State::done) continue;
      try {
        execute(*instance.step, instance.tag.data());
      } catch (const std::exception& error) {
        throw RunError(fmt::format("{} failed: {}", instance.name(), error.what()));
      } catch (...) {
        throw RunError(instance.name() + " failed: it threw something that is no std::exception");
      }
      instance.state = Instance::State::done;
    }
  }

  std::byte* bind(std::size_t number, const Access& access, const Index* tag) {
    Binding& binding = bindings_[number] = Binding{IndexBox(), access.ranged};
    access.locate(arguments_.sizes, tag, binding.block);
    std::byte* const data = buffers_[number].resize(cell_count(binding.block) * graph_.items[access.item].type.size);
    binding.data = data;
    return data;
  }

  void execute(const Step& step, const Index* tag) {
    bindings_.resize(std::max(bindings_.size(), step.reads.size() + step.writes.size()));
    buffers_.resize(bindings_.size());
    std::size_t number = 0;
    for (const Read& read : step.reads) fetch(read, tag, bind(number++, read.choices[0], tag));
    for (const Access& write : step.writes) {
      const Item& item = graph_.items[write.item];
      std::byte* const data = bind(number, write, tag);
      for (std::size_t cell = cell_count(bindings_[number++].block); cell-- > 0;)
        item.start(data + cell * item.type.size);
    }

    step.body(arguments_, tag, bindings_.data());

    number = step.reads.size();
    for (const Access& write : step.writes) {
      const auto* value = static_cast<const std::byte*>(bindings_[number++].data);
      IndexBox block;
      if (!write.locate(arguments_.sizes, tag, block)) continue;
      for_each_cell(block, [&](const Indices& indices) {
        stores_[write.item].put(*stores_[write.item].find(indices), value);
        value += graph_.items[write.item].type.size;
      });
    }
  }

  const Graph& graph_;
  const Arguments& arguments_;
  std::size_t memory_ = memory_limit() / 3;  // The count leaves out the stack, partial sums and allocator overhead.
  std::size_t stored_bytes_ = 0;
  std::deque<ItemStore> stores_;
  const Step* listed_ = nullptr;
  std::deque<Instance> instances_;
  std::deque<Write> writes_;
  std::vector<Instance*> stack_;
  std::vector<Binding> bindings_;
  std::vector<Bytes> buffers_;
};

void print_summary(const Graph& graph, const Arguments& arguments) {
  std::vector<std::string> outputs;
  for (const Read& output : graph.outputs) {
    const Item& item = graph.items[output.choices[0].item];
    Bytes storage;
    const std::span mask(reinterpret_cast<unsigned char*>(storage.resize(item.type.size)), item.type.size);
    std::ranges::fill(mask, 0xFF);
    if (item.clear_padding != nullptr) item.clear_padding(mask.data());
    std::vector<std::string> reals;
    for (const RecordField& field : struct_fields(item.type).value_or(std::vector<RecordField>{})) {
      if (field.type.kind == ElementKind::real) reals.push_back(fmt::format("[{}, {}]", field.offset, field.type.size));
    }
    outputs.push_back(fmt::format(R"({{"kind": "{}", "bits": [{}], "real_fields": [{}]}})",
                                  static_cast<char>(item.type.kind), fmt::join(mask, ", "), fmt::join(reals, ", ")));
  }
  fmt::print("\n{{\"sizes\": [{}], \"order_matters\": {}, \"outputs\": [{}]}}\n",
             fmt::join(std::span(arguments.sizes, graph.sizes), ", "), order_matters(graph), fmt::join(outputs, ", "));
}

}  // namespace

std::size_t Binding::offset(const char* name, const Index* indices) const {
  std::size_t result = 0;
  for (int k = 0; k < most_indices; ++k) {
    if ((ranged >> k & 1U) == 0) continue;
    const Index index = *indices++;
    if (index < block.first[k] || index > block.last[k]) {
      throw std::out_of_range(
          fmt::format("the index {} of '{}' is outside its range {}..{}", index, name, block.first[k], block.last[k]));
    }
    result = result * (block.last[k] - block.first[k] + 1) + (index - block.first[k]);
  }
  return result;
}

void run(const Graph& graph, const Arguments& arguments) {
  Interpreter(graph, arguments).run();
  if (!graph.is_nested) print_summary(graph, arguments);
}

}  // namespace cnc::untiled
