#include "probes/install/settings.h"

#include <utility>

#include "harness/model/encoding.h"
#include "harness/model/version.h"
#include "probes/install/python_package.h"

namespace vt {
namespace {

std::string on_off(bool on) { return on ? "ON" : "OFF"; }

std::string defined_value(const std::string& header, const std::string& name) {
  return trim(between(header, "#define " + name + ' ', "\n"));
}

// Rows like {"USE_MKL", "ON"} and {"CXX_FLAGS", R"PYT(...)PYT"}.
void read_settings_table(StringMap& settings, const std::string& header) {
  for (const auto& line : split(between(header, "CAFFE2_BUILD_STRINGS", "\n}"), "\n")) {
    const std::string key = between(line, "{\"", "\"");
    const std::string value =
        contains(line, "R\"PYT(") ? between(line, "R\"PYT(", ")PYT\"") : between(line, "\", \"", "\"}");
    if (!key.empty() && !value.empty()) settings[key] = value;
  }
}

void read_config_header(StringMap& settings, const std::string& header) {
  static const StringMap macros{{"AT_MKL_ENABLED()", "USE_MKL"},
                                {"AT_MKLDNN_ENABLED()", "USE_MKLDNN"},
                                {"AT_MKLDNN_ACL_ENABLED()", "USE_MKLDNN_ACL"},
                                {"AT_NNPACK_ENABLED()", "USE_NNPACK"},
                                {"AT_BUILD_WITH_BLAS()", "USE_BLAS"},
                                {"AT_BUILD_WITH_LAPACK()", "USE_LAPACK"},
                                {"AT_KLEIDIAI_ENABLED()", "USE_KLEIDIAI"},
                                {"AT_BLAS_USE_CBLAS_DOT()", "PYTORCH_BLAS_USE_CBLAS_DOT"}};
  for (const auto& [macro, key] : macros) {
    if (const auto on = parse_bool(defined_value(header, macro))) settings[key] = on_off(*on);
  }
  if (const auto openmp = parse_bool(defined_value(header, "AT_PARALLEL_OPENMP")))
    settings["ATEN_THREADING"] = *openmp ? "OMP" : "NATIVE";
}

// The macros that the CMake config defines for its users show which distributed parts exist.
void read_exported_targets(StringMap& settings, const std::string& targets) {
  if (!contains(targets, "torch_cpu")) return;
  static const StringMap definitions{{"USE_DISTRIBUTED", "USE_DISTRIBUTED"},
                                     {"USE_C10D_GLOO", "USE_GLOO"},
                                     {"USE_C10D_MPI", "USE_MPI"},
                                     {"USE_TENSORPIPE", "USE_TENSORPIPE"}};
  for (const auto& [definition, key] : definitions) settings[key] = on_off(contains(targets, definition));
  settings.emplace("USE_CUDA", on_off(contains(targets, "add_library(torch_cuda ")));
}

}  // namespace

const Strings& settings_files() {
  static const Strings names{"ATen/Config.h",
                             "caffe2/core/macros.h",
                             "torch/headeronly/version.h",
                             "torch/csrc/api/include/torch/version.h",
                             "Caffe2/Caffe2Targets.cmake",
                             "torch/version.py",
                             "build-version"};
  return names;
}

void read_settings(Build& build, const StringMap& texts) {
  const auto text = [&](const char* name) { return with_plain_newlines(value_or_empty(texts, name)); };
  read_settings_table(build.settings, text("caffe2/core/macros.h"));
  read_config_header(build.settings, text("ATen/Config.h"));
  read_exported_targets(build.settings, text("Caffe2/Caffe2Targets.cmake"));

  const std::string header =
      text("torch/headeronly/version.h") + text("torch/csrc/api/include/torch/version.h");
  const auto part = [&](const std::string& name) { return defined_value(header, "TORCH_VERSION_" + name); };
  const std::string python = replace_all(text("torch/version.py"), "\"", "'");
  std::string package_version = between(python, "__version__ = '", "'");
  if (package_version.empty()) package_version = trim(text("build-version"));
  if (!package_version.empty()) build.settings["PYTORCH_BUILD_VERSION"] = package_version;
  // Slim images drop the headers. The line may have a type: "cuda: Optional[str] = '13.0'".
  if (const std::string cuda = between(between(python, "\ncuda", "\n"), "'", "'"); !cuda.empty())
    build.settings.emplace("CUDA_VERSION", cuda);
  if (const auto debug = parse_bool(between(python, "\ndebug = ", "\n")))
    build.settings["DEBUG"] = on_off(*debug);
  build.version = !part("MAJOR").empty() ? part("MAJOR") + '.' + part("MINOR") + '.' + part("PATCH")
                                         : leading_numbers(package_version);
}

std::string find_compiler_flags(const Bytes& cpu_library) {
  // Every build's flags have this one, with other options around it.
  constexpr std::uint64_t kReach = 8192;
  for (const char* mark : {" -DUSE_PTHREADPOOL", "-fvisibility-inlines-hidden", " /bigobj"}) {
    if (const auto at = cpu_library.find(mark)) {
      const std::uint64_t start = *at - std::min(*at, kReach);
      const std::string before = cpu_library.read(start, *at - start);
      return trim(before.substr(before.rfind('\0') + 1) + cpu_library.c_string(*at));
    }
  }
  return "";
}

std::string find_abi(const Bytes& c10_library, const OrOther<Format>& format) {
  if (format == Format::Pe) return "msvc";
  if (format == Format::MachO || c10_library.find("NSt3__112basic_string")) return "libc++";
  // c10::Error's constructor takes a std::string; other symbols may come from a static libstdc++.
  return c10_library.find("_ZN3c105ErrorC1ENS_14SourceLocationESs") ? "pre-cxx11" : "cxx11";
}

void describe_build(Build& build, const Layout& layout, const OrOther<Arch>& preferred_arch) {
  StringMap texts;
  for (const auto& name : settings_files()) texts[name] = read_if_present(layout.find_header(name));
  if (!layout.cmake_folder.empty()) {
    texts["Caffe2/Caffe2Targets.cmake"] =
        read_if_present(layout.cmake_folder.parent_path() / "Caffe2/Caffe2Targets.cmake");
  }
  texts["torch/version.py"] = read_if_present(layout.prefix / "version.py");
  texts["build-version"] = read_if_present(layout.prefix / "build-version");
  read_settings(build, texts);
  build.has_python_package = !find_python_package(layout).empty();

  const auto slices = read_binary_file(layout.cpu_library);
  if (slices.empty()) throw Corrupt("it is no library");
  const auto preferred = std::find_if(slices.begin(), slices.end(),
                                      [&](const Binary& slice) { return slice.arch == preferred_arch; });
  const Binary& slice = preferred != slices.end() ? *preferred : slices[0];
  build.arch = slice.arch;
  build.os = os_of(slice.format);
  build.needed = slice.needed;
  for (const auto& library : {layout.c10_library, layout.cuda_library}) {
    if (const auto other = library.empty() ? std::nullopt : readable_binary(library))
      build.needed->insert(build.needed->end(), other->needed.begin(), other->needed.end());
  }
  if (!layout.c10_library.empty()) build.abi = find_abi(BinaryFile(layout.c10_library).bytes(), slice.format);
}

void add_runtime(Build& build, Runtime runtime) {
  // "A=1, B=-Wl,x, C=ON, ": a value may hold commas, so only ", NAME=" starts another setting.
  const std::string line = ", " + between(runtime.config, "Build settings: ", "\n");
  std::string key;
  for (std::size_t at = 0, next = 0; at < line.size(); at = next) {
    next = std::min(line.find(", ", at + 2), line.size());
    const std::string piece = line.substr(at + 2, next - at - 2);
    const auto name_end = piece.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (name_end != 0 && name_end != std::string::npos && piece[name_end] == '=') {
      key = piece.substr(0, name_end);
      build.settings[key] = trim(piece.substr(name_end + 1));
    } else if (!key.empty() && !piece.empty()) {
      build.settings[key] += ", " + piece;
    }
  }
  if (build.settings.contains("TORCH_VERSION")) build.version = build.settings["TORCH_VERSION"];
  if (build.version.empty()) build.version = runtime.header_version;
  build.runtime = std::move(runtime);
}

std::string lost_gpu_part(const Build& as_installed, const Runtime& runtime) {
  if (runtime.features.contains("cuda-built") || runtime.features.contains("cuda-unloadable")) return "";
  Build loaded;
  add_runtime(loaded, runtime);
  for (const char* key : {"USE_CUDA", "USE_ROCM"}) {
    for (const Build* build : {&as_installed, &std::as_const(loaded)}) {
      if (parse_bool(value_or_empty(build->settings, key)) == true) return key;
    }
  }
  return "";
}

OrOther<Level> dispatch_level(const std::string& config) {
  const std::string level = lower(trim(between(config, "CPU capability usage: ", "\n")));
  return level == "no avx"          ? Level::Default
         : level.starts_with("sve") ? Level::Sve
                                    : OrOther<Level>::named(level);
}

}  // namespace vt
