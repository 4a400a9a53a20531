#include "cnc/exported.hpp"

#include <fmt/format.h>

#include "call/controlled_call.hpp"
#include "call/known_program.hpp"
#include "cli/options.hpp"
#include "cli/parameter_values.hpp"
#include "cli/run.hpp"
#include "library/description.hpp"
#include "library/given_arrays.hpp"
#include "library/sigint_watch.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

std::vector<std::string> given_words(const cnc_call& call) {
  if (call.argument_count < 0 || (call.argument_count > 0 && call.arguments == nullptr))
    throw UsageError(fmt::format("the call counts {} arguments, but does not list them", call.argument_count));
  std::vector<std::string> words;
  for (const char* word : std::span(call.arguments, call.argument_count)) {
    if (word == nullptr) throw UsageError("an argument of the call is null");
    words.emplace_back(word);
  }
  return words;
}

class LibraryCall {
 public:
  LibraryCall(const ExportedGraph& graph, const cnc_call& call)
      : graph_(graph),
        call_(call),
        known_(KnownProgram::of(graph.program)),
        signature_(known_->signature()),
        inputs_(GivenArrays::Role::input, graph, signature_),
        outputs_(GivenArrays::Role::output, graph, signature_) {}

  std::string shapes() { return shapes_description(signature_, sizes(read_options(/*explains=*/false))); }

  std::string explain() {
    RunOptions options = read_options(/*explains=*/true);
    std::copy_n(sizes(options).begin(), options.sizes.size(), options.sizes.begin());
    options.device.code = graph_.gpu;
    return perform(graph_.program, signature_, options, nullptr);
  }

  std::string run() {
    const SigintWatch sigint(call_.stops_on_sigint != 0);
    const Communicator* const world = join_ranks();
    const int rank = world == nullptr ? 0 : world->rank();
    const int ranks = world == nullptr ? 1 : world->size();
    CallArguments arguments;
    together(world, [&] {
      const RunOptions options = read_options(/*explains=*/false);
      arguments.sizes = options.sizes;
      for (std::size_t i = 0; i < signature_.values.size(); ++i) {
        const ElementType type = graph_.program.value_types[i];
        const TypedValue value = typed_value(signature_.values[i], type, options.values[i]);
        arguments.values.emplace_back(load_number(type, value.bytes.data()));
      }
      inputs_.read(call_.inputs, call_.input_count, rank);
      outputs_.read(call_.outputs, call_.output_count, rank);
      arguments.inputs = inputs_.dense(rank, ranks);
      arguments.outputs = outputs_.dense(rank, ranks);
    });
    std::string statistics;
    const CallControl control{sigint.flag(), &statistics, std::bind_front(&GivenArrays::make, &outputs_)};
    const Report report =
        controlled_call(graph_.program, graph_.gpu, std::move(arguments), run_options_, world, control);
    outputs_.hand_back(call_.outputs, report, rank);
    return statistics;
  }

 private:
  RunOptions read_options(bool explains) {
    return parse_library_options(given_words(call_), signature_, explains, run_options_);
  }

  // The typed parameters matter only if a `let` computes a size.
  std::vector<Index> sizes(const RunOptions& options) {
    inputs_.read(call_.inputs, call_.input_count, 0);
    if (signature_.derived_sizes.empty()) return known_->sizes(options.sizes, inputs_.shapes(), {});
    ParameterValues values(graph_.program);
    for (std::size_t i = 0; i < signature_.values.size(); ++i)
      values.set(i, typed_value(signature_.values[i], graph_.program.value_types[i], options.values[i]));
    return known_->sizes(options.sizes, inputs_.shapes(), std::bind_front(&ParameterValues::derive, &values));
  }

  // Null on one rank.
  const Communicator* join_ranks() {
    if (call_.communicator == nullptr) return nullptr;
    check_mpi_is_running();
    MPI_Comm handle = MPI_Comm_f2c(*call_.communicator);
    if (handle == MPI_COMM_NULL || handle == MPI_Comm{}) throw UsageError("the communicator is null or has been freed");
    return world_.emplace(handle).size() > 1 ? &*world_ : nullptr;
  }

  const ExportedGraph& graph_;
  const cnc_call& call_;
  std::shared_ptr<KnownProgram> known_;
  const Signature& signature_;
  std::optional<Communicator> world_;
  std::vector<std::string> run_options_;  // The arguments that are not parameters.
  GivenArrays inputs_;
  GivenArrays outputs_;
};

int answer(std::string (LibraryCall::*work)(), const ExportedGraph& graph, const cnc_call* call, const char** text) {
  thread_local std::string reply;
  int status = CNC_RUN_ERROR;
  try {
    if (call == nullptr || call->version != CNC_ABI_VERSION) {
      throw UsageError(fmt::format("the call has version {} of the C interface, and this library has version {}",
                                   call == nullptr ? 0 : call->version, CNC_ABI_VERSION));
    }
    reply = (LibraryCall(graph, *call).*work)();
    status = CNC_SUCCESS;
  } catch (const UsageError& error) {
    reply = error.what();
    status = CNC_USAGE_ERROR;
  } catch (const std::bad_alloc&) {
    reply = "out of memory";
  } catch (const std::exception& error) {
    reply = error.what();
  }
  if (text != nullptr) *text = reply.c_str();
  return status;
}

}  // namespace

const char* exported_describe(const ExportedGraph& graph) noexcept {
  static const std::string text = graph_description(graph.program, KnownProgram::of(graph.program)->signature());
  return text.c_str();
}

int exported_shapes(const ExportedGraph& graph, const cnc_call* call, const char** text) noexcept {
  return answer(&LibraryCall::shapes, graph, call, text);
}

int exported_explain(const ExportedGraph& graph, const cnc_call* call, const char** text) noexcept {
  return answer(&LibraryCall::explain, graph, call, text);
}

int exported_run(const ExportedGraph& graph, const cnc_call* call, const char** text) noexcept {
  return answer(&LibraryCall::run, graph, call, text);
}

}  // namespace cnc
