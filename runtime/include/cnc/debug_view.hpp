// The view that a body gets under --debug. A debugger can call it and show its cells, which it cannot do with a
// cnc::Range, whose functions are all inlined.
#pragma once

#include <array>
#include <type_traits>

#include "cnc/each_index.hpp"

namespace cnc {

template <class Result, class Positions>
class CallableView;

// `Result` is an item for a read, and a reference to one for a write.
template <class Result, std::size_t... Position>
class CallableView<Result, std::index_sequence<Position...>> {
 public:
  static constexpr std::size_t rank = sizeof...(Position);

  template <class Own>
  CallableView(const char* name, const Own& own, const Span (&spans)[rank])
      : ranges{spans[Position]...},
        name_(name),
        own_(&own),
        at_([](const void* view, detail::Repeated<Position, Index>... indices) -> Result {
          return (*static_cast<const Own*>(view))(indices...);
        }) {}

  // gdb cannot call an object, so `x(i)` is `x.at(i)` there.
  [[gnu::used]] Result at(detail::Repeated<Position, Index>... indices) const { return at_(own_, indices...); }

  Result operator()(auto... indices) const {
    return Range(Strict{name_}, ranges, AnyEnds{}, [&](auto... whole) -> Result { return at(whole...); })(indices...);
  }

  Span ranges[rank];

 private:
  const char* name_;
  const void* own_;
  Result (*at_)(const void* view, detail::Repeated<Position, Index>... indices);
};

template <class Result, std::size_t Rank>
using DebugView = CallableView<Result, std::make_index_sequence<Rank>>;

// A read of a few cells, which also holds a copy of them in row-major order.
template <class T, std::size_t Rank, std::size_t Count>
class SmallDebugView : public DebugView<T, Rank> {
 public:
  SmallDebugView(const char* name, const auto& own, const Span (&spans)[Rank]) : DebugView<T, Rank>(name, own, spans) {
    T* next = cells;
    for_each_index(spans, [&](auto... indices) { *next++ = own(indices...); });
  }

  T cells[Count];
};

}  // namespace cnc
