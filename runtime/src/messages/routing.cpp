// A letter's words are its tile's stage and number, and the length and words of its note, or -1 if it withholds
// nothing. Then for each parcel: its buffer, its innermost axis, its bounds,
// a count of runs, each run's four numbers, and, unless they are enclosed, their values padded to a word.
#include "messages/routing.hpp"

#include <cstring>

#include "messages/on_demand.hpp"
#include "storage/cell_runs.hpp"

namespace cnc {
namespace {

constexpr Index least_enclosed_bytes = 16 << 10;  // Copying fewer costs less than a message of their own.

int source_buffer(const Problem& problem, const Edge& edge) { return problem.channels[edge.channel].plan->from_buffer; }

Index words_for(Index bytes) { return ceil_div(bytes, sizeof(Index)); }

// The cells of a parcel that are read. It keeps the innermost axis that it has at its source, so that copies go by
// whole rows and the kernel that reads it finds the layout that it would on one rank.
struct Contents {
  Parcel parcel;
  int inner = -1;  // None if it has one cell.
  std::vector<CellRun> runs;

  bool operator==(const Contents& other) const {
    return parcel.buffer == other.parcel.buffer && contains(parcel.cells, other.parcel.cells) &&
           contains(other.parcel.cells, parcel.cells) && inner == other.inner && runs == other.runs;
  }

  [[nodiscard]] Index cells() const { return static_cast<Index>(volume(parcel.cells)); }
  [[nodiscard]] bool whole() const { return runs.front().length == cells(); }

  [[nodiscard]] Index values() const {
    Index values = 0;
    for (const CellRun& run : runs) values += run.length * run.repeats;
    return values;
  }

  // The layout in which runs have their positions: row-major, apart from `inner`.
  [[nodiscard]] View dense_view(std::byte* data) const {
    View view{data, parcel.cells, {}};
    Index count = inner < 0 ? 1 : extent(parcel.cells, inner);
    bool past_inner = inner >= 0;
    for (int axis = parcel.cells.rank - 1; axis >= 0; --axis) {
      const Index length = extent(parcel.cells, axis);
      view.stride[axis] = axis == inner || (past_inner && length == 1) ? 1 : count;
      past_inner = past_inner && length == 1;
      if (axis != inner) count *= length;
    }
    return view;
  }

  [[nodiscard]] bool laid_out_like(const View& view) const {
    const View dense = dense_view(nullptr);
    for (int axis = 0; axis < parcel.cells.rank; ++axis) {
      if (extent(parcel.cells, axis) > 1 && view.stride[axis] != dense.stride[axis]) return false;
    }
    return true;
  }
};

int innermost_axis(const View& view, const Box& cells) {
  int inner = -1;
  for (int axis = 0; axis < cells.rank; ++axis) {
    if (extent(cells, axis) > 1 && (inner < 0 || std::abs(view.stride[axis]) <= std::abs(view.stride[inner])))
      inner = axis;
  }
  return inner;
}

// Copies a run's values between two places in which its repeats are those many cells apart.
void copy_run(std::byte* into, Index into_period, const std::byte* from, Index from_period, const CellRun& run,
              Index size) {
  if (run.length == 1) {
    copy_row(into, into_period * size, from, from_period * size, run.repeats, size);
    return;
  }
  for (Index repeat = 0; repeat < run.repeats; ++repeat)
    std::memcpy(into + repeat * into_period * size, from + repeat * from_period * size, run.length * size);
}

Contents contents_of(const Problem& problem, const Tile& tile, const std::vector<Edge>& edges, const Parcel& parcel,
                     const View& source) {
  Contents contents{parcel, innermost_axis(source, parcel.cells)};
  std::vector<StridedBox> read;
  for (const Edge& edge : edges) {
    Box cells = edge.cells;
    if (source_buffer(problem, edge) != parcel.buffer || !intersect(cells, parcel.cells)) continue;
    for (const Relation& flow : problem.channels[edge.channel].flows) {
      flow.scan_strided(cells, tile.box, edge.tile.box, [&](const StridedBox& part) { read.push_back(part); });
      if (read.empty() || !read.back().dense() || !contains(read.back().box, parcel.cells)) continue;
      contents.runs = {{0, contents.cells()}};
      return contents;
    }
  }
  contents.runs = runs_of(read, contents.dense_view(nullptr));
  return contents;
}

void copy_values(std::byte* into, const Contents& contents, const View& source, Index size, Pool& pool) {
  const Box& cells = contents.parcel.cells;
  if (contents.whole()) {
    copy_cells(contents.dense_view(into), source, cells, size);
    return;
  }
  Memory scratch;
  const std::byte* dense = address(source, cells.lo, size);
  if (!contents.laid_out_like(source)) {
    scratch = pool.allocate(static_cast<double>(contents.cells() * size));
    copy_cells(contents.dense_view(scratch.data()), source, cells, size);
    dense = scratch.data();
  }
  for (const CellRun& run : contents.runs) {
    copy_run(into, run.length, dense + run.first * size, run.period, run, size);
    into += run.length * run.repeats * size;
  }
}

void write_parcel(Letter& letter, const Contents& contents, const SuperItem& source, Index size, Pool& pool) {
  const Box& cells = contents.parcel.cells;
  std::vector<Index>& words = letter.words;
  words.insert(words.end(), {contents.parcel.buffer, contents.inner});
  for (int axis = 0; axis < cells.rank; ++axis) words.insert(words.end(), {cells.lo[axis], cells.hi[axis]});
  words.push_back(std::ssize(contents.runs));
  for (const CellRun& run : contents.runs) words.insert(words.end(), {run.first, run.length, run.repeats, run.period});
  letter.values += contents.values();

  const auto bytes = static_cast<std::size_t>(contents.values() * size);
  if (bytes < least_enclosed_bytes) {
    const std::size_t start = words.size();
    words.resize(start + words_for(static_cast<Index>(bytes)));
    copy_values(reinterpret_cast<std::byte*>(words.data() + start), contents, source.view, size, pool);
  } else if (source.memory && contents.whole() && contents.laid_out_like(source.view)) {
    letter.enclosures.push_back({source.memory, {address(source.view, cells.lo, size), bytes}});
  } else {
    const Memory memory = pool.allocate(static_cast<double>(bytes));
    copy_values(memory.data(), contents, source.view, size, pool);
    letter.enclosures.push_back({memory, {memory.data(), bytes}});
  }
}

class LetterReader {
 public:
  LetterReader(const Letter& letter, const Problem& problem, const Program& program, Pool& pool)
      : letter_(letter), problem_(problem), program_(program), pool_(pool) {}

  Index word() { return letter_.words[next_word_++]; }
  [[nodiscard]] bool at_end() const { return next_word_ == letter_.words.size(); }

  // The next parcel's buffer, and its cells.
  std::pair<int, SuperItem> parcel(const StageSpace& stage) {
    Contents contents{{static_cast<int>(word())}, static_cast<int>(word())};
    const BufferSpace& buffer = stage.buffers[contents.parcel.buffer];
    Box& cells = contents.parcel.cells = everything(buffer.rank);
    for (int axis = 0; axis < cells.rank; ++axis) {
      cells.lo[axis] = word();
      cells.hi[axis] = word();
    }
    contents.runs.resize(word());
    for (CellRun& run : contents.runs) run = {word(), word(), word(), word()};
    SuperItem block = values(contents, buffer);
    block.memory.label(problem_.plan.items[buffer.plan->item].name);
    return {contents.parcel.buffer, std::move(block)};
  }

 private:
  SuperItem values(const Contents& contents, const BufferSpace& buffer) {
    const auto size = static_cast<Index>(buffer.element_size);
    const Index bytes = contents.values() * size;
    const auto* from = reinterpret_cast<const std::byte*>(letter_.words.data() + next_word_);
    if (bytes < least_enclosed_bytes) {
      next_word_ += words_for(bytes);
    } else {
      const Letter::Enclosure& enclosure = letter_.enclosures[next_enclosure_++];
      if (contents.whole()) return {enclosure.memory, contents.dense_view(enclosure.bytes.data())};
      from = enclosure.bytes.data();
    }

    const Memory memory = pool_.allocate(static_cast<double>(contents.cells() * size));
    if (const int reducer = problem_.plan.items[buffer.plan->item].reducer; reducer >= 0 && !contents.whole()) {
      program_.reducers[reducer].reset(memory.data(), contents.cells());
    }
    for (const CellRun& run : contents.runs) {
      copy_run(memory.data() + run.first * size, run.period, from, run.length, run, size);
      from += run.length * run.repeats * size;
    }
    return {memory, contents.dense_view(memory.data())};
  }

  const Letter& letter_;
  const Problem& problem_;
  const Program& program_;
  Pool& pool_;
  std::size_t next_word_ = 0;
  std::size_t next_enclosure_ = 0;
};

}  // namespace

std::vector<Parcel> parcels_for(const Problem& problem, int stage, const std::vector<Edge>& edges) {
  std::vector<Parcel> parcels;
  std::vector<Box> boxes;
  for (int buffer = 0; buffer < std::ssize(problem.stages[stage].buffers); ++buffer) {
    boxes.clear();
    for (const Edge& edge : edges) {
      if (source_buffer(problem, edge) == buffer) boxes.push_back(edge.cells);
    }
    make_disjoint(boxes);
    for (const Box& cells : boxes) parcels.push_back({buffer, cells});
  }
  return parcels;
}

void pack(const Problem& problem, const Tile& tile, const std::map<int, Remote>& remotes,
          const std::function<const SuperItem&(const Parcel&)>& source, Pool& pool, std::vector<Shipment>& shipments) {
  const std::size_t earlier = shipments.size();
  using Wanted = std::pair<std::vector<Index>, std::vector<Contents>>;
  std::vector<Wanted> packed;
  for (const auto& [rank, remote] : remotes) {
    Wanted wanted{{tile.stage, tile.number, remote.withheld.empty() ? -1 : std::ssize(remote.note)}, {}};
    wanted.first.insert(wanted.first.end(), remote.note.begin(), remote.note.end());
    for (const Parcel& parcel : remote.parcels) {
      Contents contents = contents_of(problem, tile, remote.edges, parcel, source(parcel).view);
      if (!contents.runs.empty()) wanted.second.push_back(std::move(contents));
    }
    const std::size_t same = std::ranges::find(packed, wanted) - packed.begin();
    if (same == packed.size()) {
      Letter letter{wanted.first};
      for (const Contents& contents : packed.emplace_back(std::move(wanted)).second) {
        const std::size_t size = problem.stages[tile.stage].buffers[contents.parcel.buffer].element_size;
        write_parcel(letter, contents, source(contents.parcel), static_cast<Index>(size), pool);
      }
      shipments.push_back({std::move(letter)});
    }
    Shipment& shipment = shipments[earlier + same];
    shipment.ranks.push_back(rank);
    for (const std::vector<Edge>* edges : {&remote.edges, &remote.withheld}) {
      for (const Edge& edge : *edges) {
        if (std::ranges::count(shipment.channels, edge.channel) == 0) shipment.channels.push_back(edge.channel);
      }
    }
  }
}

Tile unpack(const TileGraph& graph, const Program& program, int rank, const Letter& letter, Pool& pool,
            Signals& signals, const std::vector<bool>& relayed, OnDemand* on_demand) {
  const Problem& problem = graph.problem();
  LetterReader reader(letter, problem, program, pool);
  const auto stage = static_cast<int>(reader.word());
  const Tile tile = graph.tile(stage, graph.tiling(stage).index(reader.word())).value();
  std::shared_ptr<const Withheld> withheld;
  if (const Index length = reader.word(); length >= 0) {
    std::vector<Index> note(length);
    for (Index& word : note) word = reader.word();
    withheld = std::make_shared<Withheld>(*on_demand, graph.owner(tile), tile, std::move(note));
  }
  std::vector<std::pair<int, SuperItem>> parcels;
  while (!reader.at_end()) parcels.push_back(reader.parcel(problem.stages[stage]));

  signals.clear();
  graph.successors(tile, signals.edges);
  std::erase_if(signals.edges,
                [&](const Edge& edge) { return relayed[edge.channel] || graph.owner(edge.tile) != rank; });
  for (const Edge& edge : signals.edges) {
    const bool stayed = withheld && problem.channels[edge.channel].on_demand;
    if (stayed) signals.deliveries.push_back({{{}, {nullptr, edge.cells, {}}}, edge.channel, tile.number, 0, withheld});
    for (const auto& [buffer, block] : parcels) {
      Box cells = edge.cells;
      if (stayed || buffer != source_buffer(problem, edge) || !intersect(cells, block.view.box)) continue;
      const View view = part_of(block.view, cells, problem.stages[stage].buffers[buffer].element_size);
      signals.deliveries.push_back({{block.memory, view}, edge.channel, tile.number});
    }
    signals.ends.push_back(signals.deliveries.size());
  }
  return tile;
}

}  // namespace cnc
