#include "harness/model/encoding.h"
#include "harness/model/version.h"
#include "harness/os/cache.h"
#include "harness/os/machine.h"
#include "harness/os/posix/cgroup.h"
#include "probes/host/host.h"
#include "tests/unit/support.h"

namespace vt {
namespace {

TEST(Text, OnlyHarmlessUtf8IsPrintable) {
  EXPECT_EQ(printable("é\n\x1b[0m\xff\xc0\x80\xed\xa0\x80\xc2\x9b"),
            "é\n\\x1b[0m\\xff\\xc0\\x80\\xed\\xa0\\x80\\xc2\\x9b");
}

TEST(Text, VersionsCompareAsNumbers) {
  EXPECT_TRUE(std::is_lt(compare_versions("10.9", "10.13")));
  EXPECT_TRUE(std::is_lt(compare_versions("10.13", "10.13.6")));
  EXPECT_TRUE(std::is_eq(compare_versions("11", "11.0.0a1")));
}

TEST(Machine, TheTightestCgroupLimitCounts) {
  const TemporaryFolder root(fs::temp_directory_path());
  write_atomically(root.path() / "a/cpu.max", "250000 100000\n");
  write_atomically(root.path() / "a/b/cpu.max", "max 100000\n");
  write_atomically(root.path() / "cpu/cpu.cfs_quota_us", "50000\n");
  write_atomically(root.path() / "cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_core_limit(root.path(), "0::/a/b\n"), 3);
  EXPECT_EQ(cgroup_core_limit(root.path(), "3:cpu,cpuacct:/docker/x\n"), 1);
  EXPECT_EQ(cgroup_core_limit(root.path(), "0::/\n4:memory:/a\n"), std::nullopt);
}

TEST(Cgroup, FreeMemoryIsTheLeastThatAnyGroupAboveLeaves) {
  const TemporaryFolder root(fs::temp_directory_path());
  write_atomically(root.path() / "a/memory.max", "1000\n");
  write_atomically(root.path() / "a/memory.stat", "anon 300\nfile 600\n");
  write_atomically(root.path() / "a/b/memory.max", "max\n");
  write_atomically(root.path() / "memory/x/memory.limit_in_bytes", "500\n");
  EXPECT_EQ(cgroup_free_memory(root.path(), "0::/a/b\n"), 700);
  EXPECT_EQ(cgroup_free_memory(root.path(), "4:memory:/x\n"), 500);
  EXPECT_EQ(cgroup_free_memory(root.path(), "0::/\n"), std::nullopt);
}

Host probed_by(const std::string& script) { return probe_host({}, {{"sh", "-c", script}}, 20); }

TEST(HostProbe, ACrashFallsBackAndThenIsAnError) {
  EXPECT_THAT(probed_by("[ $0 = --without-cpuinfo ] || kill -SEGV $$; echo isa=avx2; echo complete=1").isa,
              ElementsAre("avx2"));
  EXPECT_THAT(probed_by("kill -SEGV $$").probe_error, HasSubstr("SIGSEGV"));
  EXPECT_THAT(probed_by("exit 0").probe_error, HasSubstr("status 0"));
}

TEST(Cache, KeepsWholeEntriesAndEvictsThoseNotInUse) {
  const TemporaryFolder root(fs::temp_directory_path());
  write_atomically(root.path() / "mine/file", "not the cache's");
  Cache cache(root.path());
  int made = 0;
  const auto fill = [&](const fs::path& folder) {
    write_atomically(folder / "data", std::string(1000 + ++made, 'x'));
  };
  EXPECT_EQ(complaint_of([&] { cache.obtain("a", [](const fs::path&) { throw Unverified("no"); }); }), "no");
  const fs::path released = cache.obtain("a", fill).path;
  cache.obtain("a", fill);
  const Lease held = cache.obtain("b", fill);
  EXPECT_EQ(made, 2);
  EXPECT_EQ(cache.shrink_to(5000), 0);
  EXPECT_EQ(cache.shrink_to(0), 1001);
  EXPECT_FALSE(is_folder(released));
  EXPECT_TRUE(is_file(held.path / "data"));
  EXPECT_TRUE(is_file(root.path() / "mine/file"));
}

}  // namespace
}  // namespace vt
