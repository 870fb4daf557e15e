#include "harness/locate/compile_database.h"

#include <nlohmann/json.hpp>
#include "probes/script/shell_words.h"

namespace vt {

std::map<std::string, Compilation> read_compilations(const fs::path& database, const Strings& sources) try {
  std::multimap<std::string, Compilation> found;
  for (const auto& entry : nlohmann::json::parse(read_if_present(database))) {
    const std::string source = file_name(entry.at("file").get<std::string>());
    if (!is_one_of(source, sources)) continue;
    const fs::path folder = entry.at("directory").get<std::string>();
    const std::string command = entry.at("command");
    const Strings words = words_of(command);
    const auto flag = std::find(words.begin(), words.end(), "-o");
    if (words.end() - flag < 2 || !contains(flag[1], "torch_cpu.dir")) continue;
    found.emplace(source,
                  Compilation{(folder / flag[1]).string(), "cd " + shell_quote(folder) + " && " + command});
  }
  std::map<std::string, Compilation> unique;
  for (const auto& entry : found) {
    if (found.count(entry.first) == 1) unique.insert(entry);
  }
  return unique;
} catch (const nlohmann::json::exception&) {
  return {};
}

}  // namespace vt
