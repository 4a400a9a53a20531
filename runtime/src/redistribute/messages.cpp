#include "redistribute/messages.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "redistribute/rounds.hpp"

namespace cnc::redistribution {
namespace {

enum class Direction { out, in };

// A peer and its message, as far as the first few axes decide them.
struct Partner {
  std::vector<int> position;
  Message message;
};

std::vector<Message> messages_going(Direction direction, const Job& job, int rank) {
  const bool out = direction == Direction::out;
  const auto own = (out ? job.from : job.to).position(rank);
  if (!own) return {};
  const BlockCyclic& other = out ? job.to : job.from;

  std::vector<Partner> partners{{.message = {.cells = 1}}};
  for (std::size_t axis = 0; axis < own->size(); ++axis) {
    std::vector<Partner> longer;
    for (int coordinate = 0; coordinate < other.axes[axis].ranks; ++coordinate) {
      const auto [sender, receiver] = out ? std::pair{(*own)[axis], coordinate} : std::pair{coordinate, (*own)[axis]};
      const auto common = std::make_shared<const CommonCells>(job.shape[axis], job.from.axes[axis], sender,
                                                              job.to.axes[axis], receiver);
      if (common->size() == 0) continue;
      for (Partner partner : partners) {
        partner.position.push_back(coordinate);
        partner.message.axes.push_back(common);
        partner.message.cells *= common->size();
        longer.push_back(std::move(partner));
      }
    }
    partners = std::move(longer);
  }

  const Rounds rounds(job);
  std::vector<Message> messages;
  for (auto& [position, message] : partners) {
    message.peer = rank_at(other, position);
    message.round = out ? rounds.of(*own, position) : rounds.of(position, *own);
    messages.push_back(std::move(message));
  }
  std::ranges::sort(messages, {}, &Message::round);
  return messages;
}

// Lengths and strides are in bytes.
void copy_runs(std::byte* to, Index to_stride, const std::byte* from, Index from_stride, Index length, Index count) {
  const auto each = [&](auto bytes) {
    for (Index run = 0; run < count; ++run) std::memcpy(to + run * to_stride, from + run * from_stride, bytes);
  };
  if (to_stride == length && from_stride == length) {
    std::memcpy(to, from, length * count);
  } else if (length == 4) {  // A constant length makes memcpy one move.
    each(std::integral_constant<std::size_t, 4>{});
  } else if (length == 8) {
    each(std::integral_constant<std::size_t, 8>{});
  } else if (length == 16) {
    each(std::integral_constant<std::size_t, 16>{});
  } else {
    each(length);
  }
}

}  // namespace

Messages messages_of(const Job& job, int rank) {
  Messages messages{messages_going(Direction::out, job, rank), messages_going(Direction::in, job, rank)};
  const auto own = std::ranges::find(messages.sent, rank, &Message::peer);
  if (own != messages.sent.end()) {
    messages.kept = *own;
    messages.sent.erase(own);
    messages.received.erase(std::ranges::find(messages.received, rank, &Message::peer));
  }
  return messages;
}

LocalArrays::LocalArrays(const Job& job, int rank, const std::byte* source, std::byte* target)
    : source_(source),
      target_(target),
      source_strides_(local_strides(job, job.from, rank)),
      target_strides_(local_strides(job, job.to, rank)) {}

// Calls `copy` with sections of the first axis, measured in bytes from the start of each array and of the stretch.
template <class Copy>
void LocalArrays::for_each_row_section(const Message& message, Stretch stretch, Copy copy) const {
  const Index size = element_size();
  const Index row_cells = message.axes.front()->size();
  for (Index row = stretch.begin / row_cells; row * row_cells < stretch.end; ++row) {
    Index source_row = 0;
    Index target_row = 0;
    Index remaining = row;
    for (std::size_t axis = 1; axis < message.axes.size(); ++axis) {
      const CommonCells& common = *message.axes[axis];
      const Index position = remaining % common.size();
      remaining /= common.size();
      common.for_each_section(position, position + 1, [&](const Section& cell) {
        source_row += cell.source.offset * source_strides_[axis];
        target_row += cell.target.offset * target_strides_[axis];
      });
    }
    const Index begin = stretch.begin - row * row_cells;
    message.axes.front()->for_each_section(
        std::max<Index>(begin, 0), std::min(begin + stretch.size(), row_cells), [&](const Section& section) {
          copy(Section{.source = {source_row + section.source.offset * size, section.source.stride * size},
                       .target = {target_row + section.target.offset * size, section.target.stride * size},
                       .length = section.length * size,
                       .count = section.count,
                       .position = (section.position - begin) * size});
        });
  }
}

void LocalArrays::pack(const Message& message, Stretch stretch, std::byte* buffer) const {
  for_each_row_section(message, stretch, [&](const Section& s) {
    copy_runs(buffer + s.position, s.length, source_ + s.source.offset, s.source.stride, s.length, s.count);
  });
}

void LocalArrays::unpack(const Message& message, Stretch stretch, const std::byte* buffer) const {
  for_each_row_section(message, stretch, [&](const Section& s) {
    copy_runs(target_ + s.target.offset, s.target.stride, buffer + s.position, s.length, s.length, s.count);
  });
}

void LocalArrays::keep(const Message& message, Stretch stretch) const {
  for_each_row_section(message, stretch, [&](const Section& s) {
    copy_runs(target_ + s.target.offset, s.target.stride, source_ + s.source.offset, s.source.stride, s.length,
              s.count);
  });
}

}  // namespace cnc::redistribution
