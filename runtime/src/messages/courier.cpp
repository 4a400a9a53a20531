// A message holds letters, each as: its counts of values, relays, words and enclosures, then the relays and the words.
#include "messages/courier.hpp"

#include <condition_variable>

#include "mpi/check.hpp"
#include "tiling/exchange.hpp"

namespace cnc {
namespace {

// A batch waits no longer, in case its rank has nothing else to do.
constexpr auto longest_wait = std::chrono::microseconds(500);

// A rank that has this many messages still to take is not waiting for the next, which may then join a batch.
constexpr Index backlog = 16;

constexpr int most_jitter_microseconds = 400;

// How often the attendant looks. A large transfer needs several calls of MPI at both ends.
constexpr auto busy_interval = std::chrono::microseconds(200);
constexpr auto quiet_interval = std::chrono::milliseconds(2);

bool allows_threads() {
  int level = MPI_THREAD_SINGLE;
  check_mpi(MPI_Query_thread(&level));
  return level >= MPI_THREAD_SERIALIZED;
}

Index word_bytes_of(const Letter& letter) { return static_cast<Index>(letter.words.size() * sizeof(Index)); }

std::vector<Index> index_of(const TileGraph& graph, const Tile& tile) {
  return {tile.index.begin(), tile.index.begin() + graph.tiling(tile.stage).indices().rank};
}

}  // namespace

Courier::Courier(const RunContext& run, const CourierSettings& settings, const Communicator& world, Pool& pool,
                 bool trace)
    : run_(run),
      settings_(settings),
      ranks_(world.size()),
      pool_(pool),
      tracing_(trace),
      transport_(world, settings.chunk_limit,
                 [&pool](std::size_t bytes) {
                   const Memory memory = pool.allocate(static_cast<double>(bytes));
                   return Attachment{memory, {memory.data(), bytes}};
                 }),
      pulse_(world, allows_threads() ? settings.link_timeout : 0),
      sums_(run, pool),
      random_(settings.jitter.value_or(0) % (Index{1} << 30) * ranks_ + run.rank + 1) {
  const Problem& problem = run.graph.problem();
  if (run.offload == nullptr && std::ranges::any_of(problem.channels, &Channel::on_demand))
    on_demand_ = std::make_unique<OnDemand>(problem, world, mutex_, settings.chunk_limit, settings.soft_limit);
  check_mpi(MPI_Barrier(world.handle()));
  if (allows_threads()) attendant_ = std::jthread([this](const std::stop_token& stop) { attend(stop); });
}

// Returns whether a transfer is under way that no worker is looking after.
bool Courier::catch_up() {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  pulse_.check();
  if (std::exchange(was_polled_, false) || failure_) return false;
  try {
    while (poll(pool_.live_bytes() + unread_bytes_ > settings_.soft_limit)) {
    }
    publish_state();
    const bool is_under_way = transport_.is_under_way();
    lock.unlock();
    return (on_demand_ && on_demand_->serve()) || is_under_way;
  } catch (...) {
    if (!lock) lock.lock();
    failure_ = std::current_exception();
    return false;
  }
}

void Courier::attend(const std::stop_token& stop) {
  std::mutex sleeping;
  std::condition_variable_any alarm;
  std::unique_lock lock(sleeping);
  const auto is_stopped = [&] { return stop.stop_requested(); };
  for (std::chrono::microseconds interval = quiet_interval; !alarm.wait_for(lock, stop, interval, is_stopped);)
    interval = catch_up() ? busy_interval : quiet_interval;
}

void Courier::send(const Tile& tile, std::vector<Shipment>& shipments, Signals& signals) {
  if (shipments.empty() && !sums_.serves(tile.stage)) return;
  // Each rank starts with the one after it, so that they do not all send to the same one at once.
  const auto distance = [&](int rank) { return floor_mod(rank - run_.rank, ranks_); };
  for (Shipment& shipment : shipments) std::ranges::sort(shipment.ranks, {}, distance);
  std::ranges::sort(shipments, {}, [&](const Shipment& shipment) { return distance(shipment.ranks.front()); });

  const std::scoped_lock lock(mutex_);
  for (const Shipment& shipment : shipments) {
    spread(shipment.letter, shipment.ranks,
           std::ranges::all_of(shipment.channels, [&](int channel) { return settings_.batched[channel]; }));
  }
  shipments.clear();
  if (sums_.serves(tile.stage)) post(sums_.add(tile, signals));
  publish_state();
}

void Courier::post(const std::vector<SumRelay::Mail>& mail) {
  for (const auto& [rank, letter] : mail) post(letter, rank, {}, /*batched=*/false);
}

// The first rank of each branch gets the letter, and passes it on to the rest of that branch in the same way.
void Courier::spread(const Letter& letter, std::span<const int> ranks, bool batched) {
  for (Index branches = tree_width; !ranks.empty(); --branches) {
    const Index length = ceil_div(std::ssize(ranks), branches);
    post(letter, ranks.front(), ranks.subspan(1, length - 1), batched);
    ranks = ranks.subspan(length);
  }
}

void Courier::post(const Letter& letter, int rank, std::span<const int> relays, bool batched) {
  const bool first = batches_.empty();
  const auto entry = batches_.try_emplace(static_cast<int>(floor_mod(rank - run_.rank, ranks_)), Batch{{rank}}).first;
  auto& [message, bytes] = entry->second;
  message.words.insert(message.words.end(),
                       {letter.values, std::ssize(relays), std::ssize(letter.words), std::ssize(letter.enclosures)});
  message.words.insert(message.words.end(), relays.begin(), relays.end());
  message.words.insert(message.words.end(), letter.words.begin(), letter.words.end());
  bytes += word_bytes_of(letter);
  for (const Letter::Enclosure& enclosure : letter.enclosures) {
    message.attachments.push_back({enclosure.memory, enclosure.bytes});
    bytes += std::ssize(enclosure.bytes);
  }
  values_sent_ += letter.values;

  const bool may_wait = batched || transport_.untaken_messages(rank) >= backlog;
  if (!may_wait || bytes >= std::min(batch_bytes, settings_.soft_limit)) {
    send_batch(entry);
  } else if (first) {
    oldest_batch_ = Clock::now();
  }
}

void Courier::send_batch(std::map<int, Batch>::iterator batch) {
  transport_.send(std::move(batches_.extract(batch).mapped().message));
  ++messages_sent_;
}

void Courier::send_batches() {
  while (!batches_.empty()) send_batch(batches_.begin());
}

void Courier::flush() {
  if (!any_batch_.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock(mutex_);
  send_batches();
  publish_state();
}

void Courier::publish_state() {
  const auto publish = [](std::atomic<bool>& flag, bool value) {
    if (flag.load(std::memory_order_relaxed) != value) flag.store(value, std::memory_order_relaxed);
  };
  publish(any_batch_, !batches_.empty());
  publish(held_back_, transport_.untaken_bytes() > settings_.soft_limit);
  publish(aborted_, transport_.aborted());
}

void Courier::open(Message message) {
  auto attachment = message.attachments.begin();
  for (auto next = message.words.begin(); next != message.words.end();) {
    const auto relays = next + 4;
    const auto words = relays + next[1];
    Arrival arrival{{{words, words + next[2]}, {}, next[0]}, message.rank};
    for (Index count = 0; count < next[3]; ++count, ++attachment) {
      arrival.letter.enclosures.push_back({std::any_cast<Memory>(std::move(attachment->owner)), attachment->bytes});
    }
    next = words + next[2];
    spread(arrival.letter, std::vector<int>(relays, words), /*batched=*/false);
    unread_bytes_ += word_bytes_of(arrival.letter);
    if (settings_.jitter) arrival.due = Clock::now() + std::chrono::microseconds(random_() % most_jitter_microseconds);
    arrivals_.insert(std::ranges::upper_bound(arrivals_, arrival.due, {}, &Arrival::due), std::move(arrival));
  }
}

// A full rank leaves messages with their senders, which are then held back in turn. That cannot deadlock: a rank
// that is held back refuses only if it waits for higher ranks alone, so no circle of ranks can all refuse.
bool Courier::poll(bool is_full) {
  if (!batches_.empty() && Clock::now() - oldest_batch_ > longest_wait) send_batches();
  const bool refuses = is_full && !(held_back() && transport_.waits_for_lower_rank());
  std::optional<Message> message = transport_.poll(!refuses);
  if (message) open(std::move(*message));
  return message.has_value();
}

std::optional<Courier::Arrival> Courier::next_arrival(bool is_full) {
  if (failure_) std::rethrow_exception(failure_);
  was_polled_ = true;
  pulse_.check();
  if (arrivals_.empty() || settings_.jitter) poll(is_full);
  if (arrivals_.empty() || (settings_.jitter && Clock::now() < arrivals_.front().due)) return std::nullopt;
  std::optional<Arrival> arrival = std::move(arrivals_.front());
  arrivals_.pop_front();
  unread_bytes_ -= word_bytes_of(arrival->letter);
  return arrival;
}

bool Courier::receive(Signals& signals, bool is_full) {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const std::optional<Arrival> arrival = next_arrival(is_full);
  const bool is_relayed = arrival && SumRelay::wrote(arrival->letter);
  if (is_relayed) {
    signals.clear();
    post(sums_.receive(arrival->letter, signals));
  }
  publish_state();
  lock.unlock();
  if (!arrival || is_relayed) return is_relayed;

  const Tile writer =
      unpack(run_.graph, run_.program, run_.rank, arrival->letter, pool_, signals, sums_.channels(), on_demand());
  if (tracing_) {
    const Tile& reader = signals.edges.front().tile;
    lock.lock();
    trace_.push_back({writer.stage, index_of(run_.graph, writer), reader.stage, index_of(run_.graph, reader),
                      arrival->sender, arrival->letter.values});
  }
  return true;
}

void Courier::close(bool failed, RankStatistics& statistics, std::vector<MessageEvent>& trace) {
  attendant_ = {};
  if (!failed) send_batches();
  if (on_demand_) on_demand_->close(failed, pulse_);
  transport_.close(failed, pulse_);
  pulse_.close();
  statistics.messages_sent = messages_sent_;
  statistics.values_sent = values_sent_;
  if (on_demand_) on_demand_->add_traffic(statistics);
  trace = std::move(trace_);
}

}  // namespace cnc
