#include "harness/toolchain/worker_inputs.h"

#include "harness/model/error.h"
#include "harness/os/input_record.h"
#include "harness/toolchain/headers.h"

namespace vt {
namespace {

// A name is an absolute path, or one of these and a relative path.
const std::string kInLibtorch = "libtorch:";
std::string beside_checks_file(std::size_t index) { return "checks" + std::to_string(index + 1) + ':'; }

std::string folder_of_checks(const std::string& checks_file) {
  return absolute_path(checks_file).parent_path() / "";
}

// "" for what the worker's other keys cover: our own sources, and the bridge's system headers.
std::string name_of_input(const Subject& subject, const WorkerOptions& options, const CompiledPart& part,
                          const std::string& file) {
  if (file.starts_with(part.build_folder.string()) ||
      file.starts_with(subject.installation.sources().string()))
    return "";
  if (const std::string name = name_among_headers(subject.layout, file); !name.empty())
    return kInLibtorch + name;
  if (part.name == "bridge") return "";
  const Strings& checks = options.own_checks;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    if (const std::string folder = folder_of_checks(checks[i]); file.starts_with(folder))
      return beside_checks_file(i) + file.substr(folder.size());
  }
  return file;
}

std::optional<fs::path> find_input(const Subject& subject, const WorkerOptions& options,
                                   const std::string& name) {
  if (name.starts_with('/')) return name;
  const std::string relative = name.substr(name.find(':') + 1);
  if (name.starts_with(kInLibtorch)) return subject.layout.find_header(relative);
  const Strings& checks = options.own_checks;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    if (name.starts_with(beside_checks_file(i))) return folder_of_checks(checks[i]) + relative;
  }
  return std::nullopt;
}

}  // namespace

std::string record_worker_inputs(const Subject& subject, const WorkerOptions& options,
                                 const CompiledPart& part, const PlainPaths& plain) {
  std::set<std::string> files;
  for (const auto& rule : expand(part.build_folder, "CMakeFiles/vt_worker_" + part.name + ".dir/*/*.o.d")) {
    for (const auto& file : prerequisites_of(read_file(rule)))
      files.insert(plain.original(part.build_folder / file));
  }
  if (files.empty())
    throw Unverified("the compiler wrote no list of what it read (-MD): choose another with CXX");
  std::string record;
  for (const auto& file : files) {
    if (const std::string name = name_of_input(subject, options, part, file); !name.empty())
      record += record_input(name, file, part.started);
  }
  return record;
}

std::optional<std::string> changed_worker_input(const Subject& subject, const WorkerOptions& options,
                                                const std::string& record) {
  return first_changed_input(record,
                             [&](const std::string& name) { return find_input(subject, options, name); });
}

std::optional<std::string> changed_portable_input(const Subject& subject, const WorkerOptions& options,
                                                  const std::string& record) {
  const auto changed = first_changed_input(record, [&](const std::string& name) -> std::optional<fs::path> {
    const bool is_comparable =
        name.starts_with(kInLibtorch)
            ? !subject.layout.include_folders.empty() && is_torch_header(name.substr(kInLibtorch.size()))
            : !name.starts_with('/');
    return is_comparable ? find_input(subject, options, name) : std::nullopt;
  });
  return changed ? std::optional(changed->substr(changed->find(':') + 1)) : std::nullopt;
}

}  // namespace vt
