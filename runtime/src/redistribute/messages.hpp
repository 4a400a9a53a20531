// One rank's messages in one phase, and how any stretch of a message is copied.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "redistribute/layout.hpp"
#include "redistribute/sections.hpp"

namespace cnc::redistribution {

// The product of the axes' common cells, first axis fastest. Both ends list them in the same order.
struct Message {
  int peer = 0;
  Index round = 0;
  Index cells = 0;
  std::vector<std::shared_ptr<const CommonCells>> axes;
};

// Each list is in the order of the rounds, and has no empty message.
struct Messages {
  std::vector<Message> sent;
  std::vector<Message> received;
  std::optional<Message> kept;  // From this rank to itself.
};

Messages messages_of(const Job& job, int rank);

// Positions [begin, end) of a message.
struct Stretch {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
};

// One rank's two arrays.
class LocalArrays {
 public:
  LocalArrays(const Job& job, int rank, const std::byte* source, std::byte* target);

  [[nodiscard]] Index element_size() const { return source_strides_.front(); }

  void pack(const Message& message, Stretch stretch, std::byte* buffer) const;
  void unpack(const Message& message, Stretch stretch, const std::byte* buffer) const;
  void keep(const Message& message, Stretch stretch) const;

 private:
  template <class Copy>
  void for_each_row_section(const Message& message, Stretch stretch, Copy copy) const;

  const std::byte* source_;
  std::byte* target_;
  std::vector<Index> source_strides_;
  std::vector<Index> target_strides_;
};

}  // namespace cnc::redistribution
