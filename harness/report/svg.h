#pragma once

// Inline SVG for the HTML page, coloured by its style sheet.

#include <vector>

#include "harness/report/markup.h"

namespace vt {

using Attributes = std::vector<std::pair<const char*, double>>;

Node add_shape(Node svg, const char* tag, const std::string& style, const Attributes& attributes,
               const std::string& text = "");
Node add_line(Node svg, const std::string& style, double x1, double y1, double x2, double y2);
void add_label(Node svg, const std::string& style, double x, double y, const std::string& text);

}  // namespace vt
