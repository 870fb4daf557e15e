#pragma once

// A file of cases for operators. docs/cases.md describes the format.

#include "harness/cases/options.h"

namespace vt::cases {

inline constexpr int kFormat = 1;
// What a file may expand to.
inline constexpr std::size_t kMostCases = 10000;
inline constexpr std::size_t kMostCharacters = std::size_t{8} << 20U;

struct Row {
  int line = 0;
  std::string dtype_words;
  Texts dtypes;
  Options options;
  Texts programs;  // one for each way to settle the row's choices
};

// Throws std::invalid_argument, whose message starts with NAME:LINE.
std::vector<Row> read_rows(std::string_view text, const std::string& name);

// The operator that a program is about: the one after an @, or else the last statement's outermost.
std::string subject_of(const std::string& program);
// The same case as a row of its own.
std::string as_row(const Row& row, const std::string& program);

}  // namespace vt::cases
