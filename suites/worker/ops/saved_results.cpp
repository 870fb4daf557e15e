#include "suites/worker/ops/saved_results.h"

#include <cstdlib>
#include <fstream>
#include "harness/protocol/channel.h"
#include "harness/protocol/test_names.h"
#include "harness/worker/runner/check.h"
#include "harness/worker/system/files.h"

namespace vt::ops {
namespace {

std::streamsize bytes_in(const Reals& values) {
  return static_cast<std::streamsize>(values.size() * sizeof(double));
}

std::string text_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_saving_results() { return std::getenv(channel::kSaveResultsVariable) != nullptr; }

std::string trusted_name() { return text_of(channel::kTrustedNameVariable); }

std::string about_other_build() { return text_of(channel::kOtherBuildVariable); }

void save_results(const std::string& check_id, const SavedResults& results) {
  const auto folder = path_in_variable(channel::kSaveResultsVariable);
  if (folder.empty()) return;
  std::ofstream file(folder / channel::results_file_name(check_id), std::ios::binary);
  for (const auto& [key, outputs] : results) {
    for (const auto& values : outputs) {
      file << key << '\n' << values.size() << '\n';
      file.write(reinterpret_cast<const char*>(values.data()), bytes_in(values));
    }
  }
  if (!file.flush()) give_up("its results cannot be saved in " + folder.string());
}

SavedResults trusted_results(const std::string& check_id) {
  const auto folder = path_in_variable(channel::kTrustedResultsVariable);
  if (folder.empty()) return {};
  SavedResults results;
  std::ifstream file(folder / channel::results_file_name(check_id), std::ios::binary);
  for (std::string key, count; std::getline(file, key) && std::getline(file, count);) {
    Reals values(std::stoul(count));
    if (!file.read(reinterpret_cast<char*>(values.data()), bytes_in(values))) return {};
    results[key].push_back(std::move(values));
  }
  return results;
}

}  // namespace vt::ops
