#include "harness/locate/trails.h"

#include <sstream>
#include "harness/protocol/channel.h"
#include "harness/protocol/profiling.h"
#include "harness/supervisor/second_runs.h"
#include "probes/binary/binary_file.h"
#include "probes/binary/code_places.h"

namespace vt {
namespace {

struct Sample {
  std::size_t failure;
  std::string role;
  std::uint64_t address;
  double count;
};

class Tracker {
 public:
  Tracker(const Subject& subject, const WorkerFiles& files, const std::vector<const Observation*>& failures)
      : target_(subject.target), runs_(subject, files), failures_(failures), trails_(failures.size()) {}

  std::vector<Trail> follow() && {
    // The two experiments run a whole check, so a fault that fails many gets them for a few.
    constexpr std::size_t kMostExperiments = 6;
    constexpr std::size_t kMillisecondsInAll = 2500;
    const std::size_t milliseconds = std::clamp<std::size_t>(kMillisecondsInAll / failures_.size(), 10, 150);
    std::map<std::pair<Level, StringMap>, Places> alike;
    for (std::size_t i = 0; i < failures_.size(); ++i)
      alike[{failures_[i]->level.value(), failures_[i]->worker_environment}].push_back(i);
    std::vector<std::function<void()>> tasks;
    for (const auto& group : alike) {
      const Places& all = group.second;
      const Places few(all.begin(),
                       all.begin() + static_cast<std::ptrdiff_t>(std::min(all.size(), kMostExperiments)));
      tasks.emplace_back([=, this] {
        run(all, {channel::kProfileVariable, std::to_string(milliseconds)}, nullptr);
      });
      tasks.emplace_back([=, this] {
        run(few, {channel::kWithoutOneDnnVariable, "1"}, &Trail::passes_without_onednn);
      });
      tasks.emplace_back([=, this] {
        run(few, {channel::kOneThreadVariable, "1"}, &Trail::passes_on_one_thread);
      });
    }
    run_in_parallel(tasks, target_.jobs(), [] {});
    name_samples();
    // Then nothing is learnt from its passing in an experiment either.
    for (auto& trail : trails_) trail = trail.code.empty() ? Trail() : trail;
    return std::move(trails_);
  }

 private:
  using Places = std::vector<std::size_t>;

  // A check that ends its worker is passed over.
  void run(Places places, const std::pair<std::string, std::string>& variable, bool Trail::*passes) {
    while (!places.empty()) {
      Command command = runs_.command_for(*failures_[places[0]]);
      command.environment[variable.first] = variable.second;
      Worker worker(command);
      if (worker.wait_until_ready(target_.timeout(kLoadTimeout))) return;
      std::map<std::string, std::size_t> place_of;
      Strings ids;
      for (const std::size_t place : places) place_of[ids.emplace_back(failures_[place]->worker_id)] = place;
      worker.run(ids, [&](const std::string& id) {
        return timeout_for(*failures_[id.empty() ? places[0] : place_of.at(id)], target_);
      });
      const EventStream& events = worker.events();
      const std::lock_guard lock(mutex_);
      for (std::size_t i = 0; passes != nullptr && i < events.results.size(); ++i)
        trails_[place_of.at(events.order()[i])].*passes = events.results[i][0].is<Right>();
      for (const auto& profile : events.profiles) {
        if (place_of.contains(profile.check)) add_samples(place_of[profile.check], profile);
      }
      places.clear();
      for (std::size_t i = events.results.size() + 1; i < ids.size(); ++i)
        places.push_back(place_of.at(events.order()[i]));
    }
  }

  void add_samples(std::size_t failure, const Profile& profile) {
    std::istringstream text(profile.samples);
    for (Sample sample{failure, profile.role, 0, 0}; text >> sample.address >> sample.count;) {
      // The program itself has no name either.
      if (profile.library.empty() && sample.address != 0) continue;
      samples_[profile.library].push_back(sample);
      totals_[{failure, sample.role}] += sample.count;
    }
  }

  // Only libtorch's own files are told apart.
  static std::vector<CodePlace> places_of(const std::string& library,
                                          const std::vector<Sample>& samples) try {
    std::vector<std::uint64_t> addresses(samples.size());
    std::transform(samples.begin(), samples.end(), addresses.begin(),
                   [](const Sample& one) { return one.address; });
    return file_name(library).starts_with("libtorch") ? places_in_code(library, addresses)
                                                      : std::vector<CodePlace>(samples.size());
  } catch (const Corrupt&) {
    return std::vector<CodePlace>(samples.size());
  }

  void name_samples() {
    for (const auto& [library, samples] : samples_) {
      const std::vector<CodePlace> places = places_of(library, samples);
      // libblas.so.3 is a link to the real one.
      const std::string name =
          is_file(library) ? fs::canonical(library).filename().string() : file_name(library);
      std::map<std::tuple<std::size_t, std::string, std::string>, SampledCode> functions;
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const auto& [failure, role, address, count] = samples[i];
        const auto& [function, source] = places[i];
        // Without symbols, each few kilobytes stand for a function.
        const std::string key = function.empty() ? std::to_string(address >> 12U) : function;
        SampledCode& code =
            functions.try_emplace({failure, key, source}, SampledCode{name, function, source}).first->second;
        double& share = role == profiling::kWrong   ? code.in_wrong
                        : role == profiling::kRival ? code.in_rival
                                                    : code.in_agreeing;
        share += count / totals_[{failure, role}];
      }
      for (auto& [key, code] : functions) trails_[std::get<0>(key)].code.push_back(std::move(code));
    }
  }

  const Target& target_;
  SecondRuns runs_;
  const std::vector<const Observation*>& failures_;
  std::mutex mutex_;
  std::vector<Trail> trails_;
  std::map<std::string, std::vector<Sample>> samples_;  // by library
  std::map<std::pair<std::size_t, std::string>, double> totals_;
};

}  // namespace

std::vector<Trail> follow_trails(const Subject& subject, const WorkerFiles& files,
                                 const std::vector<const Observation*>& failures) {
  return Tracker(subject, files, failures).follow();
}

}  // namespace vt
