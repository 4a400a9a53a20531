#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cncc {

// "did you mean 'x'?" for the candidate that `name` most likely misspells. Empty if none is close.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace cncc
