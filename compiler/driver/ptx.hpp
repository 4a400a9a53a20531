// Finds the calls that nvcc leaves out of a kernel without a word.
//
// A `constexpr` function may call one that exists only on the host, as `==` on arrays calls `memcmp`. nvcc makes that a
// call through a null pointer, and its optimiser then removes all that leads there. Code that is not optimised still
// has the call.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cncc::driver {

// `ptx` is from `nvcc -G`. Returns why the kernel, or one called `KERNEL_...`, cannot be trusted, or nothing. A call
// through a pointer counts as lost, unless the same function plainly sets that pointer to one that exists.
std::optional<std::string> lost_call(std::string_view ptx, std::string_view kernel);

}  // namespace cncc::driver
