#include "probes/binary/symbol_names.h"

#include "harness/os/names.h"

namespace vt {
namespace {

// ?add@Tensor@at@@... is at::Tensor::add. Microsoft's scheme is followed only through plain names.
std::string readable_msvc_symbol(const std::string& name) {
  const bool is_special = name.starts_with("??0") || name.starts_with("??1");
  const std::string scopes = name.substr(0, name.find("@@")).substr(is_special ? 3 : 1);
  Strings parts = split(scopes, "@");
  if (parts.empty() || contains(scopes, "?")) return name;
  if (is_special) parts.insert(parts.begin(), (name[2] == '1' ? "~" : "") + parts[0]);
  std::reverse(parts.begin(), parts.end());
  return join(parts, "::") + " (" + name + ')';
}

std::string demangled_if_small(const std::string& name) {
  // Each S may repeat an earlier part, so a made-up name could grow without bound.
  return std::count(name.begin(), name.end(), 'S') <= 40 && name.size() < 1000 ? demangled_in_full(name)
                                                                               : name;
}

bool is_maths_function(std::string name) {
  static const Strings stems = split(
      "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh sincos exp exp2 exp10 expm1 log "
      "log2 log10 "
      "log1p logb ilogb pow sqrt cbrt hypot erf erfc lgamma tgamma j0 j1 jn y0 y1 yn ceil floor trunc round "
      "lround "
      "llround rint lrint llrint nearbyint fmod remainder remquo fma fmax fmin fdim fabs frexp ldexp modf "
      "scalbn "
      "scalbln nextafter copysign nan abs arg proj",
      " ");
  const auto is_stem = [](const std::string& word) {
    return is_one_of(word, stems) || (word.starts_with('c') && is_one_of(word.substr(1), stems));
  };
  if (name.ends_with("_r")) name.resize(name.size() - 2);
  return is_stem(name) ||
         ((name.ends_with('f') || name.ends_with('l')) && is_stem(name.substr(0, name.size() - 1)));
}

}  // namespace

std::string readable_symbol(const std::string& name) {
  constexpr std::size_t kLongest = 160;
  std::string text = name.starts_with('?') ? readable_msvc_symbol(name) : demangled_if_small(name);
  for (const std::string space : {"std::__cxx11::", "std::__1::", "std::"}) {
    const std::string inner = space == "std::__1::" ? space : "std::";
    text = replace_all(
        text,
        join({space, "basic_string<char, ", inner, "char_traits<char>, ", inner, "allocator<char> >"}, ""),
        space + "string");
  }
  return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

std::string short_symbol(const std::string& name) {
  if (!name.starts_with('?')) return demangled(name);
  const std::string readable = readable_msvc_symbol(name);
  return readable.substr(0, std::min<std::size_t>(readable.find(' '), 120));
}

std::string outer_namespace(const std::string& name) {
  if (!name.starts_with("_Z")) return "";
  // Past the marks of tables, guards, thunks and const, to the first name.
  const bool is_thunk = name.starts_with("_ZTh") || name.starts_with("_ZTv");
  const auto at = name.find_first_not_of("TVISGZNKRO", is_thunk ? name.find('N') : 2);
  if (at == std::string::npos) return "";
  if (name[at - 1] == 'S' && contains("tabsiod", name.substr(at, 1))) return "std";
  const auto letters = name.find_first_not_of("0123456789", at);
  if (!contains(name.substr(0, at), "N") || letters == at || letters > at + 2) return "";
  return name.substr(letters, std::stoul(name.substr(at, letters - at)));
}

bool is_torch_symbol(const std::string& name) {
  static const Strings namespaces{"at", "c10", "c10d", "torch", "caffe2"};
  static const Strings functions{"aoti_torch_*", "torch_library_*", "torch_call_dispatcher", "THP*",
                                 "_Z*THP*"};
  return is_one_of(outer_namespace(name), namespaces) || any_glob_matches(functions, name);
}

bool is_zlib_symbol(const std::string& name) {
  return any_glob_matches(
      {"inflate*", "deflate*", "compress*", "uncompress*", "crc32*", "adler32*", "gz*", "zlib*", "zError"},
      name);
}

bool is_runtime_symbol(const std::string& name) {
  if (name.starts_with("__kmpc_")) return false;  // LLVM's OpenMP runtime, which GCC's does not stand in for
  const std::string space = outer_namespace(name);
  if (space == "std" || space.starts_with("__")) return true;
  // The global new and delete, tables of built-in types, and vector maths.
  if (name.starts_with("_Z"))
    return any_glob_matches({"_Zn*", "_Zd*", "_ZTI?", "_ZTI??", "_ZTI???", "_ZGV?N*v_*"}, name);
  // glibc's symbols have a version unless their library was left out of the link, so the parts that often are
  // stand here in full, and of libc itself what a compiler calls.
  static const Strings patterns = split(
      "_* Py* pthread_* sem_* shm_* clock_* timer_* aio_* mq_* dl* openpty forkpty fe* mem* str* wcs* "
      "*printf *alloc "
      "free abort exit puts putchar getenv fopen fclose fread fwrite fflush fput* stdout stderr environ bcmp "
      "qsort "
      "open close read write",
      " ");
  return any_glob_matches(patterns, name) || is_maths_function(name) || is_zlib_symbol(name);
}

std::string abi_of_symbol(const std::string& name) {
  if (!name.starts_with("_Z")) return "";
  if (contains(name, "St3__1")) return "libc++";
  if (contains(name, "7__cxx11") || contains(name, "B5cxx11")) return "cxx11";
  return contains(name, "Ss") && contains(readable_symbol(name) + demangled_if_small(name), "std::string")
             ? "pre-cxx11"
             : "";
}

}  // namespace vt
