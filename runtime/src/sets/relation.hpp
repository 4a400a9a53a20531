// A convex set of cells, each with the point that writes it, the point that reads it, both or neither.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/plan.hpp"
#include "sets/constraints.hpp"
#include "sets/strided_box.hpp"

namespace cnc {

// A part that a relation does not have is a box of rank 0.
struct Ends {
  Box cells;
  Box writer;
  Box reader;
};

class Relation {
 public:
  enum class Role { cells, write, read };  // What follows the cell in a polytope's variables.
  struct Part {
    const Polytope* polytope = nullptr;
    Role role = Role::cells;
  };

  // Where all the parts hold, within `bounds`. Throws std::overflow_error.
  Relation(std::initializer_list<Part> parts, const Ends& bounds, std::span<const Index> sizes);

  // False only if it is empty.
  [[nodiscard]] bool possible() const { return possible_; }
  [[nodiscard]] const Ends& bounds() const { return bounds_; }

  // Those that the bounds do not imply, over the cell, the writer, the reader and any existential variables.
  [[nodiscard]] const std::vector<Constraint>& constraints() const { return constraints_; }

  // Shrinks the boxes, losing no triple of the relation. Returns false only if they hold none.
  bool narrow(Box& cells, Box& writer, Box& reader) const;
  bool narrow(Box& cells) const;

  // The triples within the boxes. Nothing only if there are none.
  [[nodiscard]] std::optional<Relation> within(const Ends& ends) const;

  // Its cells, for a plan with so many sizes. All other variables are existential.
  [[nodiscard]] Polytope cell_polytope(std::size_t sizes) const;

  // Visits disjoint boxes that hold exactly the cells that have a triple within the boxes.
  void scan_strided(const Box& cells, const Box& writer, const Box& reader, const StridedVisitor& visit) const;
  void scan_strided(const Box& cells, const StridedVisitor& visit) const {
    scan_strided(cells, bounds_.writer, bounds_.reader, visit);
  }

  // The same cells as dense boxes, of which a set with gaps has many.
  void scan(const Box& cells, const Box& writer, const Box& reader, const BoxVisitor& visit) const;
  void scan(const Box& cells, const BoxVisitor& visit) const { scan(cells, bounds_.writer, bounds_.reader, visit); }

 private:
  void add(const Part& part, std::span<const Index> sizes);
  void solve_for_points();
  bool load(const Box& cells, const Box& writer, const Box& reader, Intervals& intervals) const;

  Ends bounds_;
  int variables_;
  bool possible_ = true;
  std::vector<Constraint> constraints_;
  std::vector<Interval> initial_;

  // The same constraints, without the variables that an equality gives.
  struct Solved {
    int variable = 0;
    Constraint value;
  };
  std::vector<Solved> solved_;
  std::vector<Constraint> unsolved_;
};

// The pieces of a region that are not empty at these sizes.
std::vector<Relation> relations_of(const Region& region, int rank, std::span<const Index> sizes);

// Adds the inequalities that keep one variable within the interval.
void bound_variable(Polytope& polytope, int variable, Interval interval, std::size_t sizes);

// The value of an affine form's sizes and constant. Throws std::overflow_error.
Index constant_part(const AffineRow& row, std::span<const Index> sizes);

}  // namespace cnc
