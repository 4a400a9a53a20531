#include "cnc/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "call/controlled_call.hpp"
#include "call/growing_outputs.hpp"
#include "call/known_program.hpp"
#include "call/transfer.hpp"
#include "cli/core_share.hpp"
#include "cli/options.hpp"
#include "cli/parameter_values.hpp"
#include "cli/report_files.hpp"
#include "cli/sizes.hpp"
#include "gpu/grant.hpp"
#include "gpu/offload.hpp"
#include "io/array.hpp"
#include "io/npy.hpp"
#include "io/reports.hpp"
#include "model/errors.hpp"
#include "mpi/check.hpp"
#include "runs/graph_run.hpp"

namespace cnc {
namespace {

template <class T>
std::vector<T> from_rank_zero(std::vector<T> values, const Communicator* world) {
  if (world == nullptr) return values;
  const std::string bytes = world->broadcast({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  values.resize(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  return values;
}

bool share_memory(const CallerArray& a, const CallerArray& b) {
  return std::less()(a.memory().data(), std::to_address(b.memory().end())) &&
         std::less()(b.memory().data(), std::to_address(a.memory().end()));
}

class GraphCall {
 public:
  GraphCall(const Program& program, const gpu::Code* gpu, CallArguments arguments, const Communicator* world,
            const CallControl& control)
      : program_(program),
        gpu_(gpu),
        control_(control),
        known_(KnownProgram::of(program)),
        signature_(known_->signature()),
        arguments_(std::move(arguments)),
        world_(world),
        rank_(world == nullptr ? 0 : world->rank()),
        ranks_(world == nullptr ? 1 : world->size()),
        values_(program) {}

  Report run(const std::vector<std::string>& words) {
    agree_on_arguments(words);
    together(world_, [&] {
      options_ = parse_call_options(words);
      options_.device.code = gpu_;
      inputs_ = checked_arrays("input", signature_.inputs, arguments_.inputs);
      outputs_ = checked_arrays("output", signature_.outputs, arguments_.outputs);
      settle_parameters();
    });
    choose_threads();
    {
      const StagedFiles trial(report_paths(options_), world_);
    }
    const Statistics statistics = execute(words);

    StagedFiles files(report_paths(options_), world_);
    together(world_, [&] {
      if (rank_ == 0) write_reports(statistics, options_, files, 0);
    });
    files.commit();
    if (control_.statistics != nullptr) {
      const std::string text = statistics_json(statistics);
      *control_.statistics = world_ == nullptr ? text : world_->broadcast(text);
    }
    const RankStatistics total = from_rank_zero(std::vector{total_of(statistics)}, world_)[0];
    Report report{total.seconds,      total.steps,
                  total.super_steps,  {statistics.sizes.begin(), statistics.sizes.end()},
                  statistics.stopped, statistics.warnings};
    for (const Signature::Array& output : signature_.outputs) report.filled[output.name] = shape(output, sizes_);
    return report;
  }

 private:
  // Ranks that disagreed would wait for each other for ever. Whole arrays are described by rank 0 alone.
  void agree_on_arguments(const std::vector<std::string>& words) {
    if (world_ == nullptr) return;
    std::string text = fmt::format("{} {}", program_.signature, fmt::join(words, " "));
    for (const std::optional<Index>& size : arguments_.sizes) text += size ? fmt::format(" {}", *size) : " -";
    for (const CallArguments::Value& value : arguments_.values) {
      text += value ? fmt::format(" {},{}", value->real(), value->imag()) : " -";
    }
    for (auto* arrays : {&arguments_.inputs, &arguments_.outputs}) {
      for (ArrayDescription& array : *arrays) {
        const std::vector<Index> shape = from_rank_zero(array.shape, world_);
        const ElementType type = from_rank_zero(std::vector{array.type}, world_)[0];
        if (!array.layout) array = {array.data, type, shape, {}};
        text += fmt::format(" {} {} {}", shape_text(array.shape), type_name(array.type), array.layout.has_value());
        if (!array.layout) continue;
        for (const CyclicAxis& axis : array.layout->axes)
          text += fmt::format(" {},{},{}", axis.block, axis.ranks, axis.first);
        text += fmt::format(" {}", fmt::join(array.layout->members, ","));
      }
    }
    const bool same = world_->broadcast(text) == text;
    together(world_, [&] {
      if (!same) throw UsageError(fmt::format("ranks 0 and {} give different parameters, options or layouts", rank_));
    });
  }

  [[nodiscard]] std::vector<CallerArray> checked_arrays(std::string_view role,
                                                        const std::vector<Signature::Array>& declared,
                                                        const std::vector<ArrayDescription>& given) const {
    std::vector<CallerArray> arrays;
    for (std::size_t i = 0; i < declared.size(); ++i) {
      try {
        const ElementType type = program_.item_types[declared[i].item];
        if (given[i].type.size == 0) throw RunError("rank 0 gives no array");
        if (given[i].type != type) {
          throw RunError(fmt::format("its elements are of type {}, not {}", type_name(given[i].type), type_name(type)));
        }
        if (arrays.emplace_back(given[i], rank_, ranks_).is_unmade() && !control_.make_output)
          throw RunError("an extent is negative");
      } catch (const std::runtime_error& error) {
        throw RunError(fmt::format("{} {}: {}", role, declared[i].name, error.what()));
      }
    }
    return arrays;
  }

  void settle_parameters() {
    for (std::size_t i = 0; i < signature_.values.size(); ++i) {
      const CallArguments::Value& given = arguments_.values[i];
      values_.set(i, given ? typed_number(signature_.values[i], program_.value_types[i], *given)
                           : typed_value(signature_.values[i], program_.value_types[i], std::nullopt));
    }
    for (std::size_t i = 0; i < signature_.sizes.size(); ++i) {
      if (arguments_.sizes[i].value_or(0) < 0)
        throw UsageError(fmt::format("the size {} is negative", signature_.sizes[i].name));
    }
    std::vector<InputShape> shapes;
    for (const CallerArray& input : inputs_)
      shapes.push_back({static_cast<int>(shapes.size()), "the array", input.shape()});
    sizes_ = known_->sizes(arguments_.sizes, shapes, [&](std::vector<Index>& sizes) { values_.derive(sizes); });
    sizes_ = capped_sizes(signature_, outputs_, sizes_);
    check_output_shapes();
  }

  void check_output_shapes() const {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const std::vector<Index> right = shape(signature_.outputs[i], sizes_);
      if (outputs_[i].is_unmade() || outputs_[i].shape() == right ||
          has_room(signature_, signature_.outputs[i], outputs_[i].shape(), sizes_))
        continue;
      throw RunError(fmt::format("output {}: the array has shape {}, but must have {} when {}",
                                 signature_.outputs[i].name, shape_text(outputs_[i].shape()), shape_text(right),
                                 sizes_text(signature_, sizes_)));
    }
  }

  // Any worker may call MPI, one at a time.
  void choose_threads() {
    int level = MPI_THREAD_SERIALIZED;
    if (world_ != nullptr) check_mpi(MPI_Query_thread(&level));
    int& threads = options_.tuning.threads;
    together(world_, [&] {
      if (threads > 1 && level < MPI_THREAD_SERIALIZED) {
        throw UsageError("--threads needs MPI to be started by MPI_Init_thread, with at least MPI_THREAD_SERIALIZED");
      }
    });
    if (threads == 0) threads = level < MPI_THREAD_SERIALIZED ? 1 : core_share(world_);
    options_.tuning.machine = agreed_machine(options_.tuning, world_);
  }

  // This matters for an output too, since tiles may read back what they stored.
  [[nodiscard]] bool overwritten(const CallerArray& array) const {
    return std::ranges::any_of(
        outputs_, [&](const CallerArray& output) { return &output != &array && share_memory(array, output); });
  }

  // The caller's own memory where that will do, and otherwise room for this rank's part.
  std::byte* dense_array(const CallerArray& array, const std::vector<ElementRun>& part) {
    if (array.is_whole_here() && !overwritten(array)) return array.memory().data();
    return copies_.emplace_back(array.type(), array.shape(), part).data();
  }

  void make_output(std::size_t output, const std::vector<Index>& shape) {
    const void* const data = rank_ == 0 ? control_.make_output(output, shape) : nullptr;
    outputs_[output] = CallerArray({data, outputs_[output].type(), shape}, rank_, ranks_);
  }

  Statistics execute(const std::vector<std::string>& words) {
    const gpu::CallersDevice restored(options_.device);
    const std::unique_ptr<Offload> offload =
        gpu::open_offload(options_.device, options_.tuning, /*only_explains=*/false, world_);
    PreparedRun prepared;
    std::vector<void*> inputs;
    together(world_, [&] {
      prepared = known_->take({sizes_, words, *options_.tuning.machine, rank_, ranks_}, options_.tuning, world_,
                              offload.get());
      for (const CallerArray& input : inputs_) inputs.push_back(dense_array(input, prepared.needed[inputs.size()]));
    });
    for (std::size_t i = 0; i < inputs.size(); ++i)
      fetch_part(inputs_[i], prepared.needed[i], static_cast<std::byte*>(inputs[i]), world_);

    RunControl control;
    control.trace = options_.trace_path.has_value();
    control.interrupt = control_.interrupt;
    GraphRun* const run = prepared.run.get();
    std::vector<void*> outputs(outputs_.size());
    const Arguments arguments{nullptr, values_.pointers(), inputs.data(), outputs.data()};
    sizes_ = run->settle(arguments, control);

    std::vector<std::vector<ElementRun>>& stored = prepared.stored;
    std::map<std::size_t, HostArray> corners;  // The outputs that fill only a part of the caller's array.
    together(world_, [&] {
      if (signature_.stop) check_output_shapes();
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (stored.size() == i) stored.push_back(run->stored(static_cast<int>(i)));
        const std::vector<Index> filled = shape(signature_.outputs[i], sizes_);
        if (outputs_[i].is_unmade()) make_output(i, filled);
        outputs[i] = filled == outputs_[i].shape()
                         ? dense_array(outputs_[i], stored[i])
                         : corners.try_emplace(i, outputs_[i].type(), filled, stored[i]).first->second.data();
      }
    });
    Statistics statistics = run->finish(arguments, control);
    together(world_, [&] {
      for (auto& [i, corner] : corners) {
        corner = in_corner_of(outputs_[i].shape(), corner);
        outputs[i] = corner.data();
        stored[i] = corner.part();
      }
    });
    for (std::size_t i = 0; i < outputs.size(); ++i)
      deliver_part(static_cast<std::byte*>(outputs[i]), stored[i], outputs_[i], world_);
    if (!offload && !signature_.stop) known_->keep(std::move(prepared));
    return statistics;
  }

  const Program& program_;
  const gpu::Code* gpu_;
  CallControl control_;
  std::shared_ptr<KnownProgram> known_;
  const Signature& signature_;
  CallArguments arguments_;
  const Communicator* world_;
  int rank_;
  int ranks_;

  RunOptions options_;
  std::vector<CallerArray> inputs_;
  std::vector<CallerArray> outputs_;
  std::vector<Index> sizes_;
  ParameterValues values_;
  std::vector<HostArray> copies_;
};

}  // namespace

void check_mpi_is_running() {
  int started = 0;
  int ended = 0;
  check_mpi(MPI_Initialized(&started));
  check_mpi(MPI_Finalized(&ended));
  if (started == 0 || ended != 0) throw UsageError("a communicator can be used only between MPI_Init and MPI_Finalize");
}

Report controlled_call(const Program& program, const gpu::Code* gpu, CallArguments arguments,
                       const std::vector<std::string>& options, const Communicator* world, const CallControl& control) {
  return GraphCall(program, gpu, std::move(arguments), world, control).run(options);
}

Report call(const Program& program, const CallArguments& arguments, const Options& options) {
  return call(program, nullptr, arguments, options);
}

Report call(const Program& program, const gpu::Code* gpu, const CallArguments& arguments, const Options& options) {
  std::optional<Communicator> world;
  if (options.communicator != MPI_COMM_NULL) {
    check_mpi_is_running();
    world.emplace(options.communicator);
  }
  return controlled_call(program, gpu, arguments, options.arguments, world && world->size() > 1 ? &*world : nullptr,
                         {});
}

}  // namespace cnc
