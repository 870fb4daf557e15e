#include "suites/audit/missing_symbols.h"

#include "harness/model/wording.h"
#include "probes/binary/symbol_names.h"
#include "probes/binary/system_libraries.h"

namespace vt {
namespace {

bool exports(const Binary& binary, const Import& wanted) {
  return binary.symbols && binary.symbols->exports(wanted);
}

// What the libraries of a file that were not found, or could not be read, might hold.
struct UnseenLibraries {
  explicit UnseenLibraries(const Image& image) {
    static const Strings known_by_name{"c",    "m",     "dl",     "rt",     "pthread", "util",
                                       "mvec", "gcc_s", "stdc++", "atomic", "z",       "ld*"};
    for (const Image* each : image.closure()) {
      for (const auto& name : each->binary().needed) {
        const Image* library = each->libraries.at(name);
        if (library != nullptr && library->binary().symbols) continue;
        const std::string bare = bare_library_name(name);
        if (is_torch_library(name)) torch.push_back(bare);
        if (!is_system_library(name, image.binary().format)) may_have_cxx = true;
        if (may_have_cxx || contains(name, "musl") || !any_glob_matches(known_by_name, bare))
          may_have_c = true;
      }
    }
  }

  [[nodiscard]] bool may_have_torch_symbol(const std::string& name) const {
    const bool is_core = is_one_of(outer_namespace(name), {"at", "c10", "caffe2"});
    return std::any_of(torch.begin(), torch.end(), [&](const std::string& library) {
      if (library == "torch_python" || library == "shm") return !is_core;
      return is_one_of(library, {"torch", "torch_cpu", "c10"}) ||
             contains(lower(name), library.substr(library.find('_') + 1, 3));
    });
  }

  Strings torch;
  bool may_have_cxx = false;
  bool may_have_c = false;
};

class SymbolSearch {
 public:
  SymbolSearch(const Image& image, const std::vector<const Binary*>& others)
      : image_(image),
        others_(others),
        unseen_(image),
        uses_package_(image.closure().size() > 1),
        has_torch_(std::any_of(others.begin(), others.end(), [](const Binary* binary) {
          return binary->symbols && bare_library_name(binary->path) == "torch_cpu";
        })) {}

  // Nothing if it is unknown.
  [[nodiscard]] std::optional<bool> is_found(const Import& wanted) const {
    const auto named = image_.libraries.find(wanted.library);
    if (wanted.library.empty())
      return is_anywhere(wanted)         ? std::optional(true)
             : must_be_here(wanted.name) ? std::optional(false)
                                         : std::nullopt;
    if (named == image_.libraries.end() || named->second == nullptr || !named->second->binary().symbols)
      return std::nullopt;
    // ELF names the library only for the version: any loaded file may have the symbol.
    if (image_.binary().format == Format::Elf)
      return exports(named->second->binary(), wanted) || is_anywhere(wanted);
    return is_in_or_behind(*named->second, wanted);
  }

 private:
  [[nodiscard]] bool is_anywhere(const Import& wanted) const {
    return std::any_of(others_.begin(), others_.end(),
                       [&](const Binary* binary) { return exports(*binary, wanted); });
  }

  static std::optional<bool> is_in_or_behind(const Image& library, const Import& wanted) {
    std::vector<const Image*> pending{&library};
    std::optional<bool> answer = false;
    for (std::size_t next = 0; next < pending.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
      const Image* each = pending[next];
      if (each == nullptr || !each->binary().symbols) {
        answer.reset();
        continue;
      }
      if (exports(each->binary(), wanted)) return true;
      for (const auto& name : each->binary().reexported) {
        if (std::find(pending.begin(), pending.end(), each->libraries.at(name)) == pending.end())
          pending.push_back(each->libraries.at(name));
      }
    }
    return answer;
  }

  [[nodiscard]] bool must_be_here(const std::string& name) const {
    if (is_torch_symbol(name)) return (has_torch_ || uses_package_) && !unseen_.may_have_torch_symbol(name);
    // On macOS a symbol is left to be looked up just because a program will have it.
    if (!uses_package_ || image_.binary().format != Format::Elf || is_runtime_symbol(name)) return false;
    return !(name.starts_with("_Z") ? unseen_.may_have_cxx : unseen_.may_have_c);
  }

  const Image& image_;
  const std::vector<const Binary*>& others_;
  UnseenLibraries unseen_;
  bool uses_package_;
  bool has_torch_;
};

Strings missing_versions(const Image& image) {
  Strings missing;
  for (const auto& [name, versions] : image.binary().symbol_versions) {
    const auto library = image.libraries.find(name);
    if (library == image.libraries.end() || library->second == nullptr || !library->second->binary().symbols)
      continue;
    const Strings& defined = library->second->binary().symbols->versions();
    for (const auto& version : versions) {
      // Of a library with no versions at all, the loader only warns.
      if (!defined.empty() && !is_one_of(version, defined)) missing.push_back(join({version, name}, " of "));
    }
  }
  return missing;
}

// The option whose part of PyTorch has this symbol, unless the build is known to have that part.
std::string option_left_out(const std::string& name, const Build& build) {
  static const std::vector<std::pair<std::string, Strings>> parts{
      {"USE_DISTRIBUTED", {"*4c10d*", "*@c10d@*", "*11distributed*", "*@distributed@*"}},
      {"USE_CUDA", {"*4cuda*", "*@cuda@*", "aoti_torch_*cuda*"}},
      {"USE_ROCM", {"*3hip*", "*@hip@*"}},
      {"USE_XPU", {"*3xpu*", "*@xpu@*", "aoti_torch_*xpu*"}},
      {"USE_MPS", {"*3mps*", "aoti_torch_mps*"}},
      {"USE_MKLDNN", {"*mkldnn*", "*onednn*"}}};
  for (const auto& [option, patterns] : parts) {
    if (!any_glob_matches(patterns, name)) continue;
    const bool is_on = parse_bool(value_or_empty(build.settings, option)).value_or(false) ||
                       has_compiler_flag(build, "-D" + option);
    return is_on ? "" : option;
  }
  return "";
}

std::string likely_cause(const Binary& user, const std::vector<Import>& imports, const Build& build) {
  if (const std::string abi = abi_of_imports(imports, user.format);
      !abi.empty() && !build.abi.empty() && abi != build.abi)
    return "it was built with " + abi_title(abi) + ", and libtorch with " + abi_title(build.abi);
  std::set<std::string> causes;
  for (const auto& wanted : imports) {
    const bool is_torch = is_torch_symbol(wanted.name) || is_torch_library(wanted.library);
    const std::string option = is_torch ? option_left_out(wanted.name, build) : "";
    causes.insert(!option.empty() ? "a feature is left out of this libtorch (" + option + ')'
                  : is_torch      ? "it was built for another version of torch" +
                                   (build.version.empty() ? "" : " than " + build.version)
                             : "a source file or library was left out of its link, or it was linked with "
                               "another version of a library");
  }
  return causes.empty() ? "that library is older than the one that it was linked with"
                        : join({causes.begin(), causes.end()}, "; ");
}

}  // namespace

MissingSymbols find_missing_symbols(const Image& image, const std::vector<const Binary*>& others) {
  MissingSymbols missing;
  if (!image.binary().symbols) return missing;
  missing.versions = missing_versions(image);
  const SymbolSearch search(image, others);
  for (const auto& wanted : image.binary().symbols->imports()) {
    const auto found = search.is_found(wanted);
    if (found && *found) ++missing.resolved;
    if (found && !*found) missing.imports.push_back(wanted);
  }
  return missing;
}

std::string describe_missing_symbols(const Binary& user, const MissingSymbols& missing, const Build& build,
                                     const std::string& lacking) {
  constexpr std::size_t kShown = 4;
  Strings wants;
  if (!missing.imports.empty()) wants.push_back(count_of(missing.imports.size(), "symbol"));
  if (!missing.versions.empty()) wants.push_back("the version " + first_few(missing.versions));
  Strings lines{user.path + " needs " + join(wants, " and ") + " that " + lacking + " lacks"};
  for (std::size_t i = 0; i < std::min(kShown, missing.imports.size()); ++i) {
    const Import& wanted = missing.imports[i];
    lines.push_back("  " + readable_symbol(wanted.name) +
                    (wanted.version.empty() ? "" : '@' + wanted.version) +
                    (wanted.library.empty() ? "" : ", from " + file_name(wanted.library)));
  }
  lines.push_back("  likely cause: " + likely_cause(user, missing.imports, build));
  return join(lines, "\n");
}

std::string abi_of_imports(const std::vector<Import>& imports, const OrOther<Format>& format) {
  std::set<std::string> seen;
  for (const auto& wanted : imports) {
    if (format == Format::Pe && wanted.name.starts_with("_Z")) return "mingw";
    seen.insert(abi_of_symbol(wanted.name));
  }
  // Code for the new ABI also uses some of the old one's symbols, through exceptions.
  for (const char* abi : {"libc++", "cxx11", "pre-cxx11"}) {
    if (seen.contains(abi)) return abi;
  }
  return "";
}

std::string abi_title(const std::string& abi) {
  static const StringMap titles{{"cxx11", "the new libstdc++ ABI (_GLIBCXX_USE_CXX11_ABI=1)"},
                                {"pre-cxx11", "the old libstdc++ ABI (_GLIBCXX_USE_CXX11_ABI=0)"},
                                {"libc++", "libc++"},
                                {"msvc", "Microsoft's C++ ABI"},
                                {"mingw", "MinGW's C++ ABI"}};
  return value_or_empty(titles, abi);
}

}  // namespace vt
