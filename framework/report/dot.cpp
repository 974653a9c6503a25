#include <nef/report.hpp>

#include <fmt/core.h>

#include <array>

namespace nef {
namespace {

/// Escapes `text` for a quoted DOT string, in which Graphviz interprets backslashes and HTML
/// entities.
std::string escape_dot(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '"' || character == '\\') {
      escaped += {'\\', character};
    } else if (character == '&') {
      escaped += "&amp;";
    } else {
      escaped += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
    }
  }
  return escaped;
}

} // namespace

std::string Diagram::to_dot() const {
  constexpr std::array role_attributes{
      R"(shape=box, fillcolor="#f3f5f8")", R"(shape=ellipse, fillcolor="#e2f0f9")",
      R"(shape=box3d, fillcolor="#e0f4ee")", "shape=note, fillcolor=white"};
  std::string text = "digraph model {\n  rankdir=LR\n"
                     "  node [fontname=Helvetica, style=filled]\n  edge [fontname=Helvetica]\n";
  for (std::size_t id = 0; id < boxes.size(); ++id) {
    const Box& box = boxes[id];
    text +=
        fmt::format("  n{} [label=\"{}\\n{}\", {}]\n", id, escape_dot(box.name),
                    escape_dot(box.detail), role_attributes.at(static_cast<std::size_t>(box.role)));
  }
  for (const Arrow& arrow : arrows) {
    text += fmt::format("  n{} -> n{} [label=\"{}\"{}]\n", arrow.from, arrow.to,
                        escape_dot(arrow.label), arrow.dashed ? ", style=dashed" : "");
  }
  return text + "}\n";
}

} // namespace nef
