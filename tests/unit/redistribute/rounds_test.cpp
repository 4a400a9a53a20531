#include "redistribute/rounds.hpp"

#include <gtest/gtest.h>

#include <set>

#include "redistribute/messages.hpp"
#include "redistribute/numbered_arrays.hpp"

namespace cnc::redistribution {
namespace {

// Every rank of a run, in one process.
class SimulatedRanks {
 public:
  SimulatedRanks(const Job& job, int ranks) : job_(job) {
    for (int rank = 0; rank < ranks; ++rank) {
      messages_.push_back(messages_of(job, rank));
      sources_.push_back(numbered_share(job.shape, job.from, rank));
      expected_.push_back(numbered_share(job.shape, job.to, rank));
      targets_.emplace_back(expected_.back().size(), padding_cell);
    }
  }

  void expect_contention_free() const {
    const Rounds rounds(job_);
    for (const Messages& messages : messages_) {
      expect_one_a_round(messages.sent, rounds);
      expect_one_a_round(messages.received, rounds);
    }
  }

  // A message arrives only if both ends, each by itself, chose the same round for it.
  void expect_complete() {
    Index unmatched = 0;
    for (int rank = 0; rank < std::ssize(messages_); ++rank) {
      const auto& [sent, received, kept] = messages_[rank];
      if (kept) arrays(rank).keep(*kept, {0, kept->cells});
      for (const Message& message : sent) deliver(rank, message);
      unmatched += std::ssize(received) - std::ssize(sent);
    }
    EXPECT_EQ(unmatched, 0);
    EXPECT_EQ(targets_, expected_);
  }

 private:
  static void expect_one_a_round(const std::vector<Message>& messages, const Rounds& rounds) {
    std::set<Index> used;
    for (const Message& message : messages) used.insert(message.round);
    EXPECT_EQ(used.size(), messages.size());
    EXPECT_LE(std::ssize(messages), rounds.most_messages());
    EXPECT_TRUE(used.empty() || (*used.begin() >= 0 && *used.rbegin() < rounds.count()));
  }

  LocalArrays arrays(int rank) {
    return {job_, rank, reinterpret_cast<const std::byte*>(sources_[rank].data()),
            reinterpret_cast<std::byte*>(targets_[rank].data())};
  }

  void deliver(int sender, const Message& sent) {
    const std::vector<Message>& awaited = messages_[sent.peer].received;
    const auto received = std::ranges::find(awaited, sent.round, &Message::round);
    ASSERT_TRUE(received != awaited.end() && received->peer == sender && received->cells == sent.cells);
    std::vector<std::byte> buffer(sent.cells * sizeof(Index));
    arrays(sender).pack(sent, {0, sent.cells}, buffer.data());
    arrays(sent.peer).unpack(*received, {0, sent.cells}, buffer.data());
  }

  Job job_;
  std::vector<Messages> messages_;
  std::vector<std::vector<Index>> sources_;
  std::vector<std::vector<Index>> targets_;
  std::vector<std::vector<Index>> expected_;
};

TEST(Rounds, AreContentionFreeAndCompleteOnUpTo64Ranks) {
  RandomProblems random;
  for (int ranks = 1; ranks <= 64 && !HasFailure(); ++ranks) {
    for (int trial = 0; trial < 6; ++trial) {
      const Job job = random.next(ranks, 1 + trial % 3);
      SCOPED_TRACE(describe(job));
      SimulatedRanks simulated(job, ranks);
      simulated.expect_contention_free();
      simulated.expect_complete();
    }
  }
}

// The most partners that any rank has, itself included. No schedule has fewer rounds.
Index most_partners(const Job& job, int ranks) {
  std::size_t most = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto [sent, received, kept] = messages_of(job, rank);
    most = std::max(most, std::max(sent.size(), received.size()) + (kept ? 1 : 0));
  }
  return static_cast<Index>(most);
}

TEST(Rounds, AreAsFewAsPossibleWhenOneBlockIsAMultipleOfTheOther) {
  RandomProblems random;
  for (int trial = 0; trial < 200; ++trial) {
    const CyclicAxis small{random.between(1, 3), static_cast<int>(random.between(1, 16))};
    const CyclicAxis large{small.block * random.between(1, 12), static_cast<int>(random.between(1, 16))};
    Job job{{large.block * large.ranks * small.ranks}, 1, {{small}}, {{large}}};
    if (trial % 2 == 0) std::swap(job.from, job.to);
    EXPECT_EQ(Rounds(job).count(), most_partners(job, 16)) << describe(job);
  }
}

TEST(Rounds, TurnRowsIntoColumnsInOneRoundForEachRank) {
  EXPECT_EQ(Rounds({{640, 640}, 1, {{{10, 64}, {1, 1}}}, {{{1, 1}, {10, 64}}}}).count(), 64);
}

}  // namespace
}  // namespace cnc::redistribution
