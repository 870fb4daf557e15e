// libtorch's threads. Nothing here is timed: threads are counted by what they touch.

#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <set>

#include "harness/worker/recorder/recorder.h"
#include "harness/worker/runner/process_state.h"
#include "harness/worker/system/threads.h"
#include "suites/worker/suite.h"

namespace vt {
namespace {

// More than two, to expose an uneven split. OpenMP grants them on any number of cores.
constexpr int kTeamSize = 3;

bool uses_openmp() { return libtorch::parallel_backend() == "openmp"; }

// The native thread pool keeps the size that it started with.
class Threads {
 public:
  explicit Threads(int count) {
    if (!uses_openmp()) {
      if (before_ < 2) skip("the native thread pool has one thread here, and cannot be resized");
      return;
    }
    if (!libtorch::has_openmp()) skip("not built with OpenMP");
    libtorch::set_thread_count(count);
    const int granted = libtorch::thread_count();
    expect_that(granted == count, "after set_num_threads(" + std::to_string(count) +
                                      "), get_num_threads() is " + std::to_string(granted));
  }
  ~Threads() {
    if (uses_openmp()) libtorch::set_thread_count(before_);
  }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

 private:
  int before_ = libtorch::thread_count();
};

void expect_team_of(std::size_t workers, const std::string& where) {
  // A pool hands tasks to whichever thread is free, so only OpenMP's count is certain.
  const std::size_t least = uses_openmp() ? kTeamSize : 2;
  expect_that(workers >= least, where + ": " + std::to_string(workers) + " of " +
                                    std::to_string(libtorch::thread_count()) + " threads did any work");
}

// Each check of threads starts with this, since on a broken team it could hang.
void check_team() {
  const Threads threads(kTeamSize);
  constexpr int64_t kSize = 3001;
  std::mutex mutex;
  std::set<std::uintptr_t> workers;
  std::multiset<int> ids;
  Ints visits(kSize);
  bool inside = true;
  libtorch::for_each_slice(kSize, [&](int64_t begin, int64_t end) {
    const std::lock_guard lock(mutex);
    if (workers.insert(current_thread()).second) ids.insert(libtorch::thread_id());
    inside = inside && libtorch::in_parallel_region();
    for (int64_t i = begin; i < end; ++i) ++visits.at(i);
  });
  const auto once = std::count(visits.begin(), visits.end(), 1);
  expect_that(once == kSize, "libtorch's parallel loop visited only " + std::to_string(once) + " of " +
                                 std::to_string(kSize) +
                                 " elements exactly once: the team's size or thread ids are wrong");
  expect_team_of(workers.size(), "libtorch's parallel loop");
  expect_that(!uses_openmp() || ids == std::multiset<int>{0, 1, 2},
              "the team's thread ids are " + to_text(Ints(ids.begin(), ids.end())) + ", expected [0, 1, 2]");
  expect_that(inside && !libtorch::in_parallel_region(),
              "in_parallel_region() does not tell inside from outside");
}

VT_CHECK(.id = "openmp/team", .vouches_for_threads = true) { check_team(); }

// Each kernel file has its own copy of at::parallel_for, compiled with that file's flags.
VT_CHECK(.id = "openmp/operator", .relies_on = "openmp/team") {
  check_team();
  const Threads threads(kTeamSize);
  const Ints shape{WatchedPages::kPages * 16, WatchedPages::kPageSize / 16 / sizeof(float)};
  const auto expect_shared = [&](const std::function<void(const Tensor&)>& run) {
    const WatchedPages pages;
    if (WatchedPages::data() == nullptr) give_up("cannot map memory");
    run(libtorch::wrap(WatchedPages::data(), shape, Float32));
    expect_team_of(WatchedPages::reader_count(), libtorch::last_call());
  };
  expect_shared([](const Tensor& x) { op("neg", x); });
  expect_shared([](const Tensor& x) { op("softmax.int", x, 1); });
}

// Whole numbers, so that the order of a sum does not matter.
VT_CHECK(.id = "openmp/equal-results", .relies_on = "openmp/team blas/gemm*/float32") {
  check_team();
  const Ints shape{331, 307};  // three times the grain size
  const Array values = random_integers(shape, -8, 8);
  const Array negated = transformed(values, [](Number x) { return -x; });
  const Array sums = reshaped(product(random_integers({1, shape[0]}, 1, 1), values), {shape[1]});
  const Array total =
      reshaped(product(reshaped(sums, {1, shape[1]}), random_integers({shape[1], 1}, 1, 1)), {});
  const Tensor x = to_tensor(values, Float32);
  for (const int count : {1, kTeamSize}) {
    const Threads threads(count);
    const std::string what = "at " + std::to_string(libtorch::thread_count()) + " threads";
    expect_exact(op("neg", x), Float32, negated, what);
    expect_exact(op("sum.dim_IntList", x, Ints{0}), Float32, sums, what);
    expect_exact(op("sum", x), Float32, total, what);
    expect_exact_large_product(Float32, 129, 263, 257);
  }
}

// Convolutions and attention give each thread of a team its own products. A race between those needs many
// calls to show.
void check_concurrent_products(DType dtype) {
  check_team();
  constexpr std::chrono::milliseconds kLeastTime(15);
  // OpenBLAS shares no buffer in a product of under a million steps.
  const Tensor images =
      op("repeat", to_tensor(random_integers({3, 112, 1, 16}, -8, 8), dtype), Ints{16, 1, 1, 3});
  const Tensor weights =
      op("repeat", to_tensor(random_integers({13, 112, 1, 1}, -8, 8), dtype), Ints{15, 1, 1, 1});
  const auto convolved = [&] { return op("thnn_conv2d", images, weights, Ints{1, 1}); };
  const Tensor alone = [&] {
    const Threads one(1);
    return convolved();
  }();
  const Threads threads(kTeamSize);
  recorder::note_opaque("a race");
  const auto end = std::chrono::steady_clock::now() + kLeastTime;
  do {
    expect_that(
        std::memcmp(convolved().data(), alone.data(), element_count(alone.shape()) * size_of(dtype)) == 0,
        "products of whole numbers are wrong when several threads compute them at once");
  } while (std::chrono::steady_clock::now() < end);
}

VT_CHECK_TABLE {
  add_for_each(
      kWideFloatTypes,
      {.id = "openmp/blas",
       .needs = "openmp",
       .relies_on = "openmp/team blas/gemm*/@",
       .fix = "The BLAS cannot be called from several threads at once, as PyTorch does. Build OpenBLAS "
              "with USE_OPENMP=1, or without threads but with USE_LOCKING=1."},
      check_concurrent_products);
}

VT_CHECK(.id = "openmp/nesting", .relies_on = "openmp/team") {
  check_team();
  const Threads threads(kTeamSize);
  constexpr int64_t kInner = 1001;
  std::atomic<int64_t> visited = 0;
  std::atomic<bool> changed_thread = false;
  libtorch::for_each_slice(kTeamSize, [&](int64_t begin, int64_t end) {
    const auto outer = current_thread();
    libtorch::for_each_slice(kInner, [&](int64_t first, int64_t last) {
      visited += (last - first) * (end - begin);
      if (outer != current_thread()) changed_thread = true;
    });
  });
  expect_that(visited == kTeamSize * kInner, "nested loops visited " + std::to_string(visited) + " of " +
                                                 std::to_string(kTeamSize * kInner) + " elements");
  expect_that(!changed_thread, "a loop inside a parallel region started more threads");
}

// As a DataLoader starts its workers.
VT_CHECK(.id = "openmp/fork", .needs = "openmp", .relies_on = "openmp/team",
         .fix =
             "The OpenMP runtime mishandles a fork, as LLVM's 16 does (pytorch/pytorch#99625), so all "
             "workers of a DataLoader share one core, or die. Use another version of it.") {
  check_team();
  const auto [of_parent, of_child] = cores_across_fork([] {
    libtorch::set_thread_count(1);
    op("sum", op("ones", Ints{1 << 16}));
  });
  if (of_parent < 2) skip("it needs Linux, and two cores");
  recorder::note_opaque("a fork");
  expect_that(of_child.has_value(), "a forked process died in its first operator");
  expect_that(of_child >= of_parent, "a forked process may use only " + std::to_string(of_child.value_or(0)) +
                                         " of the " + std::to_string(of_parent) +
                                         " cores that its parent may");
}

// A thread that a library started may have another floating-point state than the main one.
VT_CHECK(.id = "openmp/float-state", .relies_on = "openmp/team") {
  check_team();
  const Threads threads(kTeamSize);
  std::mutex mutex;
  std::string change;
  libtorch::for_each_slice(kTeamSize, [&](int64_t /*begin*/, int64_t /*end*/) {
    const std::lock_guard lock(mutex);
    if (const std::string found = restore_float_state(); !found.empty()) change = found;
  });
  expect_that(change.empty(), "in one of libtorch's threads, " + change);
}

}  // namespace
}  // namespace vt
