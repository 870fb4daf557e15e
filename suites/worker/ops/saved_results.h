#pragma once

#include <map>
#include "harness/worker/bridge/libtorch.h"

namespace vt::ops {

// One operator's results in the widest dtypes, by case. They cross from one worker to another in a file,
// to compare dispatch levels or builds.
using SavedResults = std::map<std::string, std::vector<Reals>>;

bool is_saving_results();
void save_results(const std::string& check_id, const SavedResults& results);
// Empty if there are none to compare with.
SavedResults trusted_results(const std::string& check_id);
// Such as "the reference build".
std::string trusted_name();
// A sentence about the build that they come from; "" if that is this one.
std::string about_other_build();

}  // namespace vt::ops
