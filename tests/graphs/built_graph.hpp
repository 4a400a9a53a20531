// Builds a graph once, runs it in several ways, and compares every output with what is expected.
#pragma once

#include <string>
#include <vector>

#include "graphs/array.hpp"
#include "io/npy.hpp"
#include "support/test_folder.hpp"

namespace cnc::graphs {

// An input or an expected output, of any element type.
struct NamedArray {
  template <class T>
  NamedArray(std::string array_name, const Array<T>& array)
      : name(std::move(array_name)),
        header(npy_header(element_type<T>(), array.shape)),
        data(reinterpret_cast<const char*>(array.cells.data()), array.cells.size() * sizeof(T)),
        decode([](const std::string& bytes) {
          using Number = std::conditional_t<std::is_class_v<T>, double, T>;  // A complex number is two.
          std::vector<Number> cells(bytes.size() / sizeof(Number));
          std::copy_n(bytes.data(), cells.size() * sizeof(Number), reinterpret_cast<char*>(cells.data()));
          return std::vector<long double>(cells.begin(), cells.end());
        }) {}

  std::string name;
  std::string header;
  std::string data;
  std::vector<long double> (*decode)(const std::string&);
};

struct Trial {
  std::vector<std::string> arguments;
  std::vector<NamedArray> inputs;
  std::vector<NamedArray> outputs;
  double tolerance = 0;  // Relative to an output's largest value, if that is above 1.
};

constexpr double rounding = 1e-12;

class BuiltGraph {
 public:
  // The path is relative to the source tree. Throws if the graph does not build.
  explicit BuiltGraph(const std::string& path);

  // Starting ranks is slow, so only the first trial of a graph runs on several.
  void expect(const Trial& trial);

  // What the program says when it ends with status 1.
  std::string failure(const Trial& trial);

  // The first number of this name in --stats, on one thread.
  Index statistic(const std::string& name, const Trial& trial, const std::vector<std::string>& options = {});

 private:
  [[nodiscard]] std::vector<std::string> command(const Trial& trial) const;
  void expect_output(const NamedArray& expected, double tolerance) const;

  cncc::test::TestFolder folder_;
  bool tried_ranks_ = false;
};

std::string argument(const char* name, Index value);

}  // namespace cnc::graphs
