#pragma once

// What a symbol's name tells.

#include "harness/model/text.h"

namespace vt {

// For people. It keeps the parameters, since they are often all that has changed.
std::string readable_symbol(const std::string& name);
// Without them.
std::string short_symbol(const std::string& name);
// "c10" for c10::Error::what(), and "std" for the C++ library's own. "" for C and for the global namespace.
std::string outer_namespace(const std::string& name);

bool is_torch_symbol(const std::string& name);
bool is_zlib_symbol(const std::string& name);
// Of the C and C++ libraries, zlib or Python. A binary may use these without being linked with them.
bool is_runtime_symbol(const std::string& name);
// cxx11, pre-cxx11 or libc++, where it has a standard type that shows it; else "".
std::string abi_of_symbol(const std::string& name);

}  // namespace vt
