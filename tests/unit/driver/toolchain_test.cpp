#include "driver/toolchain.hpp"

#include <thread>

#include "driver/compiler_messages.hpp"
#include "model/errors.hpp"
#include "support/test_folder.hpp"

namespace cncc::driver {
namespace {

using test::fails_with;
using testing::ElementsAre;

class ToolchainTest : public testing::Test {
 protected:
  void TearDown() override {
    unsetenv("CXX");
    unsetenv("CXXFLAGS");
  }

  // A file as new as the build itself would not be trusted.
  void write(const std::string& name, const std::string& contents) const {
    folder.write(name, contents);
    for (const auto written = std::chrono::system_clock::now(); file_clock() <= written.time_since_epoch();) {
      std::this_thread::yield();
    }
  }

  [[nodiscard]] fs::path build(bool fast_math = false) const {
    return Toolchain(fast_math).build(source, cache).program;
  }
  [[nodiscard]] int result(bool fast_math = false) const { return run_process({build(fast_math)}).status; }

  test::TestFolder folder;
  Cache cache{folder / "cache"};
  CppProgram source{
      "g", "#include \"value.hpp\"\nint main() { return VALUE; }\n", {folder / "near"}, {folder / "far"}, {}};
};

TEST_F(ToolchainTest, RebuildsOnlyWhenAHeaderChanges) {
  write("far/value.hpp", "#define VALUE 3");
  const fs::path first = build();
  EXPECT_EQ(build(), first);
  write("far/value.hpp", "#define VALUE 4");
  EXPECT_EQ(result(), 4);
  EXPECT_EQ(run_process({first}).status, 3);
}

TEST_F(ToolchainTest, NoticesAHeaderThatHidesAnother) {
  write("far/value.hpp", "#define VALUE 3");
  EXPECT_EQ(result(), 3);
  write("near/value.hpp", "#define VALUE 5");
  EXPECT_EQ(result(), 5);
}

TEST_F(ToolchainTest, FollowsAHeaderWhateverItsFolderIsCalled) {
  for (const std::string name : {"two\nlines", "a\ttab", "colon:\nand line", "back\\ slash"}) {
    source.include_folders = {folder / name};
    write(name + "/value.hpp", "#define VALUE 3");
    EXPECT_EQ(result(), 3) << name;
    write(name + "/value.hpp", "#define VALUE 4");
    EXPECT_EQ(result(), 4) << name;
  }
  source.include_folders = {folder / "two\nlines"};
  EXPECT_EQ(build(), build());
}

TEST_F(ToolchainTest, ANamedProcessorReplacesTheNativeOne) {
  EXPECT_THAT(Toolchain(false).identity(), testing::Contains("-march=native"));
  for (const auto& [variable, value] : {std::pair{"CXXFLAGS", "-mcpu=neoverse-v1"}, {"CXX", "c++ -march=x86-64"}}) {
    setenv(variable, value, 1);
    EXPECT_THAT(Toolchain(false).identity(), testing::Not(testing::Contains("-march=native")));
    unsetenv(variable);
  }
}

TEST(CompilerMessages, KeepErrorsAndTheAuthorsWarningsOnce) {
  const std::string own = "\x1b[01mg.cnc:4:2:\x1b[m \x1b[35mwarning: \x1b[mno effect\n    4 | x == 2;\n";
  const std::string generated = "g.cpp:90:1: warning: may be unset\n   90 | b0\ng.cnc:3:1: note: declared here\n";
  const std::string context = "g.cnc: In function 'void cnc_step0()':\n";
  const std::string error = "g.cpp:95:1: error: no match\n";
  EXPECT_EQ(messages_for_author(context + own + context + generated + own + context + error), own + context + error);
  EXPECT_EQ(without_colour(own), "g.cnc:4:2: warning: no effect\n    4 | x == 2;\n");
}

TEST_F(ToolchainTest, OptionsArePartOfTheKey) {
  write("near/value.hpp", "#ifndef VALUE\n#define VALUE __FINITE_MATH_ONLY__\n#endif");
  EXPECT_EQ(result(), 0);
  EXPECT_EQ(result(true), 1);
  setenv("CXXFLAGS", "-O1 '-DVALUE=2 + 4'", 1);
  EXPECT_EQ(result(), 6);
}

TEST_F(ToolchainTest, RebuildsAProgramThatWasDamaged) {
  write("near/value.hpp", "#define VALUE 3");
  fs::resize_file(build(), 10);
  EXPECT_EQ(result(), 3);
}

TEST_F(ToolchainTest, LinksPackagesAndLibraries) {
  source.text = "extern \"C\" const char* isl_version();\nint main() { return isl_version()[0]; }\n";
  source.links = {"isl", "m"};
  EXPECT_EQ(result(), 'i');
}

TEST_F(ToolchainTest, AFailedBuildLeavesNothing) {
  EXPECT_THAT([&] { (void)build(); }, fails_with<cnc::RunError>("could not build the C++ of g"));
  EXPECT_TRUE(fs::is_empty(cache.make_room()));
  setenv("CXX", "no-such-compiler", 1);
  EXPECT_THAT([&] { (void)build(); }, fails_with<cnc::RunError>("cannot start 'no-such-compiler'"));
}

TEST_F(ToolchainTest, AnInputThatChangedDuringTheBuildIsNotTrusted) {
  const auto started = file_clock();
  const CacheEntry entry{folder.write("program", ""), "a warning", {folder.write("input", "")}};
  cache.record({"key"}, entry, started);
  EXPECT_FALSE(cache.find({"key"}));
  cache.record({"key"}, entry, started + std::chrono::hours(1));
  EXPECT_EQ(cache.find({"key"}).value().warnings, "a warning");
  EXPECT_FALSE(cache.find({"k", "ey"}));
}

TEST_F(ToolchainTest, TheCacheEvictsWhatWasUsedLongestAgo) {
  const fs::path programs = cache.make_room();
  for (std::size_t age = 0; age < Cache::most_programs; ++age) {
    create_directory(programs / std::to_string(age));
    last_write_time(programs / std::to_string(age), fs::file_time_type::clock::now() - std::chrono::hours(age));
  }
  EXPECT_FALSE(exists(cache.make_room() / std::to_string(Cache::most_programs - 1)));
  EXPECT_TRUE(exists(programs / std::to_string(Cache::most_programs - 2)));
}

TEST(Process, ArgumentsNeverMeetAShell) {
  EXPECT_EQ(run_process({"printf", "%s|", "$HOME `x`", "'a b'"}, Capture::output).output, "$HOME `x`|'a b'|");
  EXPECT_THAT(split_words("-O2 'a b' c\\ d", "CXXFLAGS"), ElementsAre("-O2", "a b", "c d"));
  EXPECT_THAT([] { split_words("$(true)", "CXXFLAGS"); }, fails_with<cnc::RunError>("cannot split CXXFLAGS"));
}

}  // namespace
}  // namespace cncc::driver
