// Calling a graph from C++. `cncc compile` writes a typed function over these for each graph.
#pragma once

#include <mpi.h>

#include <array>
#include <complex>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cnc/program.hpp"
#include "cnc/redistribute.hpp"

namespace cnc {

// An array of the caller's, whatever its type.
struct ArrayDescription {
  const void* data = nullptr;
  ElementType type;
  std::vector<Index> shape;
  std::optional<BlockCyclic> layout;
};

// Refers to the caller's memory. T is `void` or `const void` where the element type is declared in the graph; its
// size is then checked by the call.
template <class T, std::size_t Axes>
class Array {
 public:
  // What the other ranks pass for an array that is whole on rank 0.
  Array() = default;

  // Dense, row-major and whole, on rank 0.
  template <class Element>
    requires std::is_convertible_v<Element*, T*>
  Array(Element* data, const std::array<Index, Axes>& shape = {})
      : description_{data, element_type<std::remove_const_t<Element>>(), {shape.begin(), shape.end()}, {}} {}

  // This rank's cells of a distributed array, whose whole shape is `shape`.
  template <class Element>
    requires std::is_convertible_v<Element*, T*>
  Array(Element* local, const std::array<Index, Axes>& shape, BlockCyclic layout) : Array(local, shape) {
    description_.layout = std::move(layout);
  }

  [[nodiscard]] const ArrayDescription& description() const { return description_; }

 private:
  ArrayDescription description_;
};

struct Options {
  // The ranks that make the call together. With none, this process runs the graph alone and needs no MPI.
  MPI_Comm communicator = MPI_COMM_NULL;

  // A program's run options, other than --in and --out: {"--tile", "32x64", "--threads", "2"}.
  std::vector<std::string> arguments{};
};

// The same on every rank. The names mean what they do in --stats.
struct Report {
  double seconds = 0;
  Index steps = 0;
  Index super_steps = 0;
  std::map<std::string, Index> sizes;
  bool stopped = false;
  std::vector<std::string> warnings;

  // For each output, the shape of the corner that was filled. It is the whole array, unless a `stop` chose the shape.
  std::map<std::string, std::vector<Index>> filled;
};

// Each list is in the order of the graph's declarations.
struct CallArguments {
  using Value = std::optional<std::complex<long double>>;

  std::vector<std::optional<Index>> sizes;
  std::vector<Value> values;
  std::vector<ArrayDescription> inputs;
  std::vector<ArrayDescription> outputs;
};

// Collective, with the same parameters and options on every rank. An output may share memory with an input.
// On a failure every rank throws a std::runtime_error with the same text, and the outputs are unspecified.
Report call(const Program& program, const CallArguments& arguments, const Options& options);

namespace gpu {
struct Code;
}

// The same for a graph that was compiled with `--gpu`.
Report call(const Program& program, const gpu::Code* gpu, const CallArguments& arguments, const Options& options);

}  // namespace cnc
