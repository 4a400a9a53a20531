#include "poly/cycles.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "poly/watchdog.hpp"
#include "poly/witness.hpp"

namespace cncc::poly {
namespace {

using Numbers = std::vector<long>;

constexpr int longest_symbolic_cycle = 6;
constexpr std::size_t small_size_trials = 200;
constexpr unsigned long symbolic_budget = 1'000'000;
constexpr unsigned long enumeration_budget = 10'000'000;

// Instances and what each waits for, at fixed sizes.
class WaitGraph {
 public:
  void add(const Numbers& waiter, const Numbers& awaited) {
    waits_[waiter].push_back(awaited);
    waits_[awaited];
  }

  // A shortest cycle through one instance, or nothing.
  [[nodiscard]] std::vector<Numbers> cycle() const {
    const std::optional<Numbers> start = instance_on_cycle();
    if (!start) return {};
    std::map<Numbers, Numbers> reached_from;
    std::vector<Numbers> queue{*start};
    for (std::size_t at = 0; !reached_from.contains(*start); ++at) {
      for (const Numbers& next : waits_.at(queue[at])) {
        if (reached_from.emplace(next, queue[at]).second) queue.push_back(next);
      }
    }
    std::vector<Numbers> path{reached_from.at(*start)};
    while (path.back() != *start) path.push_back(reached_from.at(path.back()));
    std::ranges::reverse(path);
    return path;
  }

 private:
  [[nodiscard]] std::optional<Numbers> instance_on_cycle() const {
    std::map<Numbers, bool> on_path;  // False once all that it waits for is known to be free of cycles.
    for (const auto& root : waits_) {
      if (!on_path.emplace(root.first, true).second) continue;
      std::vector<std::pair<const Numbers*, std::size_t>> path{{&root.first, 0}};
      while (!path.empty()) {
        const std::vector<Numbers>& awaited = waits_.at(*path.back().first);
        if (path.back().second == awaited.size()) {
          on_path[*path.back().first] = false;
          path.pop_back();
          continue;
        }
        const Numbers& next = awaited[path.back().second++];
        const auto [state, is_new] = on_path.emplace(next, true);
        if (is_new) path.emplace_back(&next, 0);
        if (!is_new && state->second) return next;
      }
    }
    return std::nullopt;
  }

  std::map<Numbers, std::vector<Numbers>> waits_;
};

// All instances lie in one space: the step's number, then its tag, padded with zeros.
class CycleSearch {
 public:
  explicit CycleSearch(const Model& model) : model_(model), isl_(model.context().ctx()) {
    for (const ir::Step& step : model.graph().steps) {
      width_ = std::max(width_, 1 + static_cast<int>(step.variables.size()));
    }
  }

  std::optional<Cycle> run() {
    attempt(enumeration_budget, [&] { collect_waits(); });
    if (waits_.is_null() || waits_.is_empty()) return std::nullopt;
    attempt(symbolic_budget, [&] { search_all_sizes(); });
    attempt(enumeration_budget, [&] { search_small_sizes(); });
    if (path_.empty()) return std::nullopt;

    Cycle cycle;
    for (const long size : sizes_) cycle.sizes.emplace_back(isl_, size);
    for (const Numbers& point : path_) cycle.instances.push_back(instance(point));
    attempt(symbolic_budget, [&] { cycle.read = read_between(path_[0], path_[1 % path_.size()]); });
    return cycle;
  }

 private:
  template <class Work>
  void attempt(unsigned long budget, const Work& work) {
    try {
      const Budget limit(isl_, budget);
      const Watchdog watchdog(isl_, std::chrono::seconds(2));
      work();
    } catch (const isl::exception&) {  // NOLINT(bugprone-empty-catch): what was found until then stands.
    }
  }

  [[nodiscard]] isl::map embedded(const Dependence& dependence) const {
    const auto embed_range = [&](isl::map map, int step) {
      map = call(isl_map_fix_si, call(isl_map_insert_dims, map, isl_dim_out, 0, 1), isl_dim_out, 0, step);
      for (int i = ask(isl_map_dim, map, isl_dim_out); i < width_; ++i) {
        map = call(isl_map_fix_si, call(isl_map_add_dims, map, isl_dim_out, 1), isl_dim_out, i, 0);
      }
      return map;
    };
    return embed_range(embed_range(dependence.relation, dependence.consumer).reverse(), dependence.producer);
  }

  void collect_waits() {
    isl::map waits = isl::map::empty(model_.space(width_).map_from_set());
    for (const Dependence& dependence : model_.dependences()) waits = waits.unite(embedded(dependence));
    waits_ = waits;
  }

  // Ends the attempt where a value, or a slightly larger one, would not fit.
  static long number(const isl::val& value) {
    if (value.abs().gt(std::numeric_limits<long>::max() / 2)) throw isl::exception("too large");
    return value.num_si();
  }

  static Numbers numbers(const std::vector<isl::val>& values) {
    Numbers result;
    for (const isl::val& value : values) result.push_back(number(value));
    return result;
  }

  static Numbers numbers(const isl::point& point) {
    const isl::multi_val values = point.multi_val();
    Numbers result(values.size());
    for (int i = 0; i < std::ssize(result); ++i) result[i] = number(values.at(i));
    return result;
  }

  [[nodiscard]] isl::set fixed(isl::set set, isl_dim_type type, const Numbers& values) const {
    for (unsigned i = 0; i < values.size(); ++i) set = call(isl_set_fix_val, set, type, i, isl::val(isl_, values[i]));
    return set;
  }

  [[nodiscard]] isl::set only(const Numbers& sizes) const { return fixed(model_.context(), isl_dim_param, sizes); }
  [[nodiscard]] isl::set only(const Numbers& sizes, const Numbers& instance) const {
    return fixed(isl::set::universe(model_.space(width_)), isl_dim_set, instance).intersect_params(only(sizes));
  }

  [[nodiscard]] bool improves(const Numbers& sizes) const {
    const auto sum = [](const Numbers& all) { return std::accumulate(all.begin(), all.end(), 0.0L); };
    return path_.empty() || sum(sizes) < sum(sizes_);
  }

  void search_all_sizes() {
    const isl::map identity = isl::set::universe(model_.space(width_)).identity();
    isl::map power = waits_;
    for (int length = 1; length <= longest_symbolic_cycle; ++length) {
      if (length > 1) power = power.apply_range(waits_).coalesce();
      const isl::set returning = power.intersect(identity).domain();
      if (returning.is_empty()) continue;
      const Witness witness = smallest(returning);
      trace(numbers(witness.sizes), numbers(witness.point), length);
      return;
    }
  }

  // `start` waits for itself through `length` steps.
  void trace(const Numbers& sizes, const Numbers& start, int length) {
    std::vector<isl::set> reached{only(sizes, start)};
    while (std::ssize(reached) < length) reached.push_back(reached.back().apply(waits_));
    std::vector<Numbers> path(length, start);
    for (int i = length - 1; i > 0; --i) {
      const isl::set waiters = only(sizes, path[(i + 1) % length]).apply(waits_.reverse());
      path[i] = numbers(waiters.intersect(reached[i]).lexmin().sample_point());
    }
    sizes_ = sizes;
    path_ = path;
  }

  // Those just above the least sizes with any dependence, by their sum, and then some that all grow together.
  [[nodiscard]] std::vector<Numbers> small_sizes() const {
    const Numbers least = numbers(smallest(waits_.domain()).sizes);
    std::vector<Numbers> trials{least};
    std::set<Numbers> seen;
    for (std::size_t at = 0; at < trials.size() && trials.size() < small_size_trials; ++at) {
      for (std::size_t size = 0; size < least.size(); ++size) {
        Numbers larger = trials[at];
        if (++larger[size] <= least[size] + 32 && seen.insert(larger).second) trials.push_back(larger);
      }
    }
    for (const long growth : {4, 8, 16, 64, 256}) {
      for (long& size : trials.emplace_back(least)) size += growth;
    }
    return trials;
  }

  void search_small_sizes() {
    for (const Numbers& sizes : small_sizes()) {
      if (!improves(sizes)) return;
      WaitGraph graph;
      waits_.intersect_params(only(sizes)).project_out_all_params().wrap().foreach_point([&](const isl::point& point) {
        const Numbers pair = numbers(point);
        graph.add({pair.begin(), pair.begin() + width_}, {pair.begin() + width_, pair.end()});
      });
      std::vector<Numbers> path = graph.cycle();
      if (path.empty()) continue;
      sizes_ = sizes;
      path_ = std::move(path);
    }
  }

  [[nodiscard]] Cycle::Instance instance(const Numbers& point) const {
    Cycle::Instance result{static_cast<int>(point[0])};
    const std::size_t variables = model_.graph().steps[result.step].variables.size();
    for (std::size_t i = 1; i <= variables; ++i) result.tag.emplace_back(isl_, point[i]);
    return result;
  }

  [[nodiscard]] int read_between(const Numbers& waiter, const Numbers& awaited) const {
    const auto joins = [&](const Dependence& dependence) {
      return dependence.consumer == waiter[0] && dependence.producer == awaited[0] &&
             !only(sizes_, waiter).apply(embedded(dependence)).is_disjoint(only(sizes_, awaited));
    };
    return std::ranges::find_if(model_.dependences(), joins)->read;
  }

  const Model& model_;
  isl::ctx isl_;
  int width_ = 1;
  isl::map waits_;  // Consumer -> producer.
  Numbers sizes_;   // With the next, the best cycle so far.
  std::vector<Numbers> path_;
};

}  // namespace

std::optional<Cycle> find_cycle(const Model& model) { return CycleSearch(model).run(); }

}  // namespace cncc::poly
