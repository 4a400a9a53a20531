#include "model/array_path.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace cnc {
namespace {

ArrayFormat format_by_extension(const std::filesystem::path& file) {
  std::string extension = file.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const char* known : {".h5", ".hdf5", ".hdf", ".he5", ".nc", ".nc4"}) {
    if (extension == known) return ArrayFormat::hdf5;
  }
  if (extension == ".npz") return ArrayFormat::npz;
  if (extension == ".csv") return ArrayFormat::csv;
  return extension == ".txt" ? ArrayFormat::txt : ArrayFormat::plain;
}

}  // namespace

ArrayPath parse_array_path(const std::string& text) {
  if (std::error_code absent; !std::filesystem::exists(text, absent)) {
    for (std::size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
      const ArrayFormat format = format_by_extension(text.substr(0, colon));
      if (format == ArrayFormat::npz || format == ArrayFormat::hdf5)
        return {text.substr(0, colon), format, text.substr(colon + 1)};
    }
  }
  return {text, format_by_extension(text)};
}

}  // namespace cnc
