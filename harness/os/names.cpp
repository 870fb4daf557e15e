#include "harness/os/names.h"
#include "harness/model/text.h"

#include <cxxabi.h>
#include <memory>

namespace vt {

std::string demangled_in_full(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  return name ? name.get() : symbol;
}

std::string demangled(const std::string& symbol) {
  // Template arguments and parameters can run to thousands of characters.
  std::string text = demangled_in_full(symbol);
  for (const std::string_view noise : {"(anonymous namespace)::", "void "})
    text = replace_all(text, noise, "");
  std::string outer;
  int depth = 0;
  for (const char letter : text) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) outer += letter;
    if ((letter == '>' || letter == ')') && depth > 0) --depth;
  }
  return outer.substr(0, 120);
}

}  // namespace vt
