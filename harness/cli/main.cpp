#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "harness/cli/options.h"
#include "harness/report/render.h"
#include "harness/run/verify.h"
#include "harness/system/cache.h"
#include "harness/system/interrupt.h"
#include "harness/system/log.h"
#include "harness/system/machine.h"

namespace vt {
namespace {

constexpr int kNoAnswer = static_cast<int>(Verdict::Unverified);

bool print(std::FILE* stream, const std::string& text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

void complain(const std::exception& error) { print(stderr, "verify-torch: " + printable(error.what()) + '\n'); }

// Each report is tried, whatever became of the others.
bool write_reports(const Report& report, const Options& options) {
  bool written = true;
  for (const auto& [format, file] : options.reports) {
    try {
      const std::string text = render_json(report);
      if (file != "-") {
        write_atomically(file, text);
      } else if (!print(stdout, text) && errno != EPIPE) {
        throw_system_error("write", "standard output");
      }
    } catch (const std::exception& error) {
      complain(error);
      written = false;
    }
  }
  return written;
}

int run(const Options& options) {
  if (!options.answer.empty()) return print(stdout, options.answer) ? 0 : kNoAnswer;
  set_verbosity(options.verbose ? Verbosity::Verbose : options.quiet ? Verbosity::Quiet : Verbosity::Normal);
  if (options.clear_cache) {
    Cache cache(options.request.cache_dir);
    print(stdout, "freed " + size_text(cache.shrink_to(0)) + " in " + printable(cache.folder().string()) + '\n');
    return 0;
  }
  const Report report = verify(options.request, {own_executable().parent_path().parent_path()});
  const bool written = write_reports(report, options);

  const bool stdout_taken = std::any_of(options.reports.begin(), options.reports.end(), [](const auto& entry) { return entry.second == "-"; });
  // With nothing checked, all there is to say is an error.
  std::FILE* stream = stdout_taken || report.checks.empty() ? stderr : stdout;
  const bool listed = options.request.list && report.problem.empty() && report.verdict != Verdict::Failed;
  print(stream, listed ? render_plan(report) : render_terminal(report, {use_colour_on(fileno(stream)), options.verbose, options.quiet}));
  if (!written && report.verdict != Verdict::Failed) return kNoAnswer;
  return listed ? 0 : static_cast<int>(report.verdict);
}

}  // namespace
}  // namespace vt

int main(int argc, char** argv) {
  int status = vt::kNoAnswer;
  try {
    vt::guard_standard_streams();
    vt::catch_interrupts();
    status = vt::run(vt::parse_options({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    vt::complain(error);
  }
  vt::pass_on_interrupt();
  return status;
}
