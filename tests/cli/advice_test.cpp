// The commands that only tell: help, check, explain and tune.
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"
#include "driver/commands.hpp"

namespace cncc::test {
namespace {

using Advice = CommandTest;

TEST_F(Advice, SuggestsCommands) {
  expect_refusal({"biuld"}, 2, "did you mean 'build'?");
  expect_refusal({"heat.cnc"}, 2, "cncc run heat.cnc");
  expect_refusal({"check"}, 2, "name a .cnc file");
  EXPECT_EQ(cncc({}).status, 2);
  EXPECT_THAT(output_of({"--version"}), testing::MatchesRegex("cncc [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Advice, EveryCommandAndOptionIsInTheManual) {
  const std::string manual = driver::read_file(CNCC_SOURCE_DIR "/docs/commands.md").value();
  const std::string man_page = output_of({"help", "--man"});
  for (const driver::Command& command : driver::all_commands()) {
    const std::string name(command.name);
    EXPECT_THAT(output_of({name, "--help"}), HasSubstr("Examples:\n  cncc " + name));
    EXPECT_THAT(manual, HasSubstr("`cncc " + name));
    EXPECT_THAT(man_page, HasSubstr("cncc " + name));
    for (const cnc::Option& option : command.options) EXPECT_THAT(manual, HasSubstr(std::string(option.name)));
  }
}

TEST_F(Advice, HelpAfterAFileDescribesItsGraph) {
  EXPECT_THAT(output_of({"run", sums_graph, "--help"}), HasSubstr("int (default -1)"));
}

TEST_F(Advice, BashCompletesCommandsOptionsAndGraphs) {
  folder.write("heat.cnc", "");
  folder.write("heat.npy", "");
  const auto completions = [](const Words& typed) {
    const char* script = R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                            _cncc "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}")";
    const char* completion = CNCC_SOURCE_DIR "/runtime/package/cncc.bash";
    Words command{"bash", "-c", script, completion, CNCC_PATH};
    driver::append(command, typed);
    return run(command).output;
  };
  EXPECT_EQ(completions({"bu"}), "build\n");
  EXPECT_EQ(completions({"help", "gr"}), "graph\n");
  EXPECT_EQ(completions({"run", "h"}), "heat.cnc\n");
  EXPECT_EQ(completions({"run", "heat.cnc", "--t"}), "--threads --tile --trace --trap-nan\n");
}

TEST_F(Advice, CheckIsSilentOrSaysWhereWithoutColour) {
  const ProcessResult sound = cncc({"check", heat_graph});
  EXPECT_EQ(sound.status, 0);
  EXPECT_EQ(sound.output + sound.errors, "");

  folder.write("g.cnc", "[int x];\nenv <- [x];\n(s) <- [a @ x] -> [b @ x] { b = a; }\n");
  const ProcessResult cyclic = cncc({"check", "g.cnc"});
  EXPECT_EQ(cyclic.status, 1);
  EXPECT_THAT(cyclic.errors, testing::ContainsRegex("^g\\.cnc:3:[0-9]+: error: [^\n]*\\[cycle\\]\n"));
}

TEST_F(Advice, ATerminalGetsColourUnlessItIsDeclined) {
  const auto on_terminal = [](const std::string& setting) {
    return run({"env", "TERM=xterm", "NO_COLOR=", std::string("CNCC=") + CNCC_PATH, setting, "script", "-qc",
                "\"$CNCC\" check absent.cnc", "/dev/null"})
        .output;
  };
  EXPECT_THAT(on_terminal("NO_COLOR="), HasSubstr("\033[1;31merror:"));
  EXPECT_THAT(on_terminal("NO_COLOR=1"), testing::StartsWith("cncc: error:"));
  EXPECT_THAT(on_terminal("TERM=dumb"), testing::StartsWith("cncc: error:"));
}

TEST_F(Advice, ExplainNeedsNoInputs) {
  const auto json =
      nlohmann::json::parse(output_of({"explain", heat_graph, "N=100", "--tile", "8", "--ranks", "4", "--json"}));
  EXPECT_EQ(json["stages"][0]["tile"], nlohmann::json({8, 8, 8}));
  EXPECT_THAT(output_of({"explain", heat_graph, "N=100"}), HasSubstr("relax"));
}

TEST_F(Advice, AlignedTilesBeginAtMultiplesOfTheirSize) {
  const auto tiles = [&](const Words& more) {
    Words run{"run", heat_graph, "N=24", "T=4", "--in", "initial=random", "--tile", "4x64x64", "--stats", "s.json"};
    driver::append(run, more);
    output_of(run);
    return nlohmann::json::parse(folder.read("s.json"))["super_steps"];
  };
  EXPECT_EQ(tiles({}), 1);
  EXPECT_EQ(tiles({"--align-tiles"}), 2);  // Time runs from 1 to 4.
}

TEST_F(Advice, TunePrintsLinesThatTheGraphAccepts) {
  const Words problem{"N=24", "T=4", "--in", "initial=random"};
  Words tune{"tune", heat_graph, "--seconds", "1", "--ranks", "2", "--stats", "best.json"};
  driver::append(tune, problem);
  folder.write("tuned.cnc", driver::read_file(heat_graph).value() + output_of(tune));
  Words tuned{"run", "tuned.cnc", "--stats", "tuned.json"};
  driver::append(tuned, problem);
  output_of(tuned);
  EXPECT_THAT(folder.read("tuned.cnc"), HasSubstr("tile (relax) along"));
  EXPECT_EQ(nlohmann::json::parse(folder.read("tuned.json"))["super_steps"],
            nlohmann::json::parse(folder.read("best.json"))["super_steps"]);
}

}  // namespace
}  // namespace cncc::test
