#include "cli/options.hpp"

#include <cstring>

#include "cli/typed_value.hpp"
#include "model/errors.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

using cncc::test::fails_with;
using testing::ElementsAre;
using testing::HasSubstr;

Signature heat_signature() {
  const Signature::Key up_to_n{Expr::constant(0), Expr{Expr::Op::size, 0, {}}};
  return {"heat",
          {{"N", {}}, {"T", 100}},
          {{"alpha", "double", "0.2"}},
          {},
          {{"initial", 0, "u", "double", {up_to_n}}},
          {{"result", 0, "u", "double", {up_to_n}}}};
}

RunOptions parsed(std::vector<std::string> words) {
  words.insert(words.begin(), {"--in", "initial=a=b.npy"});
  return parse_run_options(words, heat_signature());
}

TEST(RunOptions, ReadsParametersAndArrays) {
  const RunOptions options = parsed({"N=5", "alpha=-1e-3", "--out=result=none"});
  EXPECT_THAT(options.sizes, ElementsAre(5, std::nullopt));
  EXPECT_THAT(options.values, ElementsAre("-1e-3"));
  EXPECT_EQ(options.inputs[0]->path, "a=b.npy");
  EXPECT_EQ(options.outputs[0].kind, OutputSink::Kind::discard);
  EXPECT_EQ(parsed({}).outputs[0].kind, OutputSink::Kind::print);
}

TEST(RunOptions, ReadsTuning) {
  using enum Distribution::Kind;
  const Tuning tuning = parsed({"--tile", "8", "--tile", "a.b=2x3", "--grid", "2x1", "--place", "s=*, cyclic(4),block",
                                "--threads", "3", "--volume", "500"})
                            .tuning;
  EXPECT_THAT(tuning.tiles[0].sizes, ElementsAre(8));
  EXPECT_EQ(tuning.tiles[1].step, "a.b");
  EXPECT_THAT(tuning.tiles[1].sizes, ElementsAre(2, 3));
  EXPECT_THAT(tuning.grid, ElementsAre(2, 1));
  EXPECT_THAT(tuning.places[0].axes, ElementsAre(Distribution{none}, Distribution{cyclic, 4}, Distribution{block}));
  EXPECT_EQ(tuning.threads, 3);
  EXPECT_EQ(tuning.volume, 500);
}

TEST(RunOptions, NamesEachMistake) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{"--thraeds", "2"}, "did you mean '--threads'?"},
      {{"--threads"}, "--threads needs a value"},
      {{"--tile", "4x"}, "--tile needs a whole number"},
      {{"--tile", "0"}, "--tile needs a whole number"},
      {{"--place", "blok"}, "did you mean 'block'?"},
      {{"alpah=1"}, "did you mean 'alpha'?"},
      {{"Q=1"}, "no parameter 'Q'; it has N, T, alpha"},
      {{"N=-1"}, "the size N must be a whole number"},
      {{"N=99999999999999999999"}, "the size N must be a whole number"},
      {{"result=r.npy"}, "write --out result=r.npy"},
      {{"--in", "initial=random"}, "--in initial is given twice"},
      {{"--out", "r.npy"}, "--out needs NAME=FILE"},
      {{"--ranks", "2"}, "mpirun -n 2"},
      {{"stray"}, "unexpected argument 'stray'"},
  };
  for (const auto& mistake : mistakes)
    EXPECT_THAT([&] { parsed(mistake.first); }, fails_with<UsageError>(mistake.second));
}

TEST(RunOptions, OnlyARunNeedsInputs) {
  EXPECT_THAT([] { parse_run_options({}, heat_signature()); }, fails_with<UsageError>("the input initial is missing"));
  EXPECT_EQ(parse_run_options(std::vector<std::string>{"--explain", "--ranks=4"}, heat_signature()).explained_ranks, 4);
}

TEST(RunOptions, HelpDescribesTheGraph) {
  const std::string help = program_help("./heat", heat_signature());
  EXPECT_THAT(help, HasSubstr("T      size (default 100)"));
  EXPECT_THAT(help, HasSubstr("alpha  double (default 0.2)"));
  EXPECT_THAT(help, HasSubstr("initial  double[N + 1]"));
}

template <class T>
T value_from(const std::optional<std::string>& given, const std::optional<std::string>& fallback = {}) {
  const TypedValue value = typed_value({"x", "T", fallback}, element_type<T>(), given);
  T result;
  std::memcpy(static_cast<void*>(&result), value.bytes.data(), sizeof result);
  return result;
}

TEST(TypedValue, DefaultsMeanWhatTheyDoInCpp) {
  EXPECT_EQ(value_from<double>({}, "0.1f"), 0.1F);
  EXPECT_EQ(value_from<int>({}, "-010"), -8);
  EXPECT_EQ(value_from<std::uint64_t>({}, "0xffff'ffff'ffff'ffffULL"), ~std::uint64_t{0});
}

TEST(TypedValue, ReadsTheCommandLine) {
  EXPECT_EQ(value_from<int>("010", "1"), 10);
  EXPECT_EQ(value_from<int>("1e3"), 1000);
  EXPECT_TRUE(value_from<bool>("true"));
  EXPECT_EQ(value_from<std::complex<double>>("1e-1-2j"), std::complex(0.1, -2.0));
}

TEST(TypedValue, RefusesWhatTheTypeCannotHold) {
  for (const char* text : {"256", "-1", "1.5", "1,5", "", "two"}) {
    EXPECT_THAT([&] { value_from<std::uint8_t>(text); }, fails_with<UsageError>("cannot hold")) << text;
  }
  EXPECT_THAT([] { value_from<double>({}); }, fails_with<UsageError>("add x=VALUE"));
}

}  // namespace
}  // namespace cnc
