#include "io/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "model/errors.hpp"
#include "model/signature.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

using cncc::test::fails_with;
using testing::ElementsAre;

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string npy_file(const std::string& descr, const std::string& shape, const std::string& data, bool fortran = false,
                     char version = 1) {
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr, fortran ? "True" : "False", shape);
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

template <class T>
std::vector<T> values_of(const HostArray& array) {
  std::vector<T> values(element_count(array.shape()));
  std::memcpy(static_cast<void*>(values.data()), array.data(), values.size() * sizeof(T));
  return values;
}

template <class T>
std::vector<T> loaded(const std::string& contents, std::size_t axes = 1, const std::string& name = "a.npy") {
  const cncc::test::TestFolder folder;
  const InputFile file(folder.write(name, contents), element_type<T>(), axes, true);
  const HostArray array(element_type<T>(), file.shape(), {{0, element_count(file.shape())}});
  file.load(array);
  return values_of<T>(array);
}

TEST(Input, ReadsAllThreeFormatVersions) {
  for (const char version : {1, 2, 3}) {
    EXPECT_THAT(loaded<double>(npy_file("'<f8'", "(2,)", bytes_of({1.5, -2.0}), false, version)), ElementsAre(1.5, -2));
  }
}

TEST(Input, ReadsAScalar) { EXPECT_THAT(loaded<int>(npy_file("'<i4'", "()", bytes_of({7})), 0), ElementsAre(7)); }

TEST(Input, SwapsBytes) {
  EXPECT_THAT(loaded<int>(npy_file("'>i2'", "(2,)", "\x01\x02\xff\xfe")), ElementsAre(258, -2));
  std::string pair = bytes_of({2.0F, 1.0F});
  std::ranges::reverse(pair);
  EXPECT_THAT(loaded<std::complex<float>>(npy_file("'>c8'", "(1,)", pair)), ElementsAre(std::complex(1.0F, 2.0F)));
}

TEST(Input, TransposesFortranOrder) {
  EXPECT_THAT(loaded<int>(npy_file("'<i4'", "(2, 3)", bytes_of({1, 4, 2, 5, 3, 6}), true), 2),
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(loaded<int>(npy_file("'<i4'", "(2, 2, 2)", bytes_of({0, 4, 2, 6, 1, 5, 3, 7}), true), 3),
              ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(Input, ConvertsValuesThatFit) {
  EXPECT_THAT(loaded<std::uint8_t>(npy_file("'<f8'", "(2,)", bytes_of({0.0, 255.0}))), ElementsAre(0, 255));
  EXPECT_THAT(loaded<float>(npy_file("'<f8'", "(1,)", bytes_of({0.1}))), ElementsAre(0.1F));
  EXPECT_THAT(loaded<double>(npy_file("'<f2'", "(2,)", bytes_of<std::uint16_t>({0xc100, 1}))),
              ElementsAre(-2.5, 0x1p-24));
  EXPECT_THAT(loaded<double>(npy_file("'<c16'", "(1,)", bytes_of({3.0, 0.0}))), ElementsAre(3));
  EXPECT_THAT(loaded<int>(npy_file("'|b1'", "(2,)", bytes_of({true, false}))), ElementsAre(1, 0));
}

TEST(Input, NamesTheValueThatDoesNotFit) {
  EXPECT_THAT([] { loaded<int>(npy_file("'<f8'", "(1, 2)", bytes_of({1.0, 2.5})), 2); },
              fails_with<RunError>("2.5 at [0, 1]"));
  EXPECT_THAT([] { loaded<std::uint8_t>(npy_file("'<i4'", "(1,)", bytes_of({-1}))); },
              fails_with<RunError>("uint8 cannot hold"));
  EXPECT_THAT([] { loaded<double>(npy_file("'<i8'", "(1,)", bytes_of({(Index{1} << 53) + 1}))); },
              fails_with<RunError>("9007199254740993"));
  EXPECT_THAT([] { loaded<float>(npy_file("'<f8'", "(1,)", bytes_of({1e300}))); }, fails_with<RunError>("1e+300"));
  EXPECT_THAT([] { loaded<double>(npy_file("'<c16'", "(1,)", bytes_of({1.0, 2.0}))); }, fails_with<RunError>("1+2j"));
}

TEST(Input, ReadsAnOpaqueOrMatchingRecord) {
  using Triple = std::array<int, 3>;
  for (const char* descr :
       {"'|V12'", "[('id', '<i4'), ('at', '<i4', (2,))]", "[('a', [('b', '<u4')]), ('c', '|V8')]"}) {
    EXPECT_THAT(loaded<Triple>(npy_file(descr, "(1,)", bytes_of({1, 2, 3}))), ElementsAre(Triple{1, 2, 3}));
  }
  EXPECT_THAT([] { loaded<Triple>(npy_file("'|V8'", "(1,)", "12345678")); }, fails_with<RunError>("8-byte record"));
}

struct Body {
  std::array<char, 2> name;
  int count;
  std::complex<float> at;

  bool operator==(const Body&) const = default;
};

TEST(Input, ConvertsTheByteOrderAndPaddingOfARecord) {
  const Body body{{'a', 'b'}, 258, {2, -2}};
  const std::string count("\0\0\1\2", 4);
  const std::string at("\x40\0\0\0\xc0\0\0\0", 8);
  EXPECT_THAT(
      loaded<Body>(npy_file("[('n', '|S2'), ('', '|V2'), ('c', '>i4'), ('z', '>c8')]", "(1,)", "ab.." + count + at)),
      ElementsAre(body));
  const std::string packed = "ab" + count + at;
  EXPECT_THAT(loaded<Body>(npy_file("[('n', '|S2'), ('c', '>i4'), ('z', '>f4', (2,))]", "(2,)", packed + packed)),
              ElementsAre(body, body));
}

TEST(Input, RefusesARecordOfOtherFields) {
  using Four = std::array<int, 4>;
  for (const char* descr : {"'<U4'", "'|S16'", "[('a', '<i4', (3,)), ('b', '<f4')]", "[('a', '<i8', (2,))]",
                            "[('a', '<i4', (3,)), ('', '|V4')]"}) {
    EXPECT_THAT([&] { loaded<Four>(npy_file(descr, "(1,)", bytes_of({1, 2, 3, 4}))); },
                fails_with<RunError>("struct holds (int32, int32, int32, int32)"))
        << descr;
  }
  EXPECT_THAT([] { loaded<Four>(npy_file("[('a', '<u4', (4,))]", "(1,)", bytes_of({1, -1, 3, 4}))); },
              fails_with<RunError>("4294967295 in field 2"));
}

TEST(Input, OnlySwapsTheFieldsOfAClassThatHidesThem) {
  using Hidden = std::chrono::duration<int>;
  EXPECT_EQ(loaded<Hidden>(npy_file("[('a', '>i4')]", "(1,)", std::string("\0\0\1\2", 4)))[0].count(), 258);
  EXPECT_THAT([] { loaded<Hidden>(npy_file("'<U1'", "(1,)", "abcd")); }, fails_with<RunError>("do not convert"));
}

TEST(Input, ReadsAFileThatReportsNoSize) {
  const InputFile file("/proc/sys/kernel/ostype", element_type<char>(), 1, true);
  EXPECT_THAT(file.shape(), ElementsAre(std::strlen("Linux\n")));
  EXPECT_THAT([] { InputFile("/proc/sys/kernel/ostype", element_type<char>(), 1, false); },
              fails_with<RunError>("several ranks cannot read it"));
}

TEST(Input, ReadsOtherFilesAsBytes) {
  EXPECT_THAT(loaded<char>("AC\n", 1, "a.txt"), ElementsAre('A', 'C', '\n'));
  EXPECT_THAT(loaded<char>("", 1, "a.txt"), ElementsAre());
  EXPECT_THAT([] { loaded<double>("1,2\n", 1, "a.dat"); }, fails_with<RunError>("not a .npy file"));
}

TEST(Input, RefusesEveryTruncation) {
  const std::string whole = npy_file("'<f8'", "(2,)", bytes_of({1.0, 2.0}));
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT([&] { loaded<double>(whole.substr(0, length)); }, fails_with<RunError>("a.npy")) << length;
  }
}

TEST(Input, RefusesHeadersThatItCannotHonour) {
  EXPECT_THAT([] { loaded<double>(npy_file("'|O'", "(1,)", "pickle")); }, fails_with<RunError>("Python objects"));
  EXPECT_THAT([] { loaded<double>(npy_file("'<f8'", "(-1,)", "")); }, fails_with<RunError>("malformed"));
  EXPECT_THAT([] { loaded<double>(npy_file("'<f8'", "(4611686018427387904,)", "")); },
              fails_with<RunError>("overflows"));
  EXPECT_THAT([] { loaded<double>(npy_file("'<f8'", "(0,)", ""), 2); }, fails_with<RunError>("needs 2 axes"));
}

TEST(Input, LoadsOnlyThisRanksPart) {
  const cncc::test::TestFolder folder;
  const InputFile file(folder.write("a.txt", std::string(20000, 'x')), element_type<char>(), 1, false);
  const HostArray array(element_type<char>(), file.shape(), {{10, 5}, {19000, 2}});
  file.load(array);
  const std::vector<char> values = values_of<char>(array);
  EXPECT_EQ(std::ranges::count(values, 'x'), 7);
  EXPECT_EQ(values[14], 'x');
  EXPECT_EQ(values[19000], 'x');
}

template <class T>
std::vector<T> random_values(ElementRun part, std::uint64_t seed) {
  const HostArray array(element_type<T>(), {1000}, {part});
  fill_random(array, seed);
  const std::vector<T> values = values_of<T>(array);
  return {values.begin() + part.first, values.begin() + part.first + part.count};
}

TEST(RandomInput, DependsOnlyOnSeedAndPosition) {
  const std::vector<double> whole = random_values<double>({0, 1000}, 5);
  EXPECT_THAT(random_values<double>({700, 2}, 5), ElementsAre(whole[700], whole[701]));
  EXPECT_NE(random_values<double>({0, 1000}, 6), whole);
}

TEST(RandomInput, CoversItsRange) {
  const auto [least, most] = std::ranges::minmax(random_values<float>({0, 1000}, 1));
  EXPECT_TRUE(0 <= least && least < 0.01 && 0.99 < most && most < 1) << least << " " << most;
  const std::vector<short> integers = random_values<short>({0, 1000}, 1);
  EXPECT_THAT(std::set(integers.begin(), integers.end()), ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace cnc
