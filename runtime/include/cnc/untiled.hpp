// Runs a graph one step at a time, keeping every item: the reference for `cncc verify`. It shares nothing with the
// tiled runtime, and finds out which items exist by listing them, not by a proof.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <new>
#include <vector>

#include "cnc/fallback.hpp"
#include "cnc/program.hpp"
#include "cnc/view_index.hpp"

#define CNC_DEVICE  // Marks a function that a GPU may call too.

namespace cnc::untiled {

constexpr int most_indices = 8;

// Where a read goes whose index lies outside first..last.
struct Border {
  enum class Kind { none, wrap, clamp, mirror };

  Kind kind = Kind::none;
  Index first = 0;
  Index last = 0;
};

// The items that a reference names: first[k]..last[k] on each index.
struct IndexBox {
  Index first[most_indices] = {};
  Index last[most_indices] = {};
  Border borders[most_indices] = {};
};

struct Access {
  int item = 0;
  unsigned ranged = 0;  // Bit k is set if key k is a range.
  bool has_condition = false;
  bool (*locate)(const Index* sizes, const Index* tag, IndexBox& block) = nullptr;  // Returns the condition.
  void (*convert)(const void* from, void* to) = nullptr;                            // To the type of the read.
};

// A read, or an output.
struct Read {
  std::vector<Access> choices;
  void (*fallback)(const Arguments&, const Index* tag, void* cell) = nullptr;
};

// The values of one read or write, row-major, while a body runs.
struct Binding {
  IndexBox block;
  unsigned ranged = 0;
  void* data = nullptr;

  // Throws std::out_of_range, naming the binding and the index.
  std::size_t offset(const char* name, const Index* indices) const;
};

// Receives each tag of a step.
struct TagSink {
  virtual void add(const Index* tag) = 0;
  virtual ~TagSink() = default;
};

struct Step {
  const char* name = nullptr;
  int variables = 0;
  void (*list_tags)(const Index* sizes, TagSink& sink) = nullptr;
  std::vector<Read> reads;
  std::vector<Access> writes;
  void (*body)(const Arguments&, const Index* tag, const Binding* reads_then_writes) = nullptr;
};

enum class Reduction { none, sum, product, min, max };

struct Item {
  int dimensions = 0;
  ElementType type;
  bool order_matters = false;  // It is a reduction that rounds.
  bool adds_in_pairs = false;  // It is a sum that rounds.
  void (*start)(void* cell) = nullptr;
  void (*combine)(void* total, const void* more) = nullptr;
  void (*clear_padding)(void* cell) = nullptr;
  const char* promised = nullptr;  // Its name, if it is combined by a function of the author's, which is then tested.
};

struct Graph {
  int sizes = 0;
  std::vector<Item> items;
  std::vector<Step> steps;
  std::vector<Access> inputs;
  std::vector<Read> outputs;
  std::vector<Graph> nested;
  bool is_nested = false;
};

// Fills the outputs that are not null. Then, unless the graph is nested in another, prints, as the last line of
// standard output, the JSON that `cncc verify` needs to compare them: {"sizes": [...], "order_matters": false,
// "outputs": [{"kind": "f", "bits": [255, ...], "real_fields": []}]}. `bits` masks out the padding of one element, and
// `real_fields` has the offset and the size of each floating-point field of a struct. Throws RunError.
void run(const Graph& graph, const Arguments& arguments);

template <class T, int Axes>
class View {
 public:
  View(const Binding& binding, const char* name) : binding_(&binding), name_(name) {}

  template <class... Indices>
  T& operator()(Indices... indices) const {
    static_assert(sizeof...(indices) == Axes, "a view takes one index for each range");
    int position = Axes > 1 ? 0 : -1;
    const Index all[] = {view_index(name_, position++, indices)...};
    return static_cast<T*>(binding_->data)[binding_->offset(name_, all)];
  }

 private:
  const Binding* binding_;
  const char* name_;
};

template <class From, class To>
void convert(const void* from, void* to) {
  new (to) To(static_cast<To>(*static_cast<const From*>(from)));
}

template <class T, Reduction How>
T identity() {
  using Limits = std::numeric_limits<T>;
  if constexpr (How == Reduction::product) {
    return T(1);
  } else if constexpr (How == Reduction::min) {
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  } else if constexpr (How == Reduction::max) {
    return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  } else {
    return T();
  }
}

template <class T, Reduction How>
T combined(const T& a, const T& b) {
  if constexpr (How == Reduction::sum) {
    return static_cast<T>(a + b);
  } else if constexpr (How == Reduction::product) {
    return static_cast<T>(a * b);
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? a : b;
      if (a == b) return std::signbit(a) == (How == Reduction::min) ? a : b;
    }
    return (a < b) == (How == Reduction::min) ? a : b;
  }
}

template <class T, Reduction How>
Item item(int dimensions) {
  static_assert(std::is_trivially_copyable_v<T>, "an item's type must be trivially copyable");
  Item result{dimensions, element_type<T>(),
              (How == Reduction::sum || How == Reduction::product) && !std::is_integral_v<T>};
  result.adds_in_pairs = result.order_matters && How == Reduction::sum;
  result.start = [](void* cell) { new (cell) T(identity<T, How>()); };
  if constexpr (How != Reduction::none) {
    result.combine = [](void* total, const void* more) {
      *static_cast<T*>(total) = combined<T, How>(*static_cast<T*>(total), *static_cast<const T*>(more));
    };
  }
#if __has_builtin(__builtin_clear_padding)
  result.clear_padding = [](void* cell) { __builtin_clear_padding(static_cast<T*>(cell)); };
#endif
  return result;
}

template <class Operator, class T = typename Operator::Value>
Item custom_item(int dimensions, const char* name) {
  Item result = item<T, Reduction::none>(dimensions);
  result.promised = name;
  result.start = [](void* cell) { new (cell) T(Operator::identity()); };
  result.combine = [](void* total, const void* more) {
    *static_cast<T*>(total) = Operator::combine(*static_cast<T*>(total), *static_cast<const T*>(more));
  };
  return result;
}

}  // namespace cnc::untiled
