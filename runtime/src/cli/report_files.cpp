#include "cli/report_files.hpp"

#include "io/reports.hpp"

namespace cnc {

std::vector<std::string> report_paths(const RunOptions& options) {
  std::vector<std::string> paths;
  if (options.stats_path) paths.push_back(*options.stats_path);
  if (options.trace_path) paths.push_back(*options.trace_path);
  return paths;
}

void write_reports(const Statistics& statistics, const RunOptions& options, const StagedFiles& files,
                   std::size_t first) {
  const auto write_text = [&](const std::string& text) { files[first++].write_at(0, std::as_bytes(std::span(text))); };
  if (options.stats_path) write_text(statistics_json(statistics));
  if (options.trace_path) write_text(trace_json(statistics));
}

}  // namespace cnc
