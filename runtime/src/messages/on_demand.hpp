// Gets the values of a gather to other ranks: only those that their steps read.
//
// A tile withholds such values from its letter, and its rank keeps them until the readers have run. A step that reads
// one which has not come asks for it, and waits. The owner records what each rank has asked for, and encloses those
// cells in its later letters. So the record is only a guess, and no result depends on it.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "model/statistics.hpp"
#include "mpi/transport.hpp"
#include "storage/super_item.hpp"
#include "tiling/tile_graph.hpp"

namespace cnc {

class OnDemand;

// Calls visit(buffer, view) for each of the blocks in a note or an answer, which come from a tile of that stage.
void for_each_block(const StageSpace& stage, std::span<const Index> words,
                    const std::function<void(int, const View&)>& visit);

// What one tile of another rank keeps for this rank's tiles, as long as any of them holds this.
struct Withheld {
  Withheld(OnDemand& owner, int other_rank, const Tile& producer, std::vector<Index> blocks)
      : service(owner), rank(other_rank), stage(producer.stage), tile(producer.number), note(std::move(blocks)) {}
  ~Withheld();
  Withheld(const Withheld&) = delete;
  Withheld& operator=(const Withheld&) = delete;

  OnDemand& service;
  int rank;
  int stage;
  Index tile;
  std::vector<Index> note;  // The recorded cells, which came with the letter.
};

class OnDemand {
 public:
  struct Request {
    int channel = 0;
    Box cells;
    Box recorded;   // The same, at any value of the indices that change from round to round.
    int along = 0;  // The dimension in which it is a row, or -1 if the rank gives up and wants everything from now on.
  };

  // Collective. `mpi` must guard every other use of MPI.
  OnDemand(const Problem& problem, const Communicator& world, std::mutex& mpi, Index chunk_limit, Index soft_limit);

  // Whether a tile should withhold the values of these edges, all of which go to that rank.
  [[nodiscard]] bool withholds(int rank, std::span<const Edge> edges);

  // Keeps them, and returns the note for the letter. `source` finds an edge's cells.
  std::vector<Index> withhold(const Tile& tile, int rank, std::span<const Edge> edges,
                              const std::function<const SuperItem&(const Edge&)>& source);

  // Waits for the answer. Throws RunError if another rank has failed.
  std::vector<Index> fetch(const Withheld& from, const Request& request);

  [[nodiscard]] bool gave_up(int channel) const { return gave_up_[channel].load(std::memory_order_relaxed); }

  // Answers other ranks, unless another thread is using MPI. Returns whether there was anything to do.
  bool serve();

  [[nodiscard]] bool keeps_values() const { return kept_tiles_.load(std::memory_order_relaxed) > 0; }
  [[nodiscard]] bool aborted() const { return aborted_.load(std::memory_order_relaxed); }

  // Collective, once no worker is left. `failed` tells the other ranks to stop.
  void close(bool failed, Pulse& pulse);
  void add_traffic(RankStatistics& statistics) const;

 private:
  friend struct Withheld;

  // The cells that one rank has asked for, of one buffer that gathers.
  struct Record {
    std::map<Point, Box> rows;  // Disjoint, by their first cells with the row's own index last.
    bool everything = false;

    void add(Box row, int along);
  };

  struct Kept {
    std::vector<std::pair<int, SuperItem>> blocks;  // With their buffers.
    double bytes = 0;
  };

  Record& record_of(int rank, int channel);
  void for_each_recorded(int rank, std::span<const Edge> edges,
                         const std::function<void(const Edge&, const Box&)>& visit);
  void append(std::vector<Index>& words, int stage, int buffer, const View& from, const Box& cells);
  void answer(const Message& question);
  bool serve_locked();

  const Problem& problem_;
  std::mutex& mpi_;
  Communicator world_;
  Transport transport_;
  double most_kept_bytes_;
  std::vector<std::atomic<bool>> gave_up_;  // For each channel.

  // Guarded by `mpi_`.
  std::map<std::tuple<int, int, int>, Record> records_;  // By rank, and the reader's stage and buffer.
  std::map<std::tuple<int, int, Index>, Kept> kept_;     // By rank, and the writer's stage and tile.
  std::map<Index, std::vector<Index>> answers_;
  double kept_bytes_ = 0;
  Index questions_ = 0;
  Index messages_sent_ = 0;
  Index values_sent_ = 0;

  std::mutex released_mutex_;
  std::map<int, std::vector<Index>> released_;  // For each rank, the stages and tiles that it may now forget.

  std::atomic<Index> kept_tiles_ = 0;
  std::atomic<bool> aborted_ = false;
};

}  // namespace cnc
