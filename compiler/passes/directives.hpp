// What `tile` and `place` lines ask of the schedule.
#pragma once

#include <optional>
#include <vector>

#include "passes/schedule.hpp"

namespace cncc::passes {

class Directives {
 public:
  Directives(const poly::Model& model, const Dataflow& flow) : model_(model), flow_(flow) {}

  // The steps of the group that have a line of either kind.
  [[nodiscard]] std::vector<int> directed_steps(const Group& group) const;

  // A statement of the group whose step has `along`.
  [[nodiscard]] std::optional<int> fixed_statement(const Group& group) const;

  // The axes of that statement's line that it does not have yet.
  struct Pending {
    std::vector<isl::pw_aff> axes;
    int sequential = 0;  // This many at the front.
  };
  [[nodiscard]] Pending pending(const Statement& statement) const;

  // `form`, or -1 - form, for the statement, with the rest of the group placed so that no link runs backwards.
  struct Extended {
    Axis axis;
    bool reversed = false;
  };
  [[nodiscard]] std::optional<Extended> extend(const Group& group, int statement, const isl::pw_aff& form) const;

  [[nodiscard]] ScheduleError illegal(const Group& group, int statement, const isl::pw_aff& form) const;
  [[nodiscard]] ScheduleError inseparable(const std::vector<int>& steps) const;

  // Gives a finished stage its default sizes and its placement. Throws ScheduleError if the counts are wrong.
  void apply(Stage& stage) const;

 private:
  [[nodiscard]] const ir::TileDirective* tile_line(int action) const;
  [[nodiscard]] const ir::PlaceDirective* place_line(int action) const;
  [[nodiscard]] std::optional<Axis> beside(const Group& group, int statement, const isl::pw_aff& form) const;

  const poly::Model& model_;
  const Dataflow& flow_;
};

}  // namespace cncc::passes
