// Text in Graphviz's language.
#pragma once

#include <string>
#include <string_view>

namespace cnc {

// The attributes that all of cncc's pictures share.
inline constexpr std::string_view dot_style = R"(  graph [fontname=Helvetica, fontsize=12, labelloc=t, pad=0.15];
  node [fontname=Helvetica, fontsize=11, style=filled, color="#555555"];
  edge [fontname=Helvetica, fontsize=9, color="#777777", arrowsize=0.7];
)";

// A quoted label that shows this UTF-8 text as it is. Graphviz would act on a backslash or an entity.
inline std::string dot_label(std::string_view text) {
  std::string label = "\"";
  for (const char character : text) {
    if (character == '&') {
      label += "&amp;";
    } else if (character == '\n') {
      label += "\\n";
    } else if (character == '"' || character == '\\') {
      label += {'\\', character};
    } else {
      label += static_cast<unsigned char>(character) < ' ' ? '?' : character;
    }
  }
  return label + '"';
}

}  // namespace cnc
