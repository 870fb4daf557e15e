#include "harness/report/markup.h"

#include "harness/model/encoding.h"

namespace vt {

void set_attribute(Node node, const char* name, const std::string& value) {
  node.append_attribute(name) = printable(value).c_str();
}

Node add_element(Node parent, const char* tag, const std::string& text, const std::string& style) {
  Node node = parent.append_child(tag);
  if (!style.empty()) set_attribute(node, "class", style);
  if (!text.empty()) node.text() = printable(text).c_str();
  return node;
}

}  // namespace vt
