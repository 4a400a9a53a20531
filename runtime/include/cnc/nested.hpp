// How a step runs a used graph that stops by itself. Only generated code calls this.
#pragma once

#include <initializer_list>
#include <new>

#include "cnc/program.hpp"

namespace cnc {

// first..last
struct PortRange {
  Index first = 0;
  Index last = -1;
};

// Give the inputs in order, run, and take the outputs in order. A port is a view with these ranges, or a lone value.
class NestedRun {
 public:
  // `host` is that of the outer run's Arguments.
  NestedRun(const Program& program, void* host, std::initializer_list<Index> sizes,
            std::initializer_list<const void*> values);
  ~NestedRun();
  NestedRun(const NestedRun&) = delete;
  NestedRun& operator=(const NestedRun&) = delete;

  template <class T>
  void give(const auto& port, auto... ranges) {
    T* cell = static_cast<T*>(next_input());
    for_each_element([&](auto... indices) { *new (cell++) T{} = element(port, indices...); }, ranges...);
  }

  void run();

  template <class T>
  void take(auto& port, auto... ranges) {
    const T* cell = static_cast<const T*>(next_output());
    for_each_element([&](auto... indices) { element(port, indices...) = *cell++; }, ranges...);
  }

 private:
  struct State;

  static decltype(auto) element(auto& port, auto... indices) {
    if constexpr (sizeof...(indices) == 0) {
      return port;
    } else {
      return port(indices...);
    }
  }

  static void for_each_element(const auto& visit) { visit(); }

  static void for_each_element(const auto& visit, PortRange range, auto... inner) {
    for (Index index = range.first; index <= range.last; ++index)
      for_each_element([&](auto... others) { visit(index, others...); }, inner...);
  }

  void* next_input();
  const void* next_output();

  State* state_;  // Not a unique_ptr: <memory> would slow the build.
};

}  // namespace cnc
