#include "io/output.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <numeric>

#include "io/reports.hpp"
#include "io/staged_files.hpp"
#include "model/errors.hpp"
#include "model/signature.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

using cncc::test::fails_with;
using cncc::test::TestFolder;
using testing::ElementsAre;

HostArray counting_array(const std::vector<Index>& shape, std::optional<ElementRun> part = {}) {
  const ElementRun run = part.value_or(ElementRun{0, element_count(shape)});
  HostArray array(element_type<int>(), shape, {run});
  std::iota(reinterpret_cast<int*>(array.at(run.first)), reinterpret_cast<int*>(array.at(run.first + run.count)),
            run.first);
  return array;
}

TEST(Output, PrintsSmallArraysWhole) {
  EXPECT_EQ(printed_array("x", counting_array({}), nullptr), "x = 0\n");
  EXPECT_EQ(printed_array("x", counting_array({0, 4}), nullptr), "x = []\n");
  EXPECT_EQ(printed_array("x", counting_array({3}), nullptr), "x = [0, 1, 2]\n");
  EXPECT_EQ(printed_array("x", counting_array({2, 6}), nullptr),
            "x =\n[[ 0,  1,  2,  3,  4,  5],\n [ 6,  7,  8,  9, 10, 11]]\n");
}

TEST(Output, ShortensLargeArrays) {
  EXPECT_EQ(printed_array("x", counting_array({2000}), nullptr),
            "x = [0, 1, 2, ..., 1997, 1998, 1999]\nshape (2000,); --out x=FILE.npy saves all of it\n");
}

TEST(Output, PartsMakeOneNpyFile) {
  const TestFolder folder;
  const File file(folder / "x.npy", O_WRONLY | O_CREAT);
  write_npy_part(counting_array({2, 2}, ElementRun{1, 3}), file, false);
  write_npy_part(counting_array({2, 2}, ElementRun{0, 1}), file, true);
  const std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 2), }";
  EXPECT_EQ(folder.read("x.npy"), std::string("\x93NUMPY\1\0\x76\0", 10) + header +
                                      std::string(117 - header.size(), ' ') + '\n' +
                                      std::string("\0\0\0\0\1\0\0\0\2\0\0\0\3\0\0\0", 16));
}

// A process has one set of locks on a file, so the writer's unlocking leaves a hole where it had locked.
TEST(Output, APartIsWrittenUnderALockOfItsOwnBytes) {
  const TestFolder folder;
  const File file(folder / "x.npy", O_WRONLY | O_CREAT);
  ASSERT_EQ(lockf(file.descriptor(), F_LOCK, 0), 0);
  write_npy_part(counting_array({4}, ElementRun{1, 2}), file, false);
  const auto is_free = [&](off_t first, off_t length) {
    const pid_t other = fork();
    if (other == 0)
      _exit(lseek(file.descriptor(), first, SEEK_SET) < 0 || lockf(file.descriptor(), F_TEST, length) != 0);
    int status = 0;
    waitpid(other, &status, 0);
    return status == 0;
  };
  EXPECT_TRUE(is_free(128 + 4, 8));
  EXPECT_FALSE(is_free(128 + 3, 1));
  EXPECT_FALSE(is_free(128 + 12, 1));
}

void stage_text(const StagedFiles& files, std::string_view text) {
  files[0].write_at(0, std::as_bytes(std::span(text)));
}

TEST(StagedFiles, ReplaceTheDestinationOnlyOnCommit) {
  const TestFolder folder;
  const std::string path = folder.write("x", "earlier");
  stage_text(StagedFiles({path}, nullptr), "abandoned");
  EXPECT_EQ(folder.read("x"), "earlier");
  EXPECT_THAT(folder.names(), ElementsAre("x"));

  StagedFiles files({path}, nullptr);
  stage_text(files, "new");
  EXPECT_EQ(folder.read("x"), "earlier");
  files.commit();
  EXPECT_EQ(folder.read("x"), "new");
}

TEST(StagedFiles, KeepALinkAndThePermissions) {
  namespace fs = std::filesystem;
  const TestFolder folder;
  fs::permissions(folder.write("x", "earlier"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("x", folder / "link");
  StagedFiles files({folder / "link"}, nullptr);
  stage_text(files, "new");
  files.commit();
  EXPECT_EQ(folder.read("x"), "new");
  EXPECT_EQ(fs::status(folder / "x").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(StagedFiles, RefuseImpossibleDestinations) {
  const TestFolder folder;
  EXPECT_THAT([&] { StagedFiles({folder / "absent/x"}, nullptr); }, fails_with<RunError>("absent/x': No such file"));
  EXPECT_THAT([&] { StagedFiles({folder.path()}, nullptr); }, fails_with<RunError>("Is a directory"));
  EXPECT_THAT([&] { StagedFiles({folder / "x", folder / "./x"}, nullptr); }, fails_with<UsageError>("two results"));
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST(StagedFilesDeathTest, LeaveNothingAfterCtrlC) {
  const TestFolder folder;
  const auto interrupt = [&] {
    std::signal(SIGINT, SIG_DFL);
    const StagedFiles files({folder.write("x", "earlier")}, nullptr);
    stage_text(files, "new");
    std::raise(SIGINT);
  };
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGINT), "");
  EXPECT_EQ(folder.read("x"), "earlier");
  EXPECT_THAT(folder.names(), ElementsAre("x"));
}

TEST(Reports, StatisticsAddUpTheRanks) {
  const auto json = nlohmann::json::parse(statistics_json({{{{"relax"}, {4, 8}}}, {{0.5, 10, 2}, {0.25, 30, 3}}, {}}));
  EXPECT_EQ(json["seconds"], 0.5);
  EXPECT_EQ(json["steps"], 40);
  EXPECT_EQ(json["super_steps"], 5);
  EXPECT_EQ(json["stages"][0]["tile"][1], 8);
  EXPECT_EQ(json["ranks"][1]["steps"], 30);
}

TEST(Reports, TraceHasALaneForEachThread) {
  const auto events =
      nlohmann::json::parse(trace_json({{{{"a", "b"}, {}}}, {{}}, {{0, 3, 0, {1, 2}, 9, 0.5, 0.75}}}))["traceEvents"];
  EXPECT_EQ(events[0]["name"], "a, b");
  EXPECT_EQ(events[0]["dur"], 250000);
  EXPECT_EQ(events.back()["args"]["name"], "thread 3");
}

}  // namespace
}  // namespace cnc
