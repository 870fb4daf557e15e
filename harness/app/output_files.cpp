#include "harness/app/output_files.h"

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/run.h"
#include "probes/binary/binary_file.h"
#include "probes/package/archive.h"

namespace vt {
namespace {

FilesByOption outputs_of(const Options& options) {
  FilesByOption outputs = options.reports;
  outputs.insert({{"history", options.request.bench.history},
                  {"save-baseline", options.request.bench.save_baseline},
                  {"output", options.recorded_cases},
                  {"save-worker", options.request.worker.save_as}});
  return outputs;
}

void refuse_shared_files(const Options& options) {
  const Request& request = options.request;
  const FilesByOption outputs = outputs_of(options);
  FilesByOption files = outputs;
  files.insert({{"torch", request.build.torch},
                {"reference", request.reference},
                {"config", options.config_file},
                {"baseline", request.bench.baseline},
                {"worker", request.worker.saved}});
  for (const auto& file : request.expect.files) files.emplace("expect-from", file);
  for (const auto& file : request.worker.own_checks) files.emplace("checks", file);
  for (const auto& file : request.case_files) files.emplace("cases", file);
  for (const auto& file : request.extensions) files.emplace("extension", file);
  for (const auto& file : options.saved) files.emplace("report", file);
  const auto real = [](const std::string& file) {
    std::error_code error;
    const fs::path path = fs::weakly_canonical(fs::absolute(file), error);
    return error || file == "-" ? fs::path(file) : path;
  };
  std::error_code ignored;
  for (const auto& [option, file] : outputs) {
    for (const auto& [other, other_file] : files) {
      // --save-baseline may renew the --baseline, and --save-worker the --worker.
      if (file.empty() || other_file.empty() || option == other || option == "save-" + other) continue;
      const bool is_device = fs::is_character_file(file, ignored) || fs::is_fifo(file, ignored);
      if (is_device || real(file) != real(other_file)) continue;
      throw Unverified(fmt::format("--{} {}: {} already uses {}", option, file,
                                   other == "report" ? other : "--" + other,
                                   file == "-" ? "standard output" : "that file"));
    }
  }
}

struct StoredKind {
  std::string description;
  std::string written_by;  // the option that may replace it
};

std::optional<StoredKind> stored_kind(const fs::path& file) try {
  const std::string head = BinaryFile(file).bytes().head(kSniffSize);
  const std::string text = trim(is_utf16(head) ? decoded_text(head, file) : with_plain_newlines(head));
  if (text.starts_with('{')) {
    if (contains(text, "\"verify-torch history\"")) return {{"a history", "history"}};
    if (contains(text, "\"verify-torch baseline\"")) return {{"a saved baseline", "save-baseline"}};
    // A file of another name may be a script's scratch file, which takes one format after another.
    if (glob_matches("*\"schema\"*\"tool\"*\"verdict\"*", text) &&
        lower(file.extension().string()) == ".json")
      return {{"a saved report", "json"}};
  }
  if (is_one_of(lower(file.extension().string()),
                {".cpp", ".cc", ".cxx", ".h", ".hpp", ".cmake", ".py", ".sh", ".bat", ".toml"}))
    return {{"a source file", ""}};
  if (file.extension() == ".cases") return {{"a file of cases", "output"}};
  if (is_archive(file)) return {{"an archive", head.starts_with("identity") ? "save-worker" : ""}};
  if (readable_binary(file)) return {{"a binary", ""}};
  return std::nullopt;
} catch (const Unverified&) {
  return std::nullopt;  // it cannot be read, and writing it will say what is wrong
}

void refuse_other_kinds(const Options& options) {
  for (const auto& [option, file] : outputs_of(options)) {
    const auto kind = is_file(file) ? stored_kind(file) : std::nullopt;
    // --history only appends, and has its own words for a file that is no history.
    if (!kind || kind->written_by == option || option == "history") continue;
    throw Unverified(
        fmt::format("--{0} {1} would overwrite {2}. Name another file after --{0}, or remove this one first",
                    option, file, kind->description));
  }
}

// In `report --json *.json`, the shell makes the first input the output.
void refuse_expanded_globs(const Options& options, const Strings& arguments) {
  for (std::size_t i = 0; i + 2 < arguments.size(); ++i) {
    const fs::path output = arguments[i + 1];
    const bool is_output = arguments[i].starts_with("--") && options.reports.contains(arguments[i].substr(2));
    if (!is_output || !is_file(output) || !is_one_of(arguments[i + 2], options.saved) ||
        !output.has_extension() || output.extension() != fs::path(arguments[i + 2]).extension())
      continue;
    throw Unverified(fmt::format(
        "{0} {1} would overwrite what looks like one of the inputs. If that is meant, write {0}={1}",
        arguments[i], output.string()));
  }
}

}  // namespace

void refuse_harmful_outputs(const Options& options, const Strings& arguments) {
  refuse_shared_files(options);
  refuse_other_kinds(options);
  refuse_expanded_globs(options, arguments);
}

}  // namespace vt
