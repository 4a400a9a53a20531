#include "driver/installation.hpp"

#include <sstream>

#include "driver/configuration.hpp"

namespace cncc::driver::installation {
namespace {

fs::path prefix() { return executable().parent_path().parent_path(); }

Words list_entries(const char* list) {
  Words entries;
  std::istringstream text(list);
  for (std::string entry; std::getline(text, entry, ';');) {
    if (!entry.empty()) entries.push_back(entry);
  }
  return entries;
}

}  // namespace

std::string version() { return configuration::version; }

fs::path executable() { return fs::read_symlink("/proc/self/exe"); }
fs::path include_folder() { return prefix() / "include"; }
fs::path runtime_archive() { return prefix() / "lib/libcnc_runtime.a"; }
fs::path standard_library() { return prefix() / "share/cncc/stdlib"; }

std::string default_compiler() { return configuration::compiler; }
std::string mpirun() { return configuration::mpirun; }
std::string pkg_config() { return configuration::pkg_config; }

Words graph_options() { return list_entries(configuration::graph_options); }
Words gcc_options() { return list_entries(configuration::gcc_options); }
Words link_options() { return list_entries(configuration::link_options); }

}  // namespace cncc::driver::installation
