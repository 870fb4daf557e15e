#include "harness/supervisor/worker.h"

#include "harness/os/run.h"

namespace vt {
namespace {

constexpr double kSecondsToAnswer = 1;

}  // namespace

bool Worker::pump() {
  const std::size_t results = events_.results.size();
  std::size_t written = 0;
  const bool is_alive = process_->pump([&](std::string_view bytes) { written += bytes.size(); },
                                       [&](std::string_view bytes) { events_.feed(bytes); });
  // What comes together with a result may be the next check's already.
  bytes_since_result_ = written + (events_.results.size() > results ? 0 : bytes_since_result_);
  return is_alive;
}

Death Worker::death_by(const Exit& exit, double waited) const {
  const std::string& output = process_->tail();
  return {.exit = exit,
          .waited = waited,
          .site = events_.crash,
          .output = output,
          .earlier_bytes = output.size() - std::min(output.size(), bytes_since_result_),
          .out_of_resources = events_.out_of_resources,
          .has_looked_at_limits = events_.started};
}

std::optional<Death> Worker::wait_for(const std::function<bool()>& condition, double timeout) {
  for (const TimeLimit whole{timeout}; !condition();) {
    if (!pump()) {
      if (condition()) break;
      const Exit exit = process_->finish();
      return death_by(events_.crash ? events_.crash->exit.value_or(exit) : exit, 0);
    }
    const TimeLimit limit =
        events_.call_limit && events_.call_limit->end < whole.end ? *events_.call_limit : whole;
    if (condition() || Clock::now() < limit.end) continue;
    process_->ask_where_it_is();
    for (const auto grace = after(kSecondsToAnswer); Clock::now() < grace && pump();) {
    }
    process_->finish();
    return death_by({Ending::Hung}, limit.seconds);
  }
  return std::nullopt;
}

std::optional<Death> Worker::wait_until_ready(double timeout) {
  constexpr int kMostStarts = 3;
  for (int starts = 1;; ++starts) {
    auto death = wait_for([&] { return events_.ready; }, timeout);
    // Before the loader's main(), no code of the build has run: Wine or a launcher has failed.
    if (!death || events_.started || death->exit.ending == Ending::Hung || starts == kMostStarts)
      return death;
    process_ = std::make_unique<Process>(command_);
    events_ = {};
  }
}

std::optional<Death> Worker::run(const Strings& ids,
                                 const std::function<double(const std::string&)>& timeout) {
  events_.expect(ids);
  for (const auto& id : ids) process_->send(id + '\n');
  process_->end_commands();
  while (events_.results.size() < ids.size()) {
    const auto before = events_.results.size();
    if (auto death = wait_for([&] { return events_.results.size() > before || events_.is_spent; },
                              timeout(events_.order()[before])))
      return death;
    if (events_.is_spent) return std::nullopt;
  }
  return wait_for([&] { return events_.done || events_.is_spent; }, timeout(""));
}

void Worker::pause() const { process_->pause(); }

std::optional<Death> Worker::time(const std::string& request, double timeout) {
  events_.timing.reset();
  process_->send(request + '\n');
  process_->resume();
  auto death = wait_for([&] { return events_.timing.has_value(); }, timeout);
  pause();
  return death;
}

std::optional<Death> Worker::wait_for_exit(double timeout) {
  auto death = wait_for([] { return false; }, timeout);
  return death && death->exit.ok() ? std::nullopt : death;
}

}  // namespace vt
