#include "driver/help.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/installation.hpp"

namespace cncc::driver {
namespace {

using HelpRows = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view tagline = "compile Concurrent Collections graphs to tiled, threaded and distributed C++";

HelpRows environment_rows() {
  return {{"CXX", "The C++ compiler for generated code (default: the one that built cncc)"},
          {"CXXFLAGS", "More options for it; they override cncc's own"},
          {"CNCC_CACHE", "The folder for built programs (default: ~/.cache/cncc)"},
          {"NO_COLOR", "Turns colour off"}};
}

std::string roff_text(std::string_view text) {
  std::string escaped = "\\&";
  for (const char character : text) {
    if (character == '\\') {
      escaped += "\\e";
    } else if (character == '-') {
      escaped += "\\-";
    } else if (character == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += character == '\n' ? ' ' : character;
    }
  }
  return escaped;
}

std::string roff_entry(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff_text(term), roff_text(meaning));
}

std::string roff_option(const cnc::Option& option) {
  return roff_entry(fmt::format("{} {}", option.name, option.value), option.help);
}

}  // namespace

std::vector<cnc::Option> accepted_options(const Command& command) {
  std::vector<cnc::Option> options = command.options;
  options.push_back(
      {"--help", "",
       command.helps_with_file ? "Show this help; after FILE, the graph's parameters and arrays" : "Show this help"});
  return options;
}

std::string overview(const std::vector<Command>& commands) {
  HelpRows rows;
  for (const Command& command : commands) rows.emplace_back(command.name, command.summary);
  return fmt::format(
      "cncc: {}\n\nUsage: cncc COMMAND [FILE] [options]\n\nCommands:\n{}\nEnvironment:\n{}\n"
      "`cncc COMMAND --help` gives a command's options and examples, and `cncc --version` the version.\n",
      tagline, cnc::columns(rows), cnc::columns(environment_rows()));
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("Usage: cncc {} {}\n\n{}.\n{}\n\nOptions:\n{}\nExamples:\n", command.name, command.synopsis,
                  command.summary, command.details, cnc::options_help(accepted_options(command)));
  for (const std::string_view example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

std::string man_page(const std::vector<Command>& commands) {
  std::string page = fmt::format(
      ".TH CNCC 1 \"\" \"cncc {}\"\n.SH NAME\ncncc \\- {}\n.SH SYNOPSIS\n.B cncc\n.I COMMAND\n.RI [ FILE \"] [\" "
      "options ]\n"
      ".SH COMMANDS\n",
      installation::version(), tagline);
  for (const Command& command : commands) {
    page += fmt::format(".SS {}\n{}.\n{}\n", roff_text(fmt::format("cncc {} {}", command.name, command.synopsis)),
                        roff_text(command.summary), roff_text(command.details));
    for (const cnc::Option& option : command.options) {
      if (std::ranges::count(cnc::run_options, option.name, &cnc::Option::name) == 0) page += roff_option(option);
    }
    page += ".PP\n.EX\n";
    for (const std::string_view example : command.examples) page += roff_text(example) + '\n';
    page += ".EE\n";
  }
  page += ".SH RUN OPTIONS\n" + roff_entry("NAME=VALUE", "A parameter of the graph");
  for (const cnc::Option& option : cnc::run_options) page += roff_option(option);
  page += ".SH ENVIRONMENT\n";
  for (const auto& [name, meaning] : environment_rows()) page += roff_entry(name, meaning);
  return page + ".SH EXIT STATUS\n" + roff_entry("0", "Success") +
         roff_entry("1", "A fault in the graph, its inputs or its run") + roff_entry("2", "A wrong command line");
}

}  // namespace cncc::driver
