#include "io/text_array.hpp"

#include <cmath>
#include <cstring>

#include "io/input.hpp"
#include "model/errors.hpp"
#include "model/signature.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

using cncc::test::fails_with;
using testing::ElementsAre;
using testing::Pair;

template <class T = double>
std::pair<std::vector<Index>, std::vector<T>> table(const std::string& text, std::size_t axes = 2) {
  const cncc::test::TestFolder folder;
  const InputFile file(folder.write("a.CSV", text), element_type<T>(), axes, true);
  const HostArray array(element_type<T>(), file.shape(), {{0, element_count(file.shape())}});
  file.load(array);
  const auto* const values = reinterpret_cast<const T*>(array.data());
  return {file.shape(), {values, values + element_count(file.shape())}};
}

TEST(TextArray, IsTheSameHoweverItWasSaved) {
  for (const char* text : {
           "1.5,-2\n3000,0.25\n",
           "1.5,-2\r\n3000,0.25",
           "1.5,-2\r3000,0.25\r",
           "\xef\xbb\xbf"
           "1.5, -2\n\n +3e3 , .25\n\n",
           "# x y\n1.500000e+00  -2.000000e+00 # first\n3.0D+03 2.5E-01\n",
           "1.5\t-2\n3000\t0.25\n",
           "sep=;\nHöhe; Breite\n1,5;−2\n3.000,0;0,25\n",
           "A title; of sorts,\n,\nx,\"y, in m\"\n\"1.5\",-2\n\"3,000\",0.25\n,\n",
           ",1.5,-2,\n,3'000,0.25,\n",
           "\"1,5\",-2\n3000,\"0,25\"\n",
       }) {
    EXPECT_THAT(table(text), Pair(ElementsAre(2, 2), ElementsAre(1.5, -2, 3000, 0.25))) << text;
  }
  EXPECT_THAT(table(std::string("\xff\xfe"
                                "1\0\t\0"
                                "2\0",
                                8))
                  .second,
              ElementsAre(1, 2));
}

TEST(TextArray, DecodesEitherOrderOfUtf16) {
  using namespace std::string_literals;
  EXPECT_THAT(table("\xfe\xff\x22\x12\x00\x37"s).second, ElementsAre(-7));
  EXPECT_THAT([] { table("\xff\xfe\x37\x00\x37"s); }, fails_with<RunError>("UTF-16 text, but is damaged"));
}

TEST(TextArray, TakesARowOrAColumnAsOneAxis) {
  EXPECT_THAT(table("1,2,3\n", 1), Pair(ElementsAre(3), ElementsAre(1, 2, 3)));
  EXPECT_THAT(table("height\n1\n2\n", 1), Pair(ElementsAre(2), ElementsAre(1, 2)));
  EXPECT_THAT(table("7\n", 0), Pair(ElementsAre(), ElementsAre(7)));
  EXPECT_THAT(table("# nothing\n", 1).first, ElementsAre(0));
  EXPECT_THAT([] { table("1,5\n2,5\n", 1); }, fails_with<RunError>("if its commas are decimal marks"));
  EXPECT_THAT([] { table("1\n", 3); }, fails_with<RunError>("an array of 3 axes"));
}

TEST(TextArray, KeepsEveryKindOfNumber) {
  EXPECT_THAT(table<Index>("9007199254740993 1.0e+01 TRUE").second, ElementsAre((Index{1} << 53) + 1, 10, 1));
  EXPECT_THAT(table<float>("0.1").second, ElementsAre(0.1F));
  EXPECT_THAT(table("-inf 1e-999 NaN").second, ElementsAre(-INFINITY, 0, testing::IsNan()));
  using Complex = std::complex<double>;
  EXPECT_THAT(table<Complex>(" (1.0e+00-2.0e-01j), 3i, 4").second, ElementsAre(Complex(1, -0.2), Complex(0, 3), 4.0));
  EXPECT_THAT([] { table<int>("1,2.5"); }, fails_with<RunError>("line 1, column 2 has \"2.5\", which int32 cannot"));
  EXPECT_THAT([] { table("1e999"); }, fails_with<RunError>("float64 cannot hold"));
}

TEST(TextArray, NamesWhatItCannotBeSureOf) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"1,2\n3\n", "line 2 ends at column 1, but line 1 ends at column 2"},
           {"1,,3\n", "line 1, column 2 is empty"},
           {"1,2\n,\n3,4\n", "line 2, column 1 is empty"},
           {"1\n#N/A\n3\n", "line 2, column 1 has \"#N/A\""},
           {"NA\n2\n", "line 1, column 1 has \"NA\""},
           {"1.5kg\n2\n", "has \"1.5kg\", which is not a number"},
           {"x,1\n2,3\n", "if the line is a heading"},
           {",a,b\n0,1.5,2.5\n", "labels of rows"},
           {"1,234;5\n", "before decimals or between thousands"},
           {"1.234;5\n", "before decimals or between thousands"},
           {"0,5;0.5\n", "has \"0.5\""},
           {"a,b\n", "no line of numbers"},
       }) {
    const auto read = [&text = text] { table(text); };
    EXPECT_THAT(read, fails_with<RunError>(words)) << text;
  }
}

}  // namespace
}  // namespace cnc
