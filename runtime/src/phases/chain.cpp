#include "phases/chain.hpp"

#include <cmath>

namespace cnc {
namespace {

constexpr std::size_t most_links = 512;
constexpr double points_per_call = 8192;
constexpr Index shortest_cut_row = 512;
constexpr double enough_reuse =
    30;  // Beyond so many uses of each byte fetched, a larger and slower cache gains nothing.
constexpr Index most_bands_per_worker = 4;

double bytes_per_lead_cell(const BufferTraits& buffer) {
  return buffer.array->slot_bytes / static_cast<double>(extent(buffer.array->box, buffer.position));
}

}  // namespace

Index Chain::Link::cut_below(Index place, const Tiling& tiling) const {
  return grain == 1 ? place : place - floor_mod(place - tiling.origin(lead), grain);
}

Index Chain::Link::cut_above(Index place, const Tiling& tiling) const { return cut_below(place + grain - 1, tiling); }

Chain::Chain(PhaseRunner& runner, Crew& crew, const ArrayShapes& shapes, const Machine& machine,
             std::optional<Index> jitter)
    : runner_(runner), crew_(crew), shapes_(shapes), machine_(machine), jitter_(jitter), slots_(shapes.slots()) {}

void Chain::clear() {
  for (const int slot : used_slots_) slots_[slot] = {};
  used_slots_.clear();
  length_ = lagging_ = 0;
  load_ = {};
}

Chain::Link& Chain::next_link(const Phase& phase, int lead) {
  if (length_ == links_.size()) links_.emplace_back();
  Link& link = links_[length_];
  runner_.open(phase, lead < 0 ? AxisSet() : AxisSet().set(lead), link.phase);
  link.lead = lead;
  link.grain = lead >= 0 && runner_.traits(phase.stage).whole_tiles ? runner_.tiling(phase.stage).size(lead) : 1;
  link.lags = {};
  return link;
}

Chain::Slot& Chain::slot_of(const Link& link, int buffer) {
  const int number = runner_.traits(link.phase.stage).buffers[buffer].array->first_slot + link.phase.uses[buffer].slot;
  if (!std::exchange(slots_[number].listed, true)) used_slots_.push_back(number);
  return slots_[number];
}

bool Chain::find_lags(Link& link) {
  const std::vector<BufferTraits>& buffers = runner_.traits(link.phase.stage).buffers;
  Lags& lags = link.lags;
  for (int index = 0; index < std::ssize(buffers); ++index) {
    const BufferTraits& buffer = buffers[index];
    if (buffer.array == nullptr || link.phase.uses[index].apart) continue;
    const Slot& slot = slot_of(link, index);
    if (buffer.position < 0 || (slot.position >= 0 && slot.position != buffer.position)) {
      if (buffer.changes || slot.writes.any) return false;
      continue;
    }
    if (buffer.changes && slot.read_across) return false;
    for (const Demands* earlier : {&slot.writes, buffer.changes ? &slot.reads : &slot.writes}) {
      lags.left = std::max(lags.left, earlier->left - buffer.least);
      lags.right = std::max(lags.right, earlier->right + buffer.most);
      lags.first = std::max(lags.first, earlier->low + 1 - buffer.least);
      lags.last = std::min(lags.last, earlier->high - 1 - buffer.most);
    }
    // Its own buffers may disagree about a slot that the chain has not met yet.
    for (int other = 0; other < std::ssize(buffers) && buffer.changes; ++other) {
      if (buffers[other].array == buffer.array && link.phase.uses[other].slot == link.phase.uses[index].slot &&
          buffers[other].position != buffer.position) {
        return false;
      }
    }
  }
  const Tiling& tiling = runner_.tiling(link.phase.stage);
  const Interval own{link.phase.box.lo[link.lead], link.phase.box.hi[link.lead]};
  if (lags.first > own.hi || lags.last < own.lo) return false;
  lags.first = lags.first > own.lo ? link.cut_above(lags.first, tiling) : own.lo;
  lags.last = lags.last < own.hi ? link.cut_below(lags.last + 1, tiling) - 1 : own.hi;
  return true;
}

Chain::Load Chain::load_with(const Link& link, double seconds) {
  Load load = load_;
  const Lags& lags = link.lags;
  const Box& box = link.phase.box;
  load.margin = std::max(load.margin, lags.left + lags.right + 2 * (link.grain - 1));
  if (lags.first > box.lo[link.lead]) load.edge = std::max(load.edge, lags.first - range_.lo);
  if (lags.last < box.hi[link.lead]) load.edge = std::max(load.edge, range_.hi - lags.last);
  // Bands are even shares of the first phase's range, so a phase far outside it would be left to one worker.
  load.edge = std::max({load.edge, range_.lo - box.lo[link.lead], box.hi[link.lead] - range_.hi});
  load.seconds += seconds;
  load.longest_phase = std::max(load.longest_phase, seconds);
  load.widest_row = std::max(load.widest_row, link.phase.points / static_cast<double>(extent(box, link.lead)));

  const std::vector<BufferTraits>& buffers = runner_.traits(link.phase.stage).buffers;
  const double density = link.phase.points / static_cast<double>(extent(box, link.lead)) / load.widest_row;
  for (int index = 0; index < std::ssize(buffers); ++index) {
    const BufferTraits& buffer = buffers[index];
    if (buffer.position < 0) continue;
    const Slot& slot = slot_of(link, index);
    const double bytes = bytes_per_lead_cell(buffer);
    const bool fresh = slot.nearest > slot.furthest;
    const Index held = std::max(slot.furthest, lags.right + link.grain - 1 - buffer.least) -
                       std::min(slot.nearest, lags.right - buffer.most);
    load.window_bytes += bytes * static_cast<double>(held - (fresh ? 0 : slot.furthest - slot.nearest));
    load.distinct_bytes += fresh ? bytes : 0;
    load.touched_bytes += density * bytes;
  }
  return load;
}

// How far a band advances at a time.
Index Chain::stride_of(const Load& load) const {
  if (jitter_) return 1 + *jitter_ % 3;
  const double band_bytes = load.distinct_bytes * static_cast<double>(span()) / crew_.size();
  if (band_bytes <= machine_.second_cache / 2) return span();
  const auto stride = static_cast<Index>(std::ceil(points_per_call / load.widest_row));
  return cuts_rows_ ? std::max(stride, shortest_cut_row) : stride;
}

bool Chain::worth_it(const Load& load) const {
  if (jitter_) return 2 * load.edge <= span();
  if (2 * (load.margin + load.edge) * crew_.size() > span() || 16 * load.edge * crew_.size() > span() + 256)
    return false;
  const Index stride = stride_of(load);
  const double bytes = load.window_bytes + load.distinct_bytes * static_cast<double>(stride);
  if (stride == span() || bytes <= 0.75 * machine_.second_cache) return true;
  const double reuse = load_.touched_bytes / std::max(load_.distinct_bytes, 1.0);
  return empty() || (reuse < enough_reuse && bytes <= machine_.last_cache_share);
}

void Chain::record_lagging(const Link& link) {
  const std::vector<BufferTraits>& buffers = runner_.traits(link.phase.stage).buffers;
  const Lags& lags = link.lags;
  for (int index = 0; index < std::ssize(buffers); ++index) {
    const BufferTraits& buffer = buffers[index];
    if (buffer.array == nullptr) continue;
    Slot& slot = slot_of(link, index);
    if (buffer.position >= 0) {
      slot.nearest = std::min(slot.nearest, lags.right - buffer.most);
      slot.furthest = std::max(slot.furthest, lags.right + link.grain - 1 - buffer.least);
    }
    if (link.phase.uses[index].apart) {  // Its sums reach the array in the last pass.
      slot.writes = {.any = true, .low = unbounded};
      continue;
    }
    if (slot.position < 0) slot.position = buffer.position;
    if (buffer.position < 0 || slot.position != buffer.position) {
      slot.read_across = true;
      continue;
    }
    Demands& demands = buffer.changes ? slot.writes : slot.reads;
    demands.any = true;
    demands.left = std::max(demands.left, lags.left + link.grain - 1 + buffer.most);
    demands.right = std::max(demands.right, lags.right + link.grain - 1 - buffer.least);
    if (lags.first > link.phase.box.lo[link.lead]) demands.low = std::max(demands.low, lags.first - 1 + buffer.most);
    if (lags.last < link.phase.box.hi[link.lead]) demands.high = std::min(demands.high, lags.last + 1 + buffer.least);
  }
}

bool Chain::add_lagging(const Phase& phase, double seconds) {
  const int lead = runner_.traits(phase.stage).lead;
  if (lead < 0 || length_ == most_links) return false;
  if (empty()) {
    range_ = {phase.box.lo[lead], phase.box.hi[lead]};
    cuts_rows_ = lead == runner_.tiling(phase.stage).space().plan->loops.back();
  }
  Link& link = next_link(phase, lead);
  if (!find_lags(link)) return false;
  const Load load = load_with(link, seconds);
  if (!worth_it(load)) return false;
  record_lagging(link);
  load_ = load;
  ++length_;
  ++lagging_;
  return true;
}

void Chain::record_put_off(const Link& link, int buffer) {
  const BufferTraits& traits = runner_.traits(link.phase.stage).buffers[buffer];
  Slot& slot = slot_of(link, buffer);
  Demands& demands = traits.changes ? slot.writes : slot.reads;
  demands.any = true;
  if (slot.position < 0 || link.phase.uses[buffer].apart) {
    demands.low = unbounded;
    return;
  }
  const int dimension = shapes_.kept(traits.item)[slot.position];
  const Index ends = traits.array->box.lo[slot.position] + traits.array->box.hi[slot.position];
  const auto touch = [&](const Hull& cells) {
    if (!cells.any) return;
    if (cells.box.lo[dimension] + cells.box.hi[dimension] < ends) {
      demands.low = std::max(demands.low, cells.box.hi[dimension]);
    } else {
      demands.high = std::min(demands.high, cells.box.lo[dimension]);
    }
  };
  const BufferSpace& space = runner_.tiling(link.phase.stage).space().buffers[buffer];
  for (const Relation& write : space.writes) touch(written_cells({&write, 1}, link.phase.box));
  for (const Relation& read : space.reads) touch(read_cells({&read, 1}, link.phase.box));
}

bool Chain::put_off(const Phase& phase, double seconds) {
  const double bearable = std::max(least_shared_seconds, load_.longest_phase / (8 * crew_.size()));
  if (empty() || length_ == most_links || (seconds > bearable && !jitter_)) return false;
  const Link& link = next_link(phase, -1);
  const std::vector<BufferTraits>& buffers = runner_.traits(phase.stage).buffers;
  for (int index = 0; index < std::ssize(buffers); ++index) {
    if (buffers[index].array != nullptr && (buffers[index].array->written || buffers[index].changes))
      record_put_off(link, index);
  }
  ++length_;
  return true;
}

Index Chain::count_bands() const {
  if (jitter_) return std::clamp<Index>(span() / std::max<Index>(load_.margin + load_.edge, 1), 1, 1 + *jitter_ % 4);
  if (crew_.size() == 1 || load_.seconds < 2 * least_shared_seconds) return 1;
  if (stride_of(load_) == span()) return std::min<Index>(crew_.size(), span());
  // More bands balance better, but seams find less in the cache.
  const Index roomy = span() / (16 * (load_.margin + stride_of(load_)) + 2 * load_.edge) / crew_.size();
  return std::min(crew_.size() * std::clamp<Index>(roomy, 1, most_bands_per_worker), span());
}

Index Chain::seam(Index number, Index bands) const { return range_.lo + share_start(span(), number, bands); }

// Runs the points whose lead coordinate is at least `from` and less than `end`.
void Chain::run_between(int worker, const Link& link, Index from, Index end) {
  if (from >= end) return;
  Box box = link.phase.box;
  box.lo[link.lead] = from;
  box.hi[link.lead] = end - 1;
  runner_.run(worker, link.phase, box);
}

void Chain::run_band(int worker, Index band, Index bands) {
  const Index beyond = load_.margin + load_.edge + 1;
  const Index start = band == 0 ? range_.lo - beyond : seam(band, bands);
  const Index end = band + 1 == bands ? range_.hi + 1 + beyond : seam(band + 1, bands);
  const Index stride = stride_of(load_) == span() ? end - start : stride_of(load_);
  for (Index front = start; front < end; front += stride) {
    for (std::size_t index = 0; index < length_; ++index) {
      const Link& link = links_[index];
      if (link.lead < 0) continue;
      const Tiling& tiling = runner_.tiling(link.phase.stage);
      const Lags& lags = link.lags;
      const Index first = band == 0 ? lags.first : std::max(lags.first, link.cut_above(start + lags.left, tiling));
      const Index from = front == start ? first : std::max(first, link.cut_below(front - lags.right, tiling));
      const Index reached = link.cut_below(std::min(front + stride, end) - lags.right, tiling);
      run_between(worker, link, from, std::min(reached, lags.last + 1));
    }
  }
}

void Chain::run() {
  const Index bands = count_bands();
  crew_.run(bands, [&](int worker, Index band) { run_band(worker, band, bands); });
  if (bands > 1 && load_.margin > 0) {
    crew_.run(bands - 1, [&](int worker, Index before) {
      const Index place = seam(before + 1, bands);
      for (std::size_t index = 0; index < length_; ++index) {
        const Link& link = links_[index];
        if (link.lead < 0) continue;
        const Tiling& tiling = runner_.tiling(link.phase.stage);
        run_between(worker, link, link.cut_below(place - link.lags.right, tiling),
                    link.cut_above(place + link.lags.left, tiling));
      }
    });
  }
  for (std::size_t index = 0; index < length_; ++index) {
    const Link& link = links_[index];
    if (link.lead < 0) {
      runner_.run(0, link.phase, link.phase.box);
    } else {
      run_between(0, link, link.phase.box.lo[link.lead], link.lags.first);
      run_between(0, link, link.lags.last + 1, link.phase.box.hi[link.lead] + 1);
    }
    runner_.close(link.phase);
  }
}

}  // namespace cnc
