#pragma once

// The tables in cases/. docs/operators.md describes their rows.

#include "harness/worker/runner/check.h"

namespace vt::ops {

// One line of a table, with one choice made in each of its braces.
struct Case {
  std::string dtypes;  // letters
  std::string program;
  bool is_elementwise = false;  // also run strided, in place and 0-dim
  bool is_strided = false;
  bool is_channels_last = false;
  bool is_threaded = false;
  bool is_seeded = false;
  bool is_for_each_engine = false;
  bool is_cpu_only = false;
  double off_by = 0;      // an error that each number may have by design, as half a step of quantisation
  std::string since{};    // earlier versions might crash, so it is not tried
  std::string changed{};  // the version that changed its results, across which builds are not compared
  Place place{};
};

struct Table {
  const char* needs = "";
  const char* relies_on = "";
  bool is_cpu_only = false;
  const char* rows = "";
};

// The cases of one operator, from any tables, are one check.
struct Operator {
  std::string name;
  Table table;  // the first that has it
  std::vector<Case> cases{};
};

std::vector<Case> cases_in(const Table& table, Place place);
// The operator that a case is about: the one after an @, or else the last statement's outermost.
std::string subject_of(const std::string& program);

// Registers a check for each operator, on the CPU and on each device.
bool add_table(const Table& table, Place place = Place::here());

}  // namespace vt::ops
