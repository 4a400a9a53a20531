#include "cli/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "cli/core_share.hpp"
#include "cli/overwrites.hpp"
#include "cli/progress.hpp"
#include "cli/report_files.hpp"
#include "cli/sizes.hpp"
#include "cli/typed_value.hpp"
#include "execution/execution.hpp"
#include "gpu/offload.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "io/staged_files.hpp"
#include "model/errors.hpp"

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
        tuning_(options.tuning) {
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
      find_sizes();
      const Execution execution(program_, sizes_, tuning_, 0, options_.explained_ranks.value_or(ranks_),
                                offload_.get());
      text = options_.action == RunOptions::Action::draw
                 ? execution.picture()
                 : execution.explain(options_.action == RunOptions::Action::explain_as_json);
    });
    return text.ends_with('\n') ? text : text + '\n';
  }

  std::string run() {
    together(world_, [&] {
      refuse_overwrites(options_, signature_);
      read_values();
      find_sizes();
      plan();
    });
    // Trying the paths now spares a long run that could not be saved. No file exists during it, so none can be left.
    {
      const StagedFiles trial(destinations(), world_);
    }
    together(world_, [&] {
      allocate();
      load();
    });
    save(execute());

    std::string text;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (options_.outputs[i].kind == OutputSink::Kind::print)
        text += printed_array(signature_.outputs[i].name, outputs_[i], world_);
    }
    return text;
  }

 private:
  [[nodiscard]] ElementType type_of(const Signature::Array& array) const { return program_.item_types[array.item]; }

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
      values_.push_back(typed_value(signature_.values[i], program_.value_types[i], options_.values[i]));
    }
  }

  void find_sizes() {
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
    sizes_ = settle_sizes(signature_, options_.sizes, shapes);
  }

  void check_fits(double bytes) const {
    constexpr double gibibyte = 1 << 30;
    if (const auto limit = static_cast<double>(memory_limit()); bytes > limit) {
      throw RunError(fmt::format(
          "the inputs and outputs do not fit in memory when {}: a rank needs {:.3g} GiB and can have {:.3g}",
          sizes_text(signature_, sizes_), bytes / gibibyte, limit / gibibyte));
    }
  }

  void plan() {
    if (program_.run_untiled != nullptr && ranks_ > 1) throw UsageError("this program is untiled: it runs on one rank");
    try {
      double bytes = 0;
      for (const auto* arrays : {&signature_.inputs, &signature_.outputs}) {
        for (const Signature::Array& array : *arrays) {
          bytes += static_cast<double>(element_count(shape(array, sizes_))) * static_cast<double>(type_of(array).size);
        }
      }
      check_fits(bytes / ranks_);
      if (program_.run_untiled == nullptr)
        execution_ = std::make_unique<Execution>(program_, sizes_, tuning_, rank_, ranks_, offload_.get());
    } catch (const std::overflow_error& error) {
      throw RunError(fmt::format("the sizes {} are too large: {}", sizes_text(signature_, sizes_), error.what()));
    }
  }

  void allocate() {
    std::size_t bytes = 0;
    const auto allocate_all = [&](const std::vector<Signature::Array>& declared, auto part_of,
                                  std::vector<HostArray>& arrays) {
      for (const Signature::Array& array : declared) {
        const std::vector<Index> lengths = shape(array, sizes_);
        const auto index = static_cast<int>(arrays.size());
        arrays.emplace_back(
            type_of(array), lengths,
            execution_ ? (*execution_.*part_of)(index) : std::vector{ElementRun{0, element_count(lengths)}});
        bytes += arrays.back().part_bytes();
      }
    };
    allocate_all(signature_.inputs, &Execution::needed, inputs_);
    allocate_all(signature_.outputs, &Execution::stored, outputs_);
    check_fits(static_cast<double>(bytes));
  }

  void load() {
    for_each_input([&](int input, const InputSource& source) {
      if (files_[input]) {
        files_[input]->load(inputs_[input]);
      } else {
        fill_random(inputs_[input], source.seed);
      }
    });
    files_.clear();
    for (const HostArray& output : outputs_) output.touch();
  }

  Statistics execute() {
    std::vector<const void*> values(values_.size());
    std::vector<const void*> inputs(inputs_.size());
    std::vector<void*> outputs(outputs_.size());
    std::ranges::transform(values_, values.begin(), [](const TypedValue& value) { return value.bytes.data(); });
    std::ranges::transform(inputs_, inputs.begin(), &HostArray::data);
    std::ranges::transform(outputs_, outputs.begin(), &HostArray::data);
    const Arguments arguments{sizes_.data(), values.data(), inputs.data(), outputs.data()};
    if (!execution_) return execute_untiled(arguments);

    ProgressLine line(signature_.name);
    RunControl control;
    control.trace = options_.trace_path.has_value();
    if (rank_ == 0 && (options_.progress || isatty(STDERR_FILENO) == 1))
      control.progress = [&](double done) { line.update(done); };
    return execution_->run(arguments, world_, control);
  }

  [[nodiscard]] Statistics execute_untiled(const Arguments& arguments) const {
    const auto start = std::chrono::steady_clock::now();
    together(nullptr, [&] { program_.run_untiled(arguments); });
    Statistics statistics;
    statistics.ranks.push_back({std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
    return statistics;
  }

  // In the order in which `save` writes them.
  [[nodiscard]] std::vector<std::string> destinations() const {
    std::vector<std::string> paths;
    for (const OutputSink& sink : options_.outputs) {
      if (sink.kind == OutputSink::Kind::file) paths.push_back(sink.path);
    }
    std::ranges::copy(report_paths(options_), std::back_inserter(paths));
    return paths;
  }

  void save(const Statistics& statistics) const {
    StagedFiles files(destinations(), world_);
    together(world_, [&] {
      std::size_t next = 0;
      for (std::size_t i = 0; i < outputs_.size(); ++i) {
        if (options_.outputs[i].kind == OutputSink::Kind::file) write_npy_part(outputs_[i], files[next++], rank_ == 0);
      }
      if (rank_ == 0) write_reports(statistics, options_, files, next);
    });
    files.commit();
  }

  const Program& program_;
  const Signature& signature_;
  const RunOptions& options_;
  const Communicator* world_;
  int rank_;
  int ranks_;
  Tuning tuning_;
  std::unique_ptr<Offload> offload_;  // Null unless a GPU may be used.

  std::vector<TypedValue> values_;
  std::vector<std::unique_ptr<InputFile>> files_;  // Null for random inputs.
  std::vector<Index> sizes_;
  std::vector<HostArray> inputs_;
  std::vector<HostArray> outputs_;
  std::unique_ptr<Execution> execution_;  // Null for an untiled program.
};

}  // namespace

std::string perform(const Program& program, const Signature& signature, const RunOptions& options,
                    const Communicator* world) {
  ProgramRun run(program, signature, options, world);
  return options.action == RunOptions::Action::run ? run.run() : run.explain();
}

}  // namespace cnc
