#include "harness/app/options.h"

#include <CLI/CLI.hpp>
#include <set>

#include "harness/app/idle_options.h"
#include "harness/app/output_files.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"

namespace vt {
namespace {

Strings comma_separated(const Strings& values) { return split(lower(join(values, ",")), ", "); }

void choose_suites(Selection& selection, const Strings& given) {
  Strings choices = names_of(Suite::None);
  choices.insert(choices.end(), {"smoke", "all"});
  const Strings names = comma_separated(given);
  if (names.empty()) throw Unverified("--suite needs a name: " + join(choices, ", "));
  for (const auto& name : names) {
    if (!is_one_of(name, choices))
      throw Unverified("--suite: unknown suite " + name + suggestion(name, choices) + "; there are " +
                       join(choices, ", "));
  }
  selection.all_that_apply = is_one_of("all", names);
  selection.suites.clear();
  for (const auto& traits : all_suites()) {
    if (selection.all_that_apply || is_one_of(traits.name, names) ||
        (traits.in_smoke && is_one_of("smoke", names)))
      selection.suites.insert(traits.suite);
    if (is_one_of(traits.name, names)) selection.named.insert(traits.suite);
  }
}

BridgeKind bridge_named(const std::string& name) {
  const Strings choices{"auto", "compiled", "prebuilt"};
  if (!is_one_of(name, choices))
    throw Unverified("--bridge: unknown kind " + name + suggestion(name, choices) + "; there are " +
                     join(choices, ", "));
  return name == "auto" ? BridgeKind::None : OrOther<BridgeKind>::named(name).value();
}

constexpr double kTiny = std::numeric_limits<double>::min();

// CLI11's own message would print the limits as numbers, and it takes NaN to be in every range.
CLI::Validator within(double low, double high, const std::string& in_words) {
  return {[=](std::string& text) {
            return CLI::Range(low, high)(text).empty() && !contains(lower(text), "nan")
                       ? ""
                       : "it must be " + in_words + ", not " + text;
          },
          ""};
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "verify-torch " VT_VERSION);
    app_.allow_extras();
    app_.get_formatter()->column_width(30);
    report_->add_option("FILE", options_.saved);
    report_->fallthrough()->set_help_flag();
    cases_->add_option("OPERATOR", operators_);
    cases_->fallthrough()->set_help_flag();
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 verified, 1 the build failed, 2 no answer.");
    Request& request = options_.request;
    group_ = "The build";
    value("--torch", "PATH", request.build.torch,
          "A libtorch, prefix, site-packages/torch, checkout, wheel or archive");
    value("--python", "EXE", request.build.python,
          "Take this interpreter's torch, and try it from Python too");
    flag("--expect-env", request.expect.from_environment,
         "What was asked of the build: take it from this environment");
    repeated("--expect", "KEY=VALUE", request.expect.pairs, "The same, one at a time: USE_MKL=1, arch=arm64");
    repeated("--expect-from", "FILE", request.expect.files,
             "The same from a script, .env or .bat; never executed");
    group_ = "What to check";
    repeated("--suite", "A[,B]", suites_,
             join(names_of(Suite::None), ", ") + "; smoke (up to custom; the default); all");
    repeated("--filter", "GLOB", request.selection.filters, "Only the checks with such an id");
    flag("--list", request.selection.list_only, "Print the plan, and run no check");
    repeated("--require", "NAME", request.selection.required,
             "Fail instead of skipping: " + join(kRequirable, ", "));
    repeated("--waive", "GLOB", request.verdict.waivers, "Report these failures without failing on them");
    flag("--strict", request.verdict.strict, "Fail on warnings too");
    value("--tests", "DIR", request.tests_folder, "Also run the C++ tests in this folder (suite ctest)");
    repeated("--checks", "FILE", request.worker.own_checks,
             "Also run the checks in this C++ file (suite custom)");
    repeated("--extension", "PATH", request.extensions,
             "Also check that this library, program, wheel or folder fits");
    value("--reference", "PATH", request.reference,
          "Also compare results with this trusted libtorch's (suite ops)");
    group_ = "Benchmarks (each implies --suite bench)";
    value("--baseline", "PATH", request.bench.baseline,
          "Another libtorch, or a saved baseline, to compare with");
    value("--save-baseline", "FILE", request.bench.save_baseline,
          "Save this build's instruction counts and times");
    value("--threshold", "PERCENT", request.bench.threshold, "The least slowdown that fails (default: 5)")
        ->check(within(kTiny, 1e6, "more than 0 percent"));
    value("--history", "FILE", request.bench.history, "Append this run's counts and times");
    repeated("--benchmark-json", "FILE", report_files_["benchmark-json"],
             "Write the times in Google Benchmark's format");
    group_ = "How to run";
    value("--timeout", "SECONDS", request.run.timeout, "For each check")
        ->check(within(kTiny, INFINITY, "more than 0 seconds"));
    value("--seed", "N", request.run.seed, "Chooses other inputs")->check(within(0, INFINITY, "0 or more"));
    value("--jobs", "N", request.run.jobs, "Processes at a time (default: the usable cores)")
        ->check(within(1, INFINITY, "1 or more"));
    value("--cpu", "MODEL", request.run.cpu, "Run on this CPU, emulated by qemu-user");
    value("--sysroot", "DIR", request.run.sysroot, "The root that a foreign build's libraries come from");
    value("--launcher", "CMD", request.run.launcher, "Start workers through this command");
    repeated("--env", "NAME=VALUE", variables_, "Set this environment variable for the run");
    value("--bridge", "KIND", bridge_,
          "How the checks reach libtorch: auto (the default), compiled or prebuilt");
    value("--worker", "FILE", request.worker.saved, "Use a saved worker, and no compiler");
    value("--save-worker", "FILE", request.worker.save_as, "Save the worker for another machine");
    value("--cache-dir", "DIR", request.cache_folder, "Where workers and unpacked archives are kept");
    flag("--clear-cache", options_.clear_cache, "Empty the cache, and do nothing else");
    group_ = "Debugging";
    value("--debug", "ID", options_.debugged_check, "Run that check under gdb or lldb, and do nothing else");
    value("--reproducer", "DIR", request.reproducer_folder,
          "Write a Python script and a C++ program that show each failure");
    group_ = "Output (- is standard output)";
    repeated("--json", "FILE", report_files_["json"], "Write the report as JSON");
    repeated("--junit", "FILE", report_files_["junit"], "... as JUnit XML");
    repeated("--markdown", "FILE", report_files_["markdown"], "... as Markdown");
    repeated("--html", "FILE", report_files_["html"], "... as one self-contained page");
    repeated("--annotations", "FILE", report_files_["annotations"], "... as GitHub Actions annotations");
    flag("-v,--verbose", options_.verbose, "Show every finding and binary, and log each step");
    flag("-q,--quiet", options_.quiet, "Show only failures and the verdict");
  }

  Options parse(const Strings& arguments) && {
    try {
      app_.parse(Strings(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp&) {
      return {.answer = app_.get_formatter()->make_help(&app_, app_.get_name(), CLI::AppFormatMode::Normal)};
    } catch (const CLI::CallForVersion& version) {
      return {.answer = std::string(version.what()) + '\n'};
    } catch (const CLI::ParseError& error) {
      throw Unverified(error.what());
    }
    options_.renders_saved = report_->parsed();
    refuse_extras();
    if (cases_->parsed()) {
      for (const auto& name : names_) {
        if (app_.count(name) > 0) throw Unverified("cases takes only names of operators, and not " + name);
      }
      return {.listed_operators = comma_separated(operators_)};
    }
    if (options_.renders_saved && options_.saved.empty())
      throw Unverified("report needs a file: verify-torch report FILE...");
    validate();
    refuse_harmful_outputs(options_, arguments);
    GivenOptions given;
    for (const auto& name : names_) {
      if (app_.count(name) > 0) given[name] = app_.get_option(name)->results();
    }
    options_.request.idle_options = idle_options(options_, given);
    return std::move(options_);
  }

 private:
  template <typename T>
  CLI::Option* value(const std::string& name, const std::string& kind, T& place, const std::string& help) {
    names_.push_back(name);
    // An unset shell variable must not quietly choose another build, or drop a report.
    const auto not_empty = [](const std::string& text) {
      return text.empty() ? "its value is empty" : text.starts_with("--") ? "its value is missing" : "";
    };
    return app_.add_option(name, place, help)
        ->type_name(kind)
        ->group(group_)
        ->check(CLI::Validator(not_empty, ""))
        ->take_last();
  }

  void repeated(const std::string& name, const std::string& kind, Strings& place, const std::string& help) {
    value(name, kind, place, help)->allow_extra_args(false)->take_all();
  }

  void flag(const std::string& name, bool& place, const std::string& help) {
    names_.push_back(name.substr(name.find("--")));
    app_.add_flag(name, place, help)->group(group_);
  }

  void refuse_extras() const {
    const Strings extras = app_.remaining(/*recurse=*/true);
    if (extras.empty()) return;
    const std::string& word = extras[0];
    if (!word.starts_with('-'))
      throw Unverified("unexpected argument " + word + "; a build is named with --torch PATH");
    throw Unverified("unknown option " + word + suggestion(word.substr(0, word.find('=')), names_) +
                     "; --help lists them");
  }

  void validate() {
    Request& request = options_.request;
    for (const char* option : {"--baseline", "--save-baseline", "--history", "--benchmark-json"}) {
      if (app_.count(option) > 0) suites_.emplace_back("bench");
    }
    if (suites_.empty()) suites_.emplace_back("smoke");
    if (!request.reference.empty()) suites_.emplace_back("ops");
    if (!request.tests_folder.empty()) suites_.emplace_back("ctest");
    choose_suites(request.selection, suites_);
    // The user's checks may all belong to other suites.
    if (!request.worker.own_checks.empty()) request.selection.suites.insert(Suite::Custom);
    request.selection.required = comma_separated(request.selection.required);
    for (const auto& name : request.selection.required) {
      if (!is_one_of(name, kRequirable))
        throw Unverified("--require: unknown name " + name + suggestion(name, kRequirable) + "; there are " +
                         join(kRequirable, ", "));
    }
    request.worker.bridge = bridge_named(lower(bridge_));
    for (const auto& pair : variables_) {
      const auto equals = pair.find('=');
      if (equals == 0 || equals == std::string::npos)
        throw Unverified("--env " + pair + ": write NAME=VALUE, as in OMP_NUM_THREADS=4");
      request.variables[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    for (const auto& [format, files] : report_files_) {
      for (const auto& file : std::set(files.begin(), files.end())) options_.reports.emplace(format, file);
    }
  }

  CLI::App app_{"Did I build PyTorch properly?", "verify-torch"};
  CLI::App* report_ = app_.add_subcommand(
      "report", "report FILE... shows saved reports or a history again, with the output options");
  CLI::App* cases_ =
      app_.add_subcommand("cases", "cases [OPERATOR...] lists what ops and deep run; a name may be a glob");
  Strings operators_;
  Options options_;
  Strings suites_;
  Strings variables_;
  std::string bridge_ = "auto";
  std::map<std::string, Strings> report_files_;
  Strings names_;
  std::string group_;
};

}  // namespace

Options parse_options(const Strings& arguments) { return Parser().parse(arguments); }

}  // namespace vt
