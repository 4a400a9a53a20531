// ScaLAPACK's view of a two-axis layout. The library has no C header.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "redistribute/layout.hpp"

extern "C" {
int Csys2blacs_handle(MPI_Comm communicator);
void Cblacs_gridmap(int* context, int* ranks, int leading, int rows, int columns);
void Cblacs_gridexit(int context);
void Cpdgemr2d(int rows, int columns, const double* a, int a_row, int a_column, const int* a_descriptor, double* b,
               int b_row, int b_column, const int* b_descriptor, int context);
}

namespace cnc::redistribution {

class ScalapackLayout {
 public:
  ScalapackLayout(const std::vector<Index>& shape, const BlockCyclic& layout, int rank)
      : context_(Csys2blacs_handle(MPI_COMM_WORLD)) {
    const CyclicAxis& rows = layout.axes[0];
    const CyclicAxis& columns = layout.axes[1];
    std::vector<int> members;
    for (int column = 0; column < columns.ranks; ++column) {
      for (int row = 0; row < rows.ranks; ++row) members.push_back(rank_at(layout, {row, column}));
    }
    Cblacs_gridmap(&context_, members.data(), rows.ranks, rows.ranks, columns.ranks);

    const Index leading = layout.leading.empty() ? layout.local_shape(shape, rank)[0] : layout.leading[0];
    const std::array<Index, 9> fields{1,          context_,      shape[0],
                                      shape[1],   rows.block,    columns.block,
                                      rows.first, columns.first, std::max<Index>(leading, 1)};
    std::ranges::transform(fields, descriptor_.begin(), [](Index field) { return static_cast<int>(field); });
  }

  ~ScalapackLayout() {
    if (context_ >= 0) Cblacs_gridexit(context_);
  }

  ScalapackLayout(const ScalapackLayout&) = delete;
  ScalapackLayout& operator=(const ScalapackLayout&) = delete;

  [[nodiscard]] int context() const { return context_; }
  [[nodiscard]] const int* descriptor() const { return descriptor_.data(); }

 private:
  int context_;  // Negative on a rank outside the grid.
  std::array<int, 9> descriptor_{};
};

// pdgemr2d, with its grids made beforehand.
class ScalapackRedistribution {
 public:
  ScalapackRedistribution(const Job& job, int rank, int ranks)
      : shape_(job.shape),
        all_(shape_, {{{1, 1}, {1, ranks}}}, rank),
        from_(shape_, job.from, rank),
        to_(shape_, job.to, rank) {}

  void operator()(const double* source, double* target) const {
    Cpdgemr2d(static_cast<int>(shape_[0]), static_cast<int>(shape_[1]), source, 1, 1, from_.descriptor(), target, 1, 1,
              to_.descriptor(), all_.context());
  }

 private:
  std::vector<Index> shape_;
  ScalapackLayout all_;
  ScalapackLayout from_;
  ScalapackLayout to_;
};

}  // namespace cnc::redistribution
