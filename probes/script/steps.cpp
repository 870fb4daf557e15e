#include "probes/script/steps.h"

#include "probes/script/cmake_definitions.h"

namespace vt {
namespace {

bool has_word(const Strings& words, const Strings& patterns) {
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return any_glob_matches(patterns, word); });
}

bool builds_python_package(const Strings& words) {
  if (has_word(words, {"setup.py", "*/setup.py"})) return !has_word(words, {"clean", "--version", "--help"});
  if (has_word(words, {"*pip*"}) && has_word(words, {"install", "wheel"}))
    return has_word(words, {".", "./", ".[*]", "-e", "-ve", "--editable", "--no-build-isolation"});
  return has_word(words, {"*build_libtorch.py", "%pyproject_wheel", "%py3_build"}) ||
         contains(join(words, " ") + ' ', " -m build ");
}

}  // namespace

BuildStep step_of(const Strings& words) {
  if (words.empty()) return BuildStep::Other;
  const std::string program = replace_all(lower(file_name(words[0])), ".exe", "");
  if (is_one_of(program, {"echo", "printf", "sed", "grep", "cat", "cp", "mv", "git", "patch", "[", "[[",
                          "test", "which", "command", "chmod", "rm", "ls"}))
    return BuildStep::Other;
  if (builds_python_package(words)) return BuildStep::Builds;
  if (any_glob_matches({"*cmake", "cmake3"}, program))
    return has_word(words, {"--build", "--install", "--version", "-E", "-P"}) ? BuildStep::MayBuild
                                                                              : BuildStep::Configures;
  const bool may_build =
      words[0].starts_with("./") || words[0].find(kUnknownPart) != std::string::npos ||
      any_glob_matches({"*make", "ninja", "*sh", "*.bat", "*.py", "python*", "docker", "podman", "*build*"},
                       program) ||
      (words.size() > 1 &&
       has_word({words[1], words[std::min<std::size_t>(2, words.size() - 1)]}, {"build", "cmake"}) &&
       !is_preparation(words));
  return may_build ? BuildStep::MayBuild : BuildStep::Other;
}

bool is_preparation(const Strings& words) {
  return words.empty() ||
         is_one_of(words[0], {"cd", "pushd", "popd", "mkdir", "rm", "cp", "ln", "tar", "echo", "unset",
                              "source", "."}) ||
         has_word({words.begin() + 1, words.end()},
                  {"install", "update", "clone", "checkout", "submodule", "activate"});
}

}  // namespace vt
