#include "probes/install/activation.h"

namespace vt {

Assignments activation_variables(const fs::path& folder, bool (*matters)(const std::string& name)) {
  fs::path prefix = folder;
  while (!is_folder(prefix / "conda-meta")) {
    if (prefix == prefix.parent_path()) return {};
    prefix = prefix.parent_path();
  }
  const ScriptContext context{[&](const std::string& name) { return matters(name) ? name : ""; },
                              [](const fs::path& file) { return read_if_present(file); }};
  Assignments variables;
  for (const auto& script : expand(prefix, "etc/conda/activate.d/*.sh")) {
    try {
      for (const auto& setting : read_script(read_if_present(script), script, context).settings) {
        if (setting.doubt.empty() && !setting.value.empty()) variables.push_back(setting);
      }
    } catch (const std::runtime_error&) {
      continue;  // another package's script, which is no part of the build
    }
  }
  return variables;
}

}  // namespace vt
