#pragma once

// Building XML, HTML and SVG.

#include <pugixml.hpp>
#include <string>

namespace vt {

using Node = pugi::xml_node;

// All text goes in through these, which keep control bytes out. pugixml escapes the rest.
void set_attribute(Node node, const char* name, const std::string& value);
// `style` is its CSS class.
Node add_element(Node parent, const char* tag, const std::string& text = "", const std::string& style = "");

}  // namespace vt
