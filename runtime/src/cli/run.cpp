#include "cli/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/checkpointer.hpp"
#include "cli/core_share.hpp"
#include "cli/overwrites.hpp"
#include "cli/parameter_values.hpp"
#include "cli/progress.hpp"
#include "cli/sizes.hpp"
#include "cli/watch.hpp"
#include "dataflow/workers.hpp"
#include "gpu/offload.hpp"
#include "io/input.hpp"
#include "model/errors.hpp"
#include "runs/graph_run.hpp"

namespace cnc {
namespace {

class ProgramRun {
 public:
  ProgramRun(const Program& program, const Signature& signature, const RunOptions& options, const Communicator* world)
      : program_(program),
        signature_(signature),
        options_(options),
        world_(world),
        rank_(world == nullptr ? 0 : world->rank()),
        ranks_(world == nullptr ? 1 : world->size()),
        tuning_(options.tuning),
        values_(program) {
    if (tuning_.threads == 0) {
      tuning_.threads = options.explained_ranks ? core_share(*options.explained_ranks) : core_share(world);
    }
    tuning_.machine = agreed_machine(tuning_, world);
    offload_ = gpu::open_offload(options.device, tuning_, options.action != RunOptions::Action::run, world);
  }

  std::string explain() {
    std::string text;
    together(world_, [&] {
      if (program_.run_untiled != nullptr) throw UsageError("this program is untiled: it has no stages to explain");
      const bool derives = !signature_.derived_sizes.empty();
      if (derives) read_values();
      find_sizes(derives);
      const std::unique_ptr<Execution> execution = typical_execution(
          program_, signature_, sizes_, tuning_, options_.explained_ranks.value_or(ranks_), offload_.get());
      text = options_.action == RunOptions::Action::draw
                 ? execution->picture()
                 : execution->explain(options_.action == RunOptions::Action::explain_as_json);
      if (signature_.stop && options_.action == RunOptions::Action::explain) {
        text.insert(
            0,
            fmt::format("The run goes on in segments until its `stop` test holds, or {} = {}. This is one segment.\n\n",
                        signature_.size_name(signature_.stop->size), sizes_[signature_.stop->size]));
      }
    });
    return text.ends_with('\n') ? text : text + '\n';
  }

  std::string run() {
    together(world_, [&] {
      refuse_overwrites(options_, signature_);
      read_values();
      find_sizes(/*derives=*/true);
    });
    if (options_.checkpoint_folder)
      checkpointer_.emplace(program_, signature_, options_, sizes_, values_.pointers(), world_);
    Results results(program_, signature_, options_, sizes_, checkpointer_ ? &checkpointer_->folder() : nullptr, world_);
    together(world_, [&] { plan(results); });
    results.prepare();
    together(world_, [&] {
      allocate_inputs();
      load();
    });
    const Statistics statistics = execute(results);
    if (checkpointer_) Checkpointer::ignore_signals();
    for (const std::string& warning : statistics.warnings) warn(warning);
    return results.finish(outputs_, statistics);
  }

 private:
  [[nodiscard]] ElementType type_of(const Signature::Array& array) const { return program_.item_types[array.item]; }

  void warn(const std::string& text) const {
    if (rank_ == 0) fmt::print(stderr, "{}: warning: {}\n", signature_.name, text);
  }

  template <class Work>
  void for_each_input(Work work) const {
    for (std::size_t i = 0; i < signature_.inputs.size(); ++i) {
      try {
        if (const std::optional<InputSource>& source = options_.inputs[i]) work(static_cast<int>(i), *source);
      } catch (const RunError& error) {
        throw RunError(fmt::format("input {}: {}", signature_.inputs[i].name, error.what()));
      }
    }
  }

  void read_values() {
    for (std::size_t i = 0; i < signature_.values.size(); ++i) {
      values_.set(i, typed_value(signature_.values[i], program_.value_types[i], options_.values[i]));
    }
  }

  void find_sizes(bool derives) {
    std::vector<InputShape> shapes;
    files_.resize(signature_.inputs.size());
    for_each_input([&](int input, const InputSource& source) {
      const Signature::Array& array = signature_.inputs[input];
      if (!source.path.empty()) {
        files_[input] = std::make_unique<InputFile>(source.path, type_of(array), extents(array).size(), ranks_ == 1);
        shapes.push_back({input, "'" + source.path + "'", files_[input]->shape()});
      } else if (!is_number(type_of(array))) {
        throw RunError(fmt::format("there are no random values of type {}", array.type));
      }
    });
    sizes_ = settle_sizes(signature_, options_.sizes, shapes, [&](std::vector<Index>& sizes) {
      if (derives) values_.derive(sizes);
    });
  }

  void check_fits(double bytes) const {
    constexpr double gibibyte = 1 << 30;
    if (const auto limit = static_cast<double>(memory_limit()); bytes > limit) {
      throw RunError(fmt::format(
          "the inputs and outputs do not fit in memory when {}: a rank needs {:.3g} GiB and can have {:.3g}",
          sizes_text(signature_, sizes_), bytes / gibibyte, limit / gibibyte));
    }
  }

  // The outputs that `leaves_memory` marks are left out.
  void check_shapes_fit(const std::vector<bool>& leaves_memory) const {
    double bytes = 0;
    for (const Signature::Array& input : signature_.inputs) bytes += bytes_of(input, sizes_, program_.item_types);
    // Before a `stop` has chosen its size, nothing is known of the outputs.
    for (std::size_t output = 0; output < leaves_memory.size() && !signature_.stop; ++output)
      bytes += leaves_memory[output] ? 0 : bytes_of(signature_.outputs[output], sizes_, program_.item_types);
    check_fits(bytes / ranks_);
  }

  void plan(const Results& results) {
    Wishes wishes{.must_pause = checkpointer_.has_value(), .leaves_memory = results.taken(), .memory = options_.memory};
    if (checkpointer_ || !options_.watches.empty()) wishes.longest_piece = options_.checkpoint_seconds;
    if (tuning_.jitter) wishes.test_rounds = 1 + *tuning_.jitter % 4;
    if (checkpointer_) wishes.resumed = checkpointer_->resumed();
    try {
      check_shapes_fit(wishes.leaves_memory);
      run_ = std::make_unique<GraphRun>(program_, signature_, sizes_, tuning_, world_, offload_.get(), wishes);
      if (run_->pieces() == nullptr) check_shapes_fit(std::vector<bool>(signature_.outputs.size()));
    } catch (const std::overflow_error& error) {
      throw RunError(fmt::format("the sizes {} are too large: {}", sizes_text(signature_, sizes_), error.what()));
    }
    if (!options_.watches.empty() && run_->obstacle())
      warn("--watch can print only when the run has ended: " + *run_->obstacle());
  }

  HostArray allocated(const Signature::Array& array, std::vector<ElementRun> part) {
    HostArray made(type_of(array), shape(array, sizes_), std::move(part));
    allocated_bytes_ += made.part_bytes();
    return made;
  }

  // Each worker will work mostly in the share that it touches here.
  void place_pages(const HostArray& array) const {
    constexpr std::size_t least_shared_bytes = 8 << 20;
    const int workers = array.part_bytes() < least_shared_bytes ? 1 : tuning_.threads;
    run_workers(workers, [&](int worker) { array.touch(worker, workers); });
  }

  // One of several ranks that may read all of an input, as through a view, often touches only a part.
  void allocate_inputs() {
    for (int input = 0; input < std::ssize(signature_.inputs); ++input) {
      const Signature::Array& array = signature_.inputs[input];
      std::vector<ElementRun> part = run_->needed(input);
      const bool whole = part.size() == 1 && part[0].count == element_count(shape(array, sizes_));
      std::optional<HostArray> mapped =
          ranks_ > 1 && whole && files_[input] ? files_[input]->mapped(type_of(array)) : std::nullopt;
      is_mapped_.push_back(mapped.has_value());
      inputs_.push_back(mapped ? std::move(*mapped) : allocated(array, std::move(part)));
    }
    check_fits(static_cast<double>(allocated_bytes_));
  }

  void allocate_outputs() {
    for (int output = 0; output < std::ssize(signature_.outputs); ++output)
      outputs_.push_back(allocated(signature_.outputs[output], run_->stored(output)));
    check_fits(static_cast<double>(allocated_bytes_));
  }

  void load() {
    for_each_input([&](int input, const InputSource& source) {
      if (is_mapped_[input]) return;
      place_pages(inputs_[input]);
      if (files_[input]) {
        files_[input]->load(inputs_[input]);
      } else {
        fill_random(inputs_[input], source.seed);
      }
    });
    files_.clear();
  }

  void show(int output, const HostArray& array, const std::vector<ElementRun>& runs, std::span<const Index> sizes,
            ProgressLine& line) {
    for (Watch& watch : watches_) {
      const std::string text = watch.output() == output ? watch.lines(array, runs, sizes, world_) : "";
      if (text.empty()) continue;
      line.clear();
      std::fputs(text.c_str(), stderr);
    }
  }

  void run_pieces(PiecewiseRun& pieces, const Arguments& arguments, const RunControl& control, Results& results,
                  ProgressLine& line) {
    if (checkpointer_) checkpointer_->begin(inputs_, pieces.kept());
    while (pieces.advance(arguments, control)) {
      for (int output = 0; output < std::ssize(signature_.outputs); ++output) {
        const std::optional<HostArray>& cells = pieces.made(output);
        if (!cells) continue;
        show(output, *cells, cells->part(), pieces.sizes(), line);
        if (!results.take(output, *cells)) pieces.collect(output);
      }
      if (checkpointer_) checkpointer_->save_if_due(pieces, results);
    }
  }

  Statistics execute(Results& results) {
    std::vector<const void*> inputs(inputs_.size());
    std::vector<void*> outputs(signature_.outputs.size());
    std::ranges::transform(inputs_, inputs.begin(), &HostArray::data);
    const Arguments arguments{nullptr, values_.pointers(), inputs.data(), outputs.data()};

    ProgressLine line(signature_.name);
    RunControl control;
    control.trace = options_.trace_path.has_value();
    if (rank_ == 0 && (options_.progress || isatty(STDERR_FILENO) == 1))
      control.progress = [&](double done) { line.update(done); };
    for (const WatchRequest request : options_.watches) watches_.emplace_back(signature_, request);
    PiecewiseRun* const pieces = run_->pieces();
    if (pieces != nullptr) run_pieces(*pieces, arguments, control, results, line);
    sizes_ = run_->settle(arguments, control);
    together(world_, [&] {
      allocate_outputs();
      for (const HostArray& output : outputs_) place_pages(output);
    });
    std::ranges::transform(outputs_, outputs.begin(), &HostArray::data);
    Statistics statistics = run_->finish(arguments, control);
    for (int output = 0; output < std::ssize(outputs_) && !watches_.empty(); ++output) {
      const HostArray& array = outputs_[output];
      show(output, array, pieces != nullptr ? pieces->stored_last(output) : array.part(), sizes_, line);
    }
    return statistics;
  }

  const Program& program_;
  const Signature& signature_;
  const RunOptions& options_;
  const Communicator* world_;
  int rank_;
  int ranks_;
  Tuning tuning_;
  std::unique_ptr<Offload> offload_;  // Null unless a GPU may be used.

  ParameterValues values_;
  std::vector<std::unique_ptr<InputFile>> files_;  // Null for random inputs.
  std::vector<Index> sizes_;
  std::vector<HostArray> inputs_;
  std::vector<bool> is_mapped_;  // For each input.
  std::vector<HostArray> outputs_;
  std::size_t allocated_bytes_ = 0;
  std::optional<Checkpointer> checkpointer_;
  std::vector<Watch> watches_;
  std::unique_ptr<GraphRun> run_;
};

}  // namespace

std::string perform(const Program& program, const Signature& signature, const RunOptions& options,
                    const Communicator* world) {
  ProgramRun run(program, signature, options, world);
  return options.action == RunOptions::Action::run ? run.run() : run.explain();
}

}  // namespace cnc
