// Sums on their way between ranks, and ranks that are slow or out of reach.
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

class Network : public CommandTest {
 protected:
  // The second rank's only step sleeps, or stops its process as a cut link would.
  static ProcessResult run_with_pause(const TestFolder& folder, const std::string& kind) {
    folder.write("pause.cnc", R"(cpp {
#include <csignal>
#include <unistd.h>
}
param stops; [int x : i]; env <- [x : 0..1];
(wait : i) where 0 <= i <= 1 -> [x : i] { if (i == 1) x = stops ? raise(SIGSTOP) : sleep(4); })");
    return cncc({"run", "pause.cnc", kind, "--ranks=2", "--tile=1", "--place=block", "--link-timeout=2"});
  }
};

TEST_F(Network, ALongTileIsNoSilence) {
  const ProcessResult result = run_with_pause(folder, "stops=0");
  EXPECT_EQ(result.status, 0) << result.errors;
}

TEST_F(Network, ARankOutOfReachEndsTheRun) {
  const ProcessResult result = run_with_pause(folder, "stops=1");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr("rank 0 has had no answer from rank 1 for 2 s"));
}

TEST_F(Network, ASumIsAddedOnItsWayWithTheSameBits) {
  // Later rounds leave more and more ranks without a tile.
  folder.write("sums.cnc", R"(param N, T; [float sum : t] reduce +; env <- [sum : 0..<T] else 0;
(add : t, i) where 0 <= t < T, t * 90 <= i < N <- [last @ sum : t-1] else 1 -> [sum : t]
  { sum = (i * 7919 % 1000) / (1000 + last); })");
  const Words command{"run", "sums.cnc", "N=1000", "T=11", "--tile=3", "--stats=stats.json", "--out=sum=sum.npy"};
  output_of(command);
  const std::string alone = folder.read("sum.npy");
  for (const Words& more : {Words{"--ranks=2"},
                            {"--ranks=7", "--place=add=*,cyclic", "--jitter=1", "--threads=2"},
                            {"--ranks=9", "--place=add=*,block"}}) {
    Words words = command;
    driver::append(words, more);
    output_of(words);
    EXPECT_TRUE(folder.read("sum.npy") == alone) << more[0];
    const nlohmann::json statistics = nlohmann::json::parse(folder.read("stats.json"));
    // In a round, a rank passes one sum up, and at most three copies of the total down.
    for (const nlohmann::json& rank : statistics.at("ranks")) EXPECT_LE(rank.at("messages_sent"), 4 * 11) << more[0];
  }
}

}  // namespace
}  // namespace cncc::test
