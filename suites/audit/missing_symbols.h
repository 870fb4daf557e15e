#pragma once

// The imports that should come from a package, and that it does not export.

#include "probes/binary/symbols.h"
#include "probes/loader/dynamic_loader.h"

namespace vt {

struct MissingSymbols {
  std::vector<Import> imports;
  Strings versions;  // "VERSION of LIBRARY", which ELF's loader demands before any symbol
  std::size_t resolved = 0;

  [[nodiscard]] bool empty() const { return imports.empty() && versions.empty(); }
};

// An import that names no library may come from any of `others`. What the OS, Python or a library
// outside the package could supply is unknown, and is not missing.
MissingSymbols find_missing_symbols(const Image& image, const std::vector<const Binary*>& others);

// "PATH needs 3 symbols that `lacking` lacks", a few of them, and the likely cause, a line each.
std::string describe_missing_symbols(const Binary& user, const MissingSymbols& missing, const Build& build,
                                     const std::string& lacking);

// cxx11, pre-cxx11, libc++ or mingw, by its imports; "" if they do not show it.
std::string abi_of_imports(const std::vector<Import>& imports, const OrOther<Format>& format);
// For people: "the old libstdc++ ABI (_GLIBCXX_USE_CXX11_ABI=0)".
std::string abi_title(const std::string& abi);

}  // namespace vt
