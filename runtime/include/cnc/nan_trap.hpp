// What a program that was built with --trap-nan does around each body.
//
// Which of several steps is the first to write a NaN depends on threads, tiles and ranks. So the run does not end at
// once. The step leaves a *finding*, and its bad values are replaced by the *mark*, a NaN of a special kind. A step
// that would read the mark does not run, and passes it on in all its writes. Every other step gets the values that it
// always gets, and so has the same finding in any run. When the run ends, or a little time is up, the least finding is
// its error. Marks travel as values do, so ranks need no messages about them.
#pragma once

#include <atomic>
#include <initializer_list>
#include <tuple>

#include "cnc/trap_bindings.hpp"

namespace cnc::trap {

// Findings are ordered by their kind, their tag and their number.
struct Site {
  // A total that is NaN may have got that from a mark. The last kind only keeps a mark from ever going unreported.
  enum class Kind { origin, nan_total, mark };

  Kind kind = Kind::origin;
  Indices tag;
  int number = 0;
};

struct StepInfo {
  int number = 0;
  const char* name = "";
  const char* place = "";  // FILE:LINE
  bool copies = false;     // It is a port, which is not at fault for a bad value that it was given.
};

// One for each run on each rank.
class Search {
 public:
  [[nodiscard, gnu::always_inline]] bool has_finding() const { return has_finding_.load(std::memory_order_relaxed); }
  [[nodiscard, gnu::always_inline]] bool may_meet_marks() const { return has_peers_ || has_finding(); }

  [[nodiscard]] virtual bool would_keep(const Site& site) const = 0;
  virtual void keep(const Site& site, std::string text) = 0;

  // Both need a finding, and throw to end the run.
  [[noreturn]] void end() const;
  virtual void end_if_due() const = 0;

 protected:
  explicit Search(bool has_peers) : has_peers_(has_peers) {}
  ~Search() = default;

  std::atomic<bool> has_finding_ = false;

 private:
  bool has_peers_;
};

// `host` is that of the run's Arguments.
Search* search_of(void* host);

std::string step_text(const StepInfo& step, Indices tag, const std::vector<std::string>& written,
                      const std::vector<std::string>& read);
std::string total_text(const std::string& value, const char* item, Indices indices, const char* cause);
std::string mark_text(const StepInfo& step, Indices tag);

template <class Binding>
struct Read {
  const char* name;
  const Binding& binding;
  const char* source;  // Where a value comes from that is bad but has no mark. Null if that is not known.

  [[nodiscard]] std::string text() const {
    const bool blames = source != nullptr && read_weight(binding) >= infinite;
    return read_text(name, binding) + (blames ? std::string(", which came from ") + source : "");
  }
};

template <class Binding>
Read<Binding> read(const char* name, const Binding& binding, const char* source) {
  return {name, binding, source};
}

// `Operator` is void for an item that is no reduction.
template <class Operator, class T>
bool is_bad(const T& value) {
  if constexpr (std::is_void_v<Operator>) {
    return weight(value) >= infinite;
  } else {
    return weight(value) >= infinite && is_bad_beside(value, Operator::identity());
  }
}

template <class Operator, class Binding>
struct Write {
  const char* name;
  Binding& binding;
  bool is_kept;         // Its `if` holds.
  bool reaches_intact;  // No conversion and no function of the author's lies between it and its readers.

  void for_each_bad(const auto& visit) const {
    if (!is_kept) return;
    for_each_written(binding, /*all=*/false, [&](Indices indices, auto& value) {
      if (is_bad<Operator>(value)) visit(indices, value);
    });
  }

  // Marks the bad cells, or all of them. Returns whether their readers will see that.
  [[nodiscard]] bool pass_on_mark(bool all) const {
    bool seen = true;
    const auto mark_cell = [&]<class T>(Indices /*indices*/, T& value) {
      const bool survives = std::is_void_v<Operator> || element_type<T>().kind != ElementKind::record;
      seen = mark(value) && survives && reaches_intact && seen;
    };
    if (!all) for_each_bad(mark_cell);
    if (all && is_kept) for_each_written(binding, /*all=*/true, mark_cell);
    return seen;
  }
};

template <class Operator, class Binding>
Write<Operator, Binding> write(const char* name, Binding& binding, bool is_kept, bool reaches_intact) {
  return {name, binding, is_kept, reaches_intact};
}

// Returns whether the body ran to its end on values without the mark.
[[gnu::always_inline]] inline bool run_unless_marked(const Search& search, const auto& body, const auto&... reads) {
  if (search.may_meet_marks() && (holds_mark(reads) || ...)) return false;
  try {
    body();
  } catch (const MetMark&) {
    return false;
  }
  return true;
}

// A quick test of whether `examine` has anything to do.
[[gnu::always_inline]] inline bool needs_look(const Search& search, auto&... writes) {
  bool bad = false;
  const auto look = [&](Indices /*indices*/, const auto& value)
                        __attribute__((always_inline)) { bad = bad || weight(value) >= infinite; };
  (for_each_written(writes, /*all=*/false, look), ...);
  return bad || search.has_finding();
}

template <class... Reads, class... Writes>
[[gnu::noinline]] void examine(Search& search, const StepInfo& step, std::initializer_list<Index> tag, bool has_run,
                               const std::tuple<Reads...>& reads, const Writes&... writes) {
  const Weight heaviest =
      std::apply([](const auto&... each) { return std::max({Weight{0}, read_weight(each.binding)...}); }, reads);
  const bool met_mark = !has_run || heaviest == marked;  // The body may have caught MetMark.
  bool wrote_bad = false;
  if (!met_mark && !(step.copies && heaviest >= infinite))
    (writes.for_each_bad([&](Indices, const auto&) { wrote_bad = true; }), ...);

  const Site site{met_mark ? Site::Kind::mark : Site::Kind::origin, {tag.begin(), tag.size()}, step.number};
  if (met_mark && !search.has_finding()) search.keep(site, mark_text(step, site.tag));
  if (wrote_bad && search.would_keep(site)) {
    std::vector<std::string> written;
    const auto describe = [&](const auto& write) {
      const std::size_t before = written.size();
      write.for_each_bad([&](Indices indices, const auto& value) {
        if (written.size() == before) written.push_back(cell_text(write.name, indices, value));
      });
    };
    (describe(writes), ...);
    const auto texts = [](const auto&... each) { return std::vector<std::string>{each.text()...}; };
    search.keep(site, step_text(step, site.tag, written, std::apply(texts, reads)));
  }
  if ((met_mark || wrote_bad) && !(writes.pass_on_mark(met_mark) && ...)) search.end();
  if (search.has_finding()) search.end_if_due();
}

// The value of a reduction, once all its terms are combined. Each term was checked when it was written.
template <class Operator, class T>
T checked_total(Search& search, int number, const char* item, const char* cause, bool reaches_intact,
                std::initializer_list<Index> indices, T total) {
  if (!is_bad<Operator>(total)) [[likely]]
    return total;
  const Site site{weight(total) == infinite ? Site::Kind::origin : Site::Kind::nan_total,
                  {indices.begin(), indices.size()},
                  number};
  if (search.would_keep(site)) search.keep(site, total_text(cell_text("", {}, total), item, site.tag, cause));
  if (!mark(total) || !reaches_intact) search.end();
  return total;
}

}  // namespace cnc::trap
