// What a generated file hands to the runtime.
#pragma once

#include <span>

#include "cnc/types.hpp"

namespace cnc {

struct Reducer;
struct StageCode;

// One run's parameters and arrays, each list in the order of the program's signature.
// Arrays are dense and row-major.
struct Arguments {
  const Index* sizes = nullptr;
  const void* const* values = nullptr;  // The typed parameters.
  const void* const* inputs = nullptr;
  void* const* outputs = nullptr;
  void* host = nullptr;  // What the runs of nested graphs share with this one.
};

// Stores the `else` value of an output.
using OutputFallback = void (*)(const Arguments&, void* cell);

struct Program {
  const char* signature = nullptr;  // A cnc::Signature, as JSON.
  std::span<const ElementType> item_types;
  std::span<const ElementType> value_types;

  const char* plan = nullptr;  // A cnc::Plan, as JSON.
  const StageCode* stages = nullptr;
  const Reducer* reducers = nullptr;
  std::span<const OutputFallback> output_fallbacks;

  // The plain plan, where the plan above is the tiled one and the graph has both.
  const char* second_plan = nullptr;
  const StageCode* second_stages = nullptr;
  std::span<const OutputFallback> rim_values;  // For each of the plain plan's rims.

  // Set in place of the plans and their tables by the untiled program that `cncc verify` compares with.
  void (*run_untiled)(const Arguments&) = nullptr;

  // Computes the sizes and values of each `let`, after those of the signature, and throws if a `require` is not met.
  void (*derive)(Index* sizes, void* const* values) = nullptr;

  // Set in place of the plans by a graph with a `stop`: the program that runs it from one test to a later one.
  const Program* segment = nullptr;
};

// The whole of a generated program's `main`.
int run_main(const Program& program, int argc, char** argv);

}  // namespace cnc
