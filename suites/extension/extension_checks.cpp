#include "suites/extension/extension_checks.h"

#include "harness/model/error.h"
#include "suites/extension/trial_load.h"

namespace vt {
namespace {

// A pin is a request to the installer, and does not stop a library from loading.
bool cannot_link(const Fit& fit) {
  return std::any_of(fit.observations.begin(), fit.observations.end(), [](const Observation& observation) {
    return observation.is_fault() && !observation.id.ends_with("/pin");
  });
}

}  // namespace

ExtensionChecks::ExtensionChecks(const Request& request, Cache& cache) : request_(request) {
  const bool looks_in_python =
      !request.build.python.empty() && request.selection.may_select_below(kExtensionChecks);
  if (request.extensions.empty() && !looks_in_python) return;
  for (auto& extension : read_extensions(request.extensions, cache.scratch()))
    extensions_.push_back({std::move(extension)});
  if (!looks_in_python) return;
  for (auto& extension : find_installed_extensions(request.build.python, cache.scratch())) {
    const auto has_its_name = [&](const Checked& other) { return other.extension.name == extension.name; };
    if (std::none_of(extensions_.begin(), extensions_.end(), has_its_name))
      extensions_.push_back({std::move(extension)});
  }
}

void ExtensionChecks::assess(const Package& libtorch, const Build& build) {
  for (auto& checked : extensions_) {
    try {
      checked.fit = assess_fit(checked.extension, libtorch, build);
    } catch (const Unverified&) {
      if (!checked.extension.is_unasked) throw;  // else libtorch's own checks say what is wrong with it
    }
  }
}

bool ExtensionChecks::is_selected(const std::string& id) const {
  return request_.selection.filters.empty() || request_.selection.has_filter_for(id);
}

// One that was named is loaded whatever the filters, unless they choose among these very checks.
bool ExtensionChecks::wants_load(const Checked& checked) const {
  const Strings& filters = request_.selection.filters;
  const auto is_for_extensions = [](const std::string& filter) {
    return filter.starts_with(kExtensionChecks);
  };
  return !checked.fit.libraries.empty() &&
         (is_selected(checked.extension.id("load")) ||
          (!checked.extension.is_unasked && std::none_of(filters.begin(), filters.end(), is_for_extensions)));
}

bool ExtensionChecks::may_load(const Checked& checked) const {
  return !request_.selection.list_only && wants_load(checked) && !cannot_link(checked.fit);
}

bool ExtensionChecks::has_something_to_load() const {
  return std::any_of(extensions_.begin(), extensions_.end(),
                     [&](const Checked& checked) { return may_load(checked); });
}

void ExtensionChecks::load(const Subject& subject, const WorkerFiles& worker) {
  for (auto& checked : extensions_) {
    if (may_load(checked))
      checked.load =
          try_loading(checked.extension, checked.fit.libraries, subject, worker, request_.build.python);
  }
}

Strings ExtensionChecks::libraries(Cache& cache) {
  Strings files;
  for (auto& checked : extensions_) {
    if (checked.extension.is_unasked || cannot_link(checked.fit)) continue;
    checked.unpacked = unpack_if_need_be(checked.extension, cache);
    for (const auto& library : checked.fit.libraries) {
      for (const auto& file : files_to_load(checked.extension, library, checked.unpacked))
        files.push_back(absolute_path(file));
    }
  }
  return files;
}

Observation ExtensionChecks::load_result(const Checked& checked) const {
  const char* why = cannot_link(checked.fit)     ? "not tried, since it does not fit"
                    : !request_.runs_the_build() ? "not tried: an audit runs nothing"
                                                 : "not tried, since libtorch was not run here";
  return checked.load.value_or(Observation{checked.extension.id("load"), kSkipped, why});
}

Observations ExtensionChecks::observations() const {
  Observations all;
  for (const auto& checked : extensions_) {
    Observations observations = checked.fit.observations;
    if (wants_load(checked)) observations.push_back(load_result(checked));
    for (auto& observation : observations) {
      if (request_.selection.list_only) observation = {observation.id, kListed};
      observation.incidental = !is_selected(observation.id);
      observation.is_bystander = observation.advisory = checked.extension.is_unasked;
      observation.is_named = !checked.extension.is_unasked && observation.is(NotRun::Why::Unknown);
      if (observation.is_bystander && observation.incidental) continue;
      all.push_back(std::move(observation));
    }
  }
  return all;
}

bool selects_only_extensions(const Selection& selection) {
  const auto is_for_extensions = [](const std::string& filter) {
    return filter.starts_with(kExtensionChecks);
  };
  return !selection.filters.empty() &&
         std::all_of(selection.filters.begin(), selection.filters.end(), is_for_extensions);
}

}  // namespace vt
