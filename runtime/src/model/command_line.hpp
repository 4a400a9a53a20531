// Splitting a command line, for cncc and for the programs it builds.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cnc/types.hpp"

namespace cnc {

struct Option {
  std::string_view name;   // `--threads` or `-I`.
  std::string_view value;  // What help calls its value. Empty for a flag.
  std::string_view help;
};

inline constexpr Index most_ranks = Index{1} << 24;

// What every built program takes, and `cncc run` passes on.
inline constexpr auto run_options = std::to_array<Option>({
    {"--in", "NAME=FILE", "An input: .npy, .npz:NAME, .h5:/NAME, .csv, .txt, raw bytes, random or random:SEED"},
    {"--out", "NAME=FILE", "Save an output in one of those formats, or discard it with NAME=none; others are printed"},
    {"--threads", "N", "Threads per rank (default: the cores it may use)"},
    {"--plan", "WHICH", "plain or tiled (default: the one that suits the sizes)"},
    {"--volume", "V", "Steps per tile, with the shape chosen for you"},
    {"--tile", "[STEP=]32x64", "Tile sizes, outermost first; one number applies to every tiled axis"},
    {"--align-tiles", "", "Begin tiles at multiples of their size, as a tile line does"},
    {"--grid", "2x3", "The grid of ranks"},
    {"--place", "[STEP=]HOW", "block, cyclic or cyclic(B); or one of those or * for each axis"},
    {"--soft-limit", "BYTES", "A rank with more live bytes puts off new work (default: 268435456)"},
    {"--link-timeout", "SECONDS", "End the run if a rank is out of reach for so long (default: 60; 0: never)"},
    {"--chunk-limit", "BYTES", "Send longer messages in pieces (default: 1073741824)"},
    {"--jitter", "SEED", "Delay and reorder messages and chained phases at random, as a test"},
    {"--device", "WHICH", "cpu, gpu or auto (the default), for a program built with --gpu"},
    {"--device-memory", "SIZE", "The most GPU memory that a rank may use, such as 512M or 8G"},
    {"--stats", "FILE", "Write times, counts and tile sizes as JSON"},
    {"--trace", "FILE", "Write a Chrome trace, for Perfetto"},
    {"--progress", "", "Show progress even when standard error is not a terminal"},
});

// What a built program and `cncc run` take besides.
inline constexpr auto long_run_options = std::to_array<Option>({
    {"--watch", "NAME[:EVERY]", "Print an output's cells as they are made, if EVERY divides their first index"},
    {"--checkpoint", "DIR", "Save the run here now and then, and on SIGTERM or SIGUSR1; go on from what is there"},
    {"--checkpoint-every", "SECONDS", "The time between checkpoints (default: 600)"},
    {"--memory", "SIZE", "The most memory for a rank, such as 2G; a history that does not fit is computed again"},
});

// The exit status of a run that has saved a checkpoint and left. It is EX_TEMPFAIL: try again later.
inline constexpr int paused_status = 75;

struct CommandLine {
  struct Given {
    std::string name;
    std::string value;
  };

  std::vector<Given> options;  // In order.
  std::vector<std::string> operands;

  [[nodiscard]] bool has(std::string_view name) const { return last(name).has_value(); }
  [[nodiscard]] std::optional<std::string> last(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
};

// Accepts `--name value`, `--name=value`, `-I value` and `-Ivalue`, among operands; `--` ends the options, and
// `-h` is `--help`. Throws UsageError.
CommandLine parse_command_line(std::span<const std::string> words, std::span<const Option> known);

// Throws a UsageError that names the option unless `text` is a whole number in 1..most.
Index parse_positive(std::string_view option, std::string_view text, Index most);

// The same for a number of bytes, which may have a unit such as M or GiB.
double parse_bytes(std::string_view option, const std::string& text);

// Two aligned columns, for help.
std::string columns(const std::vector<std::pair<std::string, std::string>>& rows);
std::string options_help(std::span<const Option> options);

// The name that `word` most likely misspells, if one is close.
std::optional<std::string> closest_name(std::string_view word, const std::vector<std::string>& names);

// "; did you mean 'NAME'?" if one of the names is close to the word, and otherwise nothing.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& names);

}  // namespace cnc
