#include <sstream>
#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/files.h"
#include "probes/script/assignments.h"
#include "suites/expect/expectations.h"
#include "suites/expect/options.h"

namespace vt {
namespace {

const StringMap kAliases{{"CMAKE_BUILD_TYPE", "BUILD_TYPE"},
                         {"CMAKE_OSX_DEPLOYMENT_TARGET", "MACOSX_DEPLOYMENT_TARGET"},
                         {"CMAKE_OSX_ARCHITECTURES", "arch"},
                         {"TORCH_BUILD_VERSION", "PYTORCH_BUILD_VERSION"},
                         {"GLIBCXX_USE_CXX11_ABI", "_GLIBCXX_USE_CXX11_ABI"},
                         {"USE_ONEDNN", "USE_MKLDNN"}};
// Too common as variables to be taken from a file.
const StringMap kCommandLineAliases{{"ARCH", "arch"},
                                    {"VERSION", "PYTORCH_BUILD_VERSION"},
                                    {"TORCH_VERSION", "PYTORCH_BUILD_VERSION"},
                                    {"ABI", "_GLIBCXX_USE_CXX11_ABI"}};
const std::map<std::string, Strings> kChoices{
    {"BLAS",
     {"MKL", "OpenBLAS", "Accelerate", "Eigen", "BLIS", "FlexiBLAS", "ATLAS", "APL", "NVPL", "Generic"}},
    {"BUILD_TYPE", {"Release", "Debug", "RelWithDebInfo", "MinSizeRel", "RelWithAssert", "None"}},
    {"ATEN_THREADING", {"OMP", "NATIVE", "TBB"}},
    {"arch", {"x86_64", "arm64", "universal2", "x86", "arm", "ppc64le", "s390x", "riscv64", "loongarch64"}}};
const Strings kVersionKeys{"PYTORCH_BUILD_VERSION", "MACOSX_DEPLOYMENT_TARGET"};

const Strings& known_keys() {
  static const Strings keys = [] {
    Strings all{"DEBUG", "REL_WITH_DEB_INFO", "BUILD_TEST", "_GLIBCXX_USE_CXX11_ABI"};
    for (const auto& option : switches()) all.emplace_back(option.key);
    for (const auto& [key, choices] : kChoices) all.push_back(key);
    all.insert(all.end(), kVersionKeys.begin(), kVersionKeys.end());
    all.insert(all.end(), traceless_options().begin(), traceless_options().end());
    return all;
  }();
  return keys;
}

std::string canonical_choice(const std::string& key, const std::string& value) {
  static const StringMap synonyms{
      {"veclib", "accelerate"}, {"open", "openblas"},           {"flame", "blis"},
      {"armpl", "apl"},         {"arm64;x86_64", "universal2"}, {"x86_64;arm64", "universal2"}};
  const std::string word =
      synonyms.contains(lower(value)) ? synonyms.at(lower(value)) : parse_arch(value).name();
  for (const auto& choice : kChoices.at(key)) {
    if (lower(choice) == word) return choice;
  }
  return "";
}

void normalise_value(Expectation& expectation) {
  auto& [key, value, source, doubt] = expectation;
  value = trim(value);
  if (!doubt.empty() || is_one_of(key, traceless_options())) return;
  const auto reject = [&](const std::string& wanted) {
    throw Unverified(expectation.source + ": " + expectation.key + '=' + expectation.value + " is not " +
                     wanted);
  };
  if (kChoices.contains(key)) {
    const std::string choice = canonical_choice(key, value);
    if (choice.empty())
      reject("one of " + join(kChoices.at(key), ", ") + suggestion(value, kChoices.at(key)));
    value = choice;
  } else if (is_one_of(key, kVersionKeys)) {
    if (value.starts_with('v')) value.erase(0, 1);
    const char* allowed =
        key == "MACOSX_DEPLOYMENT_TARGET" ? "0123456789." : "0123456789.+-_!abcdefghijklmnopqrstuvwxyz";
    if (value.empty() || value[0] < '0' || value[0] > '9' ||
        lower(value).find_first_not_of(allowed) != std::string::npos)
      reject("a version");
  } else {
    const auto on = value == "cxx11" ? true : value == "pre-cxx11" ? false : parse_bool(value);
    if (!on) reject("true or false (1, 0, ON, OFF, ...)");
    value = on.value_or(false) ? "1" : "0";
  }
}

void set_expectation(Expectations& all, const Expectation& expectation) {
  std::erase_if(all, [&](const Expectation& earlier) { return earlier.key == expectation.key; });
  if (!expectation.value.empty() || !expectation.doubt.empty()) all.push_back(expectation);
}

// Word processors and web pages put these where a shell wants plain ones. Such a line did not set
// the option for the build either.
void refuse_typography(const std::string& text, const std::string& file_name) {
  static const StringMap names{{"\u00a0", "a no-break space"}, {"\u200b", "a zero-width space"},
                               {"\u201c", "a curly quote"},    {"\u201d", "a curly quote"},
                               {"\u2018", "a curly quote"},    {"\u2019", "a curly quote"}};
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string code = trim(line.substr(0, line.find('#')));
    if (!contains(code, "=") || any_glob_matches({"echo*", "printf*", "rem *", "::*", "//*"}, lower(code)))
      continue;
    for (const auto& [character, name] : names) {
      const auto is_mentioned = [&](const std::string& key) { return key != "arch" && contains(code, key); };
      if (contains(code, character) && std::any_of(known_keys().begin(), known_keys().end(), is_mentioned))
        throw Unverified(
            fmt::format("{}:{}: this line has {}, which a shell takes for a letter. Type it again", file_name,
                        number, name));
    }
  }
}

Expectation from_command_line(const std::string& pair) {
  const auto equals = pair.find('=');
  if (equals == std::string::npos)
    throw Unverified("--expect " + pair + ": write KEY=VALUE, as in USE_MKL=1");
  std::string key = upper(trim(pair.substr(0, pair.find_first_of(":="))));
  if (key.starts_with("-D")) key.erase(0, 2);
  for (const auto* aliases : {&kAliases, &kCommandLineAliases}) {
    if (aliases->contains(key)) key = aliases->at(key);
  }
  if (!is_one_of(key, known_keys())) {
    const std::string near = suggestion(key, known_keys());
    throw Unverified("--expect: unknown key " + key +
                     (!near.empty() ? near
                      : is_one_of("USE_" + key, known_keys())
                          ? " (did you mean USE_" + key + "?)"
                          : " (keys are PyTorch's USE_* options, BLAS, BUILD_TYPE, DEBUG, BUILD_TEST, "
                            "MACOSX_DEPLOYMENT_TARGET, version, abi and arch)"));
  }
  Expectation expectation{key, pair.substr(equals + 1), "--expect"};
  normalise_value(expectation);
  return expectation;
}

}  // namespace

Expectations expectations_in(std::string_view file_content, const std::string& file_name) {
  Expectations all;
  const std::string text = decoded_text(file_content, file_name);
  refuse_typography(text, file_name);
  for (const auto& [name, value, line, doubt] : read_assignments(text, file_name)) {
    Expectation expectation{kAliases.contains(name) ? kAliases.at(name) : name, value,
                            file_name + ':' + std::to_string(line), doubt};
    if (name == "arch" || name == "PYTORCH_BUILD_NUMBER") continue;
    if (!is_one_of(expectation.key, known_keys())) {
      // PyTorch ignores a misspelt option too, so it gets a warning.
      const std::string near =
          upper(name).starts_with("USE_") && name.size() > 6 ? suggestion(name, known_keys()) : "";
      if (near.empty()) continue;
      expectation.doubt = "it is no PyTorch option known here" + near;
    }
    set_expectation(all, expectation);
  }
  for (auto& expectation : all) normalise_value(expectation);
  return all;
}

Expectations gather_expectations(const ExpectOptions& options) {
  Expectations all;
  for (const auto& file : options.files) {
    constexpr std::size_t kLargestFile = std::size_t{4} << 20U;
    const Expectations found = expectations_in(read_file(file, kLargestFile), file);
    if (found.empty())
      throw Unverified(file +
                       " sets none of PyTorch's build options (USE_*, BLAS, BUILD_TYPE, ...) as NAME=VALUE");
    for (const auto& expectation : found) set_expectation(all, expectation);
  }
  for (const auto& pair : options.pairs) set_expectation(all, from_command_line(pair));
  return all;
}

}  // namespace vt
