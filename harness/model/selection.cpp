#include "harness/model/selection.h"

namespace vt {

bool id_matches(const std::string& pattern, const std::string& id) {
  return glob_matches(pattern, id) || glob_matches(pattern + "/*", id);
}

bool may_match_below(const std::string& pattern, const std::string& id) {
  const std::string prefix = id + '/';
  const std::string literal = (pattern + '/').substr(0, pattern.find_first_of("*?"));
  return literal.starts_with(prefix) || prefix.starts_with(literal);
}

bool Selection::has_filter_for(const std::string& id) const {
  return std::any_of(filters.begin(), filters.end(),
                     [&](const std::string& filter) { return id_matches(filter, id); });
}

bool Selection::selects(const std::string& id) const {
  return wants(suite_of(id)) && (filters.empty() || has_filter_for(id));
}

bool Selection::may_select_below(const std::string& id) const {
  const auto may_match = [&](const std::string& filter) { return may_match_below(filter, id); };
  return wants(suite_of(id)) && (filters.empty() || std::any_of(filters.begin(), filters.end(), may_match));
}

Strings Selection::suite_names() const {
  Strings names;
  for (const Suite suite : suites) names.push_back(name_of(suite));
  return names;
}

}  // namespace vt
