#include "harness/app/case_listing.h"
#include "harness/app/debug.h"
#include "harness/app/options.h"
#include "harness/app/verify.h"
#include "harness/model/encoding.h"
#include "harness/model/wording.h"
#include "harness/os/cache.h"
#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/record/record.h"
#include "harness/report/saved.h"
#include "harness/toolchain/overrides.h"

namespace vt {
namespace {

constexpr int kNoAnswer = static_cast<int>(Verdict::Unverified);
constexpr std::uint64_t kLeastStack = std::uint64_t{256} << 10U;

// For text whose loss must not change the verdict.
void try_to_print(Stream stream, const std::string& text) try {
  print(stream, text);
} catch (const Unverified&) {
  return;  // there is nowhere left to say so
}

void complain(const std::string& message) {
  try_to_print(Stream::Error, "verify-torch: " + printable(message) + '\n');
}

// In a checkout the program is not on PATH, so the command needs its full path.
std::string own_command() {
  const fs::path program = own_executable();
  if (same_file(find_program("verify-torch"), program)) return "verify-torch";
  const std::string word = shell_quote(program);
  return own_os() == Os::Windows && word.starts_with('\'') ? "& " + word : word;
}

std::size_t wrapping_width(Stream stream) {
  if (!is_terminal(stream)) return 0;
  return terminal_width(stream).value_or(std::strtoul(environment_variable("COLUMNS").c_str(), nullptr, 10));
}

// Each report is tried, whatever became of the others.
bool write_reports(const Document& document, const Options& options) {
  static const std::map<std::string, std::string (*)(const Document&)> renderers{
      {"json", render_json},
      {"junit", render_junit},
      {"markdown", render_markdown},
      {"html", render_html},
      {"annotations", render_annotations},
      {"benchmark-json", render_benchmark_json}};
  bool written = true;
  for (const auto& [format, file] : options.reports) {
    try {
      const std::string text = renderers.at(format)(document);
      file == "-" ? print(Stream::Output, text) : write_atomically(file, text);
    } catch (const std::exception& error) {
      complain(error.what());
      written = false;
    }
  }
  return written;
}

int run(Options options) {
  const Installation installation{own_executable().parent_path().parent_path()};
  if (options.listed_operators) options.answer = list_cases(installation, *options.listed_operators);
  if (!options.answer.empty()) {
    print(Stream::Output, options.answer);
    return 0;
  }
  set_verbosity(options.verbose ? Verbosity::Verbose : options.quiet ? Verbosity::Quiet : Verbosity::Normal);
  if (!options.recorded_command.empty())
    return record_cases(options.recorded_command, options.recorded_cases, installation);
  for (const auto& [name, value] : options.request.variables) set_environment_variable(name, value);
  options.request.variables.merge(influential_variables());
  // These modes write no report, so the warnings go to standard error.
  if (options.clear_cache || options.renders_saved || !options.debugged_check.empty()) {
    for (const auto& sentence : options.request.idle_options) complain(sentence);
  }
  if (options.clear_cache) {
    Cache cache(options.request.cache_folder);
    try_to_print(Stream::Output, "freed " + size_text(cache.shrink_to(0)) + " in " +
                                     printable(cache.folder().string()) + '\n');
    return 0;
  }

  if (!options.debugged_check.empty())
    replace_this_process(debugger_command(options.request, installation, options.debugged_check));
  const Document document = options.renders_saved
                                ? read_document(options.saved)
                                : Document{{verify(options.request, installation)}, {""}, {}};
  const bool written = write_reports(document, options);
  const Verdict verdict = document.worst_verdict();

  const Report* fresh = options.renders_saved ? nullptr : document.reports.data();
  const bool stdout_taken = std::any_of(options.reports.begin(), options.reports.end(),
                                        [](const auto& entry) { return entry.second == "-"; });
  // With nothing checked, all there is to say is an error.
  const Stream stream =
      stdout_taken || (fresh != nullptr && fresh->checks.empty()) ? Stream::Error : Stream::Output;
  const bool listed = fresh != nullptr && options.request.selection.list_only && fresh->problem.empty() &&
                      verdict != Verdict::Failed;
  try_to_print(stream, listed ? render_plan(*fresh)
                              : render_terminal(document, {.colour = use_colour_on(stream),
                                                           .verbose = options.verbose,
                                                           .quiet = options.quiet,
                                                           .width = wrapping_width(stream),
                                                           .program = own_command()}));
  if (!written && verdict != Verdict::Failed) return kNoAnswer;
  return listed ? 0 : static_cast<int>(verdict);
}

}  // namespace
}  // namespace vt

int main(int argc, char** argv) {
  int status = vt::kNoAnswer;
  try {
    vt::prepare_standard_streams();
    vt::catch_interrupts();
    if (vt::stack_limit() < vt::kLeastStack)
      throw vt::Unverified("ulimit -s leaves too little stack: raise it to 8192");
    status = vt::run(vt::parse_options(vt::program_arguments(argc, argv)));
  } catch (const std::exception& error) {
    vt::complain(error.what());
  }
  vt::pass_on_interrupt();
  return status;
}
