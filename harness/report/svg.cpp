#include "harness/report/svg.h"

#include "harness/model/wording.h"

namespace vt {

Node add_shape(Node svg, const char* tag, const std::string& style, const Attributes& attributes,
               const std::string& text) {
  const Node shape = add_element(svg, tag, text, style);
  for (const auto& [name, value] : attributes) set_attribute(shape, name, fixed(value, 1));
  return shape;
}

Node add_line(Node svg, const std::string& style, double x1, double y1, double x2, double y2) {
  return add_shape(svg, "line", style, {{"x1", x1}, {"y1", y1}, {"x2", x2}, {"y2", y2}});
}

void add_label(Node svg, const std::string& style, double x, double y, const std::string& text) {
  add_shape(svg, "text", style, {{"x", x}, {"y", y}}, text);
}

}  // namespace vt
