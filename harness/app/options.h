#pragma once

#include "harness/model/request.h"

namespace vt {

using FilesByOption = std::multimap<std::string, std::string>;

struct Options {
  Request request;
  FilesByOption reports;  // a format, and its file or "-"
  std::string config_file;
  bool verbose = false;
  bool quiet = false;
  bool clear_cache = false;
  std::string debugged_check;
  bool renders_saved = false;  // `verify-torch report`
  Strings saved;
  std::optional<Strings> listed_operators;  // `verify-torch cases`
  Strings recorded_command;                 // `verify-torch record`
  std::string recorded_cases;
  std::string answer;  // of --help or --version: print it, and do nothing else
};

// The arguments after the program's name. Throws Unverified on bad usage.
Options parse_options(const Strings& arguments);

}  // namespace vt
