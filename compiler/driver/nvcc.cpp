#include "driver/nvcc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "driver/installation.hpp"
#include "driver/ptx.hpp"
#include "driver/toolchain.hpp"
#include "emit/cuda.hpp"
#include "model/errors.hpp"

namespace cncc::driver {
namespace {

// What follows `marker` in the first line that has it.
std::string rest_of_line(const std::string& text, std::string_view marker) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t found = line.find(marker); found != std::string::npos)
      return line.substr(found + marker.size());
  }
  return {};
}

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

// nvcc takes one program, so this passes over a launcher such as ccache, and leaves out the options.
std::string program_in(const Words& command) {
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  return *std::prev(std::find_if(command.begin() + 1, command.end(), is_option));
}

// nvcc hands its options to a shell, so it gets the user's folders through links with plain names.
fs::path plain_link(const fs::path& target, const fs::path& link) {
  create_directory_symlink(absolute(target), link);
  return link;
}

}  // namespace

Nvcc::Nvcc(const BuildRequest& request) : include_folders_(request.source.include_folders) {
  const std::string chosen = environment_variable("NVCC");
  try {
    command_ = {absolute(find_program(chosen.empty() ? "nvcc" : chosen))};
  } catch (const cnc::RunError& error) {
    throw cnc::RunError(fmt::format("--gpu needs CUDA's nvcc, on PATH or named by NVCC: {}", error.what()));
  }
  append(command_, {"-std=c++20", "--expt-relaxed-constexpr", request.fast_math ? "-fmad=true" : "-fmad=false"});
  // Warnings are the C++ compiler's to give, and a fallback converts like a cast.
  append(command_, {"-Werror=cross-execution-space-call", "-diag-suppress=177,550,2361,20012"});
  const Words flags = split_words(environment_variable("NVCCFLAGS"), "NVCCFLAGS");
  bool awaits_architecture = false;
  for (const std::string& flag : flags) {
    const bool is_option =
        starts_with_any(flag, {"-arch", "-code", "-gencode", "--gpu-architecture", "--gpu-code", "--generate-code"});
    (is_option || awaits_architecture ? architectures_ : command_).push_back(flag);
    awaits_architecture = is_option && flag.find('=') == std::string::npos;
  }
  if (architectures_.empty()) architectures_ = {"-arch=compute_80", "-code=sm_80,sm_90,compute_80"};
  const auto names_compiler = [](const std::string& flag) {
    return starts_with_any(flag, {"-ccbin", "--compiler-bindir"});
  };
  if (std::ranges::none_of(flags, names_compiler) && environment_variable("NVCC_CCBIN").empty())
    host_compiler_ = find_program(program_in(cpp_compiler()));
}

std::string Nvcc::identity() const {
  std::string stamps = file_stamp(command_[0]);
  for (const char* header : {"gpu_kernel.hpp", "gpu_access.hpp", "gpu_complex.hpp", "gpu_sums.hpp", "reductions.hpp",
                             "maths.hpp", "view_index.hpp"})
    stamps += file_stamp(installation::include_folder() / "cnc" / header);
  return fmt::format("{} {} {} {}", stamps, host_compiler_.string(), fmt::join(command_, " "),
                     fmt::join(architectures_, " "));
}

Words Nvcc::host_compiler_option(const fs::path& folder) const {
  if (host_compiler_.empty()) return {};
  return {"-ccbin", plain_link(host_compiler_.parent_path(), folder / "compiler") / host_compiler_.filename()};
}

// nvcc tells where its toolkit is, as it tells CMake, when asked for a dry run.
Words Nvcc::host_options(const ir::Graph& graph) const {
  const ScratchFolder scratch;
  Words dry_run{command_[0], "--dryrun", "-c", "x.cu"};
  append(dry_run, host_compiler_option(scratch.path()));
  const std::string settings = run_process(dry_run, Capture::output_and_errors).errors;
  Words options = split_words(rest_of_line(settings, "#$ INCLUDES="), "nvcc's INCLUDES");
  for (const std::string& folder : split_words(rest_of_line(settings, "#$ LIBRARIES="), "nvcc's LIBRARIES")) {
    options.push_back(folder);
    if (folder.starts_with("-L") && !folder.ends_with("stubs"))
      append(options, {"-Xlinker", "-rpath", "-Xlinker", folder.substr(2)});
  }
  if (std::ranges::any_of(graph.coarse_steps, &ir::CoarseStep::on_gpu))
    append(options, {"-Wl,--push-state,--as-needed", "-lcublas", "-Wl,--pop-state"});
  append(options, {"-lcudart_static", "-ldl", "-lrt"});
  return options;
}

std::string Nvcc::image(CheckedGraph& checked, passes::DeviceGraph& device) const {
  const auto has_kernel = [](const passes::DeviceKernel& kernel) { return kernel.obstacle.empty(); };
  if (std::ranges::any_of(device.kernels, has_kernel)) {
    const std::string ptx = compile_what_it_can(checked, device, {"-arch=compute_80", "-G", "-ptx"});
    for (std::size_t stage = 0; stage < device.kernels.size(); ++stage) {
      if (has_kernel(device.kernels[stage]))
        device.kernels[stage].obstacle = lost_call(ptx, fmt::format("cnc_stage{}", stage)).value_or("");
    }
  }
  Words options = architectures_;
  options.emplace_back("-fatbin");
  return compile_what_it_can(checked, device, options);
}

// If a body is simply wrong, the C++ compiler says so afterwards.
std::string Nvcc::compile_what_it_can(CheckedGraph& checked, passes::DeviceGraph& device, const Words& options) const {
  ProcessResult result = compile(checked, device, options);
  if (result.status == 0) return result.output;
  for (std::size_t stage = 0; stage < device.kernels.size(); ++stage) {
    if (!device.kernels[stage].obstacle.empty()) continue;
    passes::DeviceGraph alone = device;
    for (passes::DeviceKernel& kernel : alone.kernels) kernel.obstacle = "left out";
    alone.kernels[stage].obstacle.clear();
    if (result = compile(checked, alone, options); result.status != 0)
      device.kernels[stage].obstacle = "nvcc reports an error" + rest_of_line(result.errors, " error");
  }
  if (result = compile(checked, device, options); result.status == 0) return result.output;
  std::fputs(result.errors.c_str(), stderr);
  throw cnc::RunError(fmt::format("nvcc could not build the kernels of {}", checked.graph().name));
}

ProcessResult Nvcc::compile(CheckedGraph& checked, const passes::DeviceGraph& device, const Words& options) const {
  const ScratchFolder folder;
  write_file(folder.path() / "kernels.cu", emit::cuda_kernels(checked.lowered().model().graph(), device));
  Words command = command_;
  append(command, host_compiler_option(folder.path()));
  append(command, options);
  std::vector<fs::path> searched = checked.folders();
  searched.push_back(installation::include_folder());
  searched.insert(searched.end(), include_folders_.begin(), include_folders_.end());
  for (std::size_t number = 0; number < searched.size(); ++number)
    command.push_back("-I" + plain_link(searched[number], folder.path() / fmt::format("include{}", number)).string());
  for (const std::string& option : find_libraries(checked.graph().links).compile) {
    if (option.starts_with("-I") || option.starts_with("-D")) command.push_back(option);
  }
  append(command, {"-o", folder.path() / "image", folder.path() / "kernels.cu"});
  ProcessResult result = run_compiler(command);
  result.errors += result.output;
  if (result.status == 0) result.output = read_file(folder.path() / "image").value();
  return result;
}

}  // namespace cncc::driver
