// Which of the user's C++ may be compiled for a GPU.
//
// nvcc drops host-only code from `constexpr` functions without a word: a `throw`, or a call of `memcmp`.
// So a body is accepted only if every name that it reaches is its own, is on a list, or is declared in a `cpp` block
// and passes the same test. Whatever else is wrong with it, nvcc reports, or driver/ptx.hpp finds in the compiled code.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.hpp"

namespace cncc::passes {

class DeviceCode {
 public:
  explicit DeviceCode(const ir::Graph& graph);

  // Returns why the step cannot run on a GPU, or nothing.
  std::optional<std::string> add_step(int step);

  // The same for combining the partial values of one of the graph's items.
  std::optional<std::string> add_item(int item);

  // The `cpp` blocks, with all that is `constexpr` and that the added steps reach marked for the device.
  [[nodiscard]] std::vector<ir::Code> preamble() const;

  // Whether they may reach std::complex, and so need cnc/gpu_complex.hpp.
  [[nodiscard]] bool uses_complex() const { return uses_complex_; }

 private:
  using Tokens = std::vector<std::string_view>;
  using Names = std::set<std::string_view>;

  struct Declaration {
    enum class Kind { type, function, variable, macro };

    int block = 0;
    Tokens tokens;
    Kind kind = Kind::variable;
    Names names;
    bool reached = false;
  };

  void read_block(int block);
  static void classify(Declaration& declaration);
  std::optional<std::string> reach(Declaration& declaration, std::string_view name);
  std::optional<std::string> check(const Tokens& tokens, const Names& bound, int depth);
  std::optional<std::string> check_name(const Tokens& tokens, std::size_t at);

  const ir::Graph& graph_;
  std::vector<Declaration> declarations_;
  Names namespaces_;
  bool uses_complex_ = false;
};

// The step's body, in which a standard exception with a fixed text is reported through `cnc_instance`, and not thrown.
std::string device_body(const ir::Step& step);

}  // namespace cncc::passes
