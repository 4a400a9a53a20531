// A message's first word is its kind. A block is its buffer, its bounds, and its values in row-major order.
#include "messages/on_demand.hpp"

#include <thread>

#include "model/errors.hpp"

namespace cnc {
namespace {

constexpr Index asking = 0;
constexpr Index answering = 1;
constexpr Index releasing = 2;

// With so much of a tile recorded, an ordinary letter serves the readers better: their views then need no test.
constexpr double nearly_all = 0.75;

// Beyond this, tiles send all their values, and the limits on letters keep a rank from running far ahead.
constexpr double most_kept_ranges = 4;

void put_box(std::vector<Index>& words, const Box& box) {
  for (int axis = 0; axis < box.rank; ++axis) words.insert(words.end(), {box.lo[axis], box.hi[axis]});
}

Box take_box(std::span<const Index>& words, int rank) {
  Box box = everything(rank);
  for (int axis = 0; axis < rank; ++axis, words = words.subspan(2)) {
    box.lo[axis] = words[0];
    box.hi[axis] = words[1];
  }
  return box;
}

View row_major(const Index* words, const Box& cells) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only the owner of the words writes through it.
  View view{reinterpret_cast<std::byte*>(const_cast<Index*>(words)), cells, {}};
  Index count = 1;
  for (int axis = cells.rank - 1; axis >= 0; --axis)
    view.stride[axis] = std::exchange(count, count * extent(cells, axis));
  return view;
}

Index words_of(const Box& cells, std::size_t element_size) {
  return ceil_div(static_cast<Index>(volume(cells)) * static_cast<Index>(element_size), sizeof(Index));
}

// The tiles of a phase all want the same cells.
bool repeats(std::span<const Edge> edges, const Edge& edge) {
  return std::any_of(
      std::make_reverse_iterator(&edge), std::make_reverse_iterator(edges.data()),
      [&](const Edge& other) { return other.channel == edge.channel && contains(other.cells, edge.cells); });
}

}  // namespace

void for_each_block(const StageSpace& stage, std::span<const Index> words,
                    const std::function<void(int, const View&)>& visit) {
  while (!words.empty()) {
    const auto buffer = static_cast<int>(words.front());
    words = words.subspan(1);
    const Box cells = take_box(words, stage.buffers[buffer].rank);
    visit(buffer, row_major(words.data(), cells));
    words = words.subspan(words_of(cells, stage.buffers[buffer].element_size));
  }
}

Withheld::~Withheld() {
  const std::scoped_lock lock(service.released_mutex_);
  std::vector<Index>& words = service.released_[rank];
  words.insert(words.end(), {stage, tile});
}

void OnDemand::Record::add(Box row, int along) {
  const auto key_of = [&](const Box& box) {
    Point key{};
    std::copy_n(box.lo.begin(), box.rank, key.begin());
    std::swap(key[along], key.back());
    return key;
  };
  const auto touches = [&](Box other) {
    --other.lo[along];
    ++other.hi[along];
    return overlap(other, row);
  };
  auto next = rows.lower_bound(key_of(row));
  if (next != rows.begin() && touches(std::prev(next)->second)) --next;
  for (; next != rows.end() && touches(next->second); next = rows.erase(next)) {
    row.lo[along] = std::min(row.lo[along], next->second.lo[along]);
    row.hi[along] = std::max(row.hi[along], next->second.hi[along]);
  }
  rows.emplace(key_of(row), row);
}

OnDemand::OnDemand(const Problem& problem, const Communicator& world, std::mutex& mpi, Index chunk_limit,
                   Index soft_limit)
    : problem_(problem),
      mpi_(mpi),
      world_(world.handle()),
      transport_(world_, chunk_limit, {}),
      most_kept_bytes_(static_cast<double>(soft_limit)),
      gave_up_(problem.channels.size()) {
  for (const Channel& channel : problem.channels) {
    if (!channel.on_demand) continue;
    const StageSpace& stage = problem.stages[channel.plan->to_stage];
    const BufferSpace& buffer = stage.buffers[channel.plan->to_buffer];
    Box phase = stage.bounds;
    std::copy_n(phase.hi.begin(), stage.sequential, phase.lo.begin());
    if (const Hull range = read_cells(buffer.reads, phase); range.any) {
      most_kept_bytes_ =
          std::max(most_kept_bytes_, most_kept_ranges * volume(range.box) * static_cast<double>(buffer.element_size));
    }
  }
}

OnDemand::Record& OnDemand::record_of(int rank, int channel) {
  const ChannelPlan& ends = *problem_.channels[channel].plan;
  return records_[{rank, ends.to_stage, ends.to_buffer}];
}

void OnDemand::for_each_recorded(int rank, std::span<const Edge> edges,
                                 const std::function<void(const Edge&, const Box&)>& visit) {
  for (const Edge& edge : edges) {
    if (repeats(edges, edge)) continue;
    for (const auto& [first, row] : record_of(rank, edge.channel).rows) {
      if (Box cells = row; intersect(cells, edge.cells)) visit(edge, cells);
    }
  }
}

bool OnDemand::withholds(int rank, std::span<const Edge> edges) {
  const std::scoped_lock lock(mpi_);
  double all = 0;
  for (const Edge& edge : edges) {
    if (record_of(rank, edge.channel).everything) return false;
    if (!repeats(edges, edge)) all += volume(edge.cells);
  }
  double recorded = 0;
  for_each_recorded(rank, edges, [&](const Edge&, const Box& cells) { recorded += volume(cells); });
  return recorded < nearly_all * all && kept_bytes_ <= most_kept_bytes_ * (world_.size() - 1);
}

void OnDemand::append(std::vector<Index>& words, int stage, int buffer, const View& from, const Box& cells) {
  const std::size_t size = problem_.stages[stage].buffers[buffer].element_size;
  words.push_back(buffer);
  put_box(words, cells);
  const std::size_t start = words.size();
  words.resize(start + words_of(cells, size));
  copy_cells(row_major(words.data() + start, cells), from, cells, size);
  values_sent_ += static_cast<Index>(volume(cells));
}

std::vector<Index> OnDemand::withhold(const Tile& tile, int rank, std::span<const Edge> edges,
                                      const std::function<const SuperItem&(const Edge&)>& source) {
  const auto buffer_of = [&](const Edge& edge) { return problem_.channels[edge.channel].plan->from_buffer; };
  const std::scoped_lock lock(mpi_);
  Kept& kept = kept_[{rank, tile.stage, tile.number}];
  for (const Edge& edge : edges) {
    if (repeats(edges, edge)) continue;
    const std::size_t size = problem_.stages[tile.stage].buffers[buffer_of(edge)].element_size;
    const SuperItem& block = source(edge);
    kept.blocks.emplace_back(buffer_of(edge), SuperItem{block.memory, part_of(block.view, edge.cells, size)});
    kept.bytes += volume(edge.cells) * static_cast<double>(size);
  }
  kept_bytes_ += kept.bytes;
  kept_tiles_ = std::ssize(kept_);

  std::vector<Index> note;
  for_each_recorded(rank, edges, [&](const Edge& edge, const Box& cells) {
    append(note, tile.stage, buffer_of(edge), source(edge).view, cells);
  });
  return note;
}

std::vector<Index> OnDemand::fetch(const Withheld& from, const Request& request) {
  if (request.along < 0) gave_up_[request.channel] = true;
  std::unique_lock lock(mpi_);
  const Index number = questions_++;
  Message question{from.rank, {asking, number, from.tile, request.channel, request.along}, {}};
  put_box(question.words, request.cells);
  put_box(question.words, request.recorded);
  transport_.send(std::move(question));
  ++messages_sent_;
  while (true) {
    serve_locked();
    if (auto found = answers_.extract(number)) return std::move(found.mapped());
    if (aborted()) throw RunError("another rank has failed");
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
}

void OnDemand::answer(const Message& question) {
  const auto channel = static_cast<int>(question.words[3]);
  const auto along = static_cast<int>(question.words[4]);
  const ChannelPlan& ends = *problem_.channels[channel].plan;
  const int rank = problem_.stages[ends.from_stage].buffers[ends.from_buffer].rank;
  auto boxes = std::span(question.words).subspan(5);
  const Box cells = take_box(boxes, rank);
  Record& record = record_of(question.rank, channel);
  if (along < 0) {
    record.everything = true;
  } else {
    record.add(take_box(boxes, rank), along);
  }

  const Kept& kept = kept_.at({question.rank, ends.from_stage, question.words[2]});
  const auto block = std::ranges::find_if(kept.blocks, [&](const auto& each) {
    return each.first == ends.from_buffer && contains(each.second.view.box, cells);
  });
  Message reply{question.rank, {answering, question.words[1]}, {}};
  append(reply.words, ends.from_stage, ends.from_buffer, block->second.view, cells);
  transport_.send(std::move(reply));
  ++messages_sent_;
}

bool OnDemand::serve_locked() {
  std::unique_lock releases(released_mutex_);
  std::map<int, std::vector<Index>> released = std::exchange(released_, {});
  releases.unlock();
  for (auto& [rank, words] : released) {
    words.insert(words.begin(), releasing);
    transport_.send({rank, std::move(words), {}});
    ++messages_sent_;
  }

  bool served = false;
  while (const std::optional<Message> message = transport_.poll(/*accept_more=*/true)) {
    const std::vector<Index>& words = message->words;
    served = true;
    if (words.front() == asking) {
      answer(*message);
    } else if (words.front() == answering) {
      answers_[words[1]].assign(words.begin() + 2, words.end());
    } else {
      for (std::size_t next = 1; next < words.size(); next += 2)
        kept_bytes_ -= kept_.extract({message->rank, static_cast<int>(words[next]), words[next + 1]}).mapped().bytes;
      kept_tiles_ = std::ssize(kept_);
    }
  }
  if (transport_.aborted()) aborted_ = true;
  return served;
}

bool OnDemand::serve() {
  const std::unique_lock lock(mpi_, std::try_to_lock);
  return lock && serve_locked();
}

void OnDemand::close(bool failed, Pulse& pulse) {
  if (!failed && !aborted()) serve_locked();
  transport_.close(failed, pulse);
}

void OnDemand::add_traffic(RankStatistics& statistics) const {
  statistics.messages_sent += messages_sent_;
  statistics.values_sent += values_sent_;
}

}  // namespace cnc
