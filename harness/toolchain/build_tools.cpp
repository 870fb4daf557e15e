#include "harness/toolchain/build_tools.h"

#include "harness/model/error.h"
#include "harness/os/machine.h"
#include "probes/script/shell_words.h"

namespace vt {

namespace {

constexpr const char* kNoCompiler = "no C++ compiler is on PATH";

bool has_cmake() { return !find_program("cmake").empty() && !find_program(build_tool()).empty(); }

// Empty if there is none. Throws Unverified if a variable names one that is not there.
Strings look_for_compiler(const Target& target) {
  const Strings cross_names = cross_compiler_names(target);
  const bool cross = !cross_names.empty();
  for (const char* variable : {"VERIFY_TORCH_CXX", "CXX"}) {
    Strings words = words_of(environment_variable(variable));
    if (is_file(environment_variable(variable))) words = {environment_variable(variable)};
    if (words.empty() || (cross && variable == std::string("CXX"))) continue;
    if (find_program(words[0]).empty())
      throw Unverified(variable + (" names " + words[0]) + ", which is no program here");
    words[0] = find_program(words[0]);
    // The worker must run on every CPU, and compute its references exactly.
    std::erase_if(words, [](const std::string& word) {
      return any_glob_matches({"-march=*", "-mcpu=*", "-mavx*", "-mfma", "-O*", "-ffast-math"}, word);
    });
    return words;
  }
  for (const auto& name : cross ? cross_names : Strings{"c++", "g++", "clang++"}) {
    if (const auto path = find_program(name); !path.empty()) return {path};
  }
  return {};
}

}  // namespace

Strings find_compiler(const Target& target) {
  Strings compiler = look_for_compiler(target);
  if (!compiler.empty()) return compiler;
  throw Unverified(
      kNoCompiler +
      std::string(": install g++ or clang, set CXX, or give a --worker that --save-worker made elsewhere") +
      advice_without_compiler(target));
}

std::string missing_build_tool(const Target& target) try {
  if (look_for_compiler(target).empty()) return kNoCompiler;
  return has_cmake() ? "" : "CMake, or ninja and make, are not on PATH";
} catch (const Unverified& error) {
  return error.what();
}

std::string advice_without_compiler(const Target& target) {
  if (target.host.os == Os::MacOS)
    return ". --bridge prebuilt needs neither headers nor a compiler, but has never been tried on macOS";
  return "";
}

Environment clean_build_environment() {
  Environment environment{{"LC_ALL", "C"}, {"NINJA_STATUS", "[%f/%t] "}};
  const Strings patterns{"CMAKE_*",
                         "CC",
                         "CXX",
                         "C*FLAGS",
                         "LDFLAGS",
                         "MAKEFLAGS",
                         "MFLAGS",
                         "MAKELEVEL",
                         "CPATH",
                         "C*_INCLUDE_PATH",
                         "TORCH_INSTALL_PREFIX",
                         "MACOSX_DEPLOYMENT_TARGET",
                         "DESTDIR"};
  for (const auto& name : environment_names()) {
    if (any_glob_matches(patterns, name)) environment[name] = std::nullopt;
  }
  return environment;
}

std::string build_tool() { return find_program("ninja").empty() ? "make" : "ninja"; }

Strings cmake_configure_command(const Target& target, const fs::path& source, const fs::path& build) {
  const Strings compiler = find_compiler(target);
  if (!has_cmake()) {
    throw Unverified(
        "compiling the worker needs cmake, and ninja or make: install them, or give a --worker that "
        "--save-worker made elsewhere" +
        advice_without_compiler(target));
  }
  Strings command{"cmake",
                  "-S",
                  source,
                  "-B",
                  build,
                  "-G",
                  build_tool() == "ninja" ? "Ninja" : "Unix Makefiles",
                  "--no-warn-unused-cli",
                  "-DCMAKE_CXX_COMPILER=" + join(compiler, ";")};
  if (target.host.os == Os::MacOS) {
    command.push_back("-DCMAKE_OSX_ARCHITECTURES=" + target.host.arch.name());
  } else if (target.foreign) {
    command.insert(command.end(), {"-DCMAKE_SYSTEM_NAME=" + os_title(target.host.os),
                                   "-DCMAKE_SYSTEM_PROCESSOR=" + gnu_name(target.host.arch)});
  }
  return command;
}

}  // namespace vt
