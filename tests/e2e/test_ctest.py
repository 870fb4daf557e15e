"""PyTorch's own C++ tests."""

import shutil
import subprocess

import pytest

from harness import CACHE, exclusively, published, verify

# One program plays every part, by the name that it is run under.
ACTOR = r"""
#include <gtest/gtest.h>
#include <unistd.h>
void add(const char* suite, const char* name, void (*body)()) {
  struct Case : testing::Test { void (*body)(); void TestBody() override { body(); } };
  testing::RegisterTest(suite, name, nullptr, nullptr, __FILE__, __LINE__,
                        [body]() -> testing::Test* { auto* made = new Case; made->body = body; return made; });
}
int main(int argc, char** argv) {
  const std::string name = basename(argv[0]);
  if (name.find("AVX") != name.npos) asm volatile("vpaddd %ymm15, %ymm15, %ymm15");
  if (name.find("benchmark") != name.npos || name == "plain_failure") return 3;
  add("Basic", "First", [] {});
  if (name == "mps_test_print") add("MPSPrintTest", "PrintFloatScalar", [] { EXPECT_EQ("-1", std::string("1")); });
  if (name == "basic") add("Basic", "TestCUDA", [] {});
  if (name == "dying") {
    add("Basic", "Crashes", [] { abort(); });
    add("Basic", "Exits", [] { _exit(0); });
    add("Basic", "Hangs", [] { pause(); });
    add("Basic", "Last", [] {});
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
"""


@pytest.fixture(scope="module")
def actor():
    program = CACHE / f"actor-{len(ACTOR)}"
    with exclusively("actor"):
        if not program.exists():
            subprocess.run(
                ["g++", "-x", "c++", "-", "-lgtest", "-o", program], input=ACTOR.encode(), check=True
            )
    return program


def test_a_host_without_avx_gives_two_skips_and_one_explained_failure(healthy, actor, tmp_path):
    names = [
        "basic",
        "vec_test_all_types_DEFAULT",
        "vec_test_all_types_AVX2",
        "vec_test_all_types_AVX512",
        "mps_test_print",
    ]
    listing = ""
    for name in names:
        shutil.copy(actor, tmp_path / name)
        listing += f'add_test({name} "{tmp_path / name}")\n'
    (tmp_path / "CTestTestfile.cmake").write_text(listing.replace(' "', ' qemu-x86_64 -cpu Nehalem "'))
    upstream = subprocess.run(["ctest"], cwd=tmp_path, capture_output=True, text=True, timeout=300).stdout
    assert upstream.count("(ILLEGAL)") == 2 and upstream.count("(Failed)") == 1

    (tmp_path / "CTestTestfile.cmake").write_text(listing)
    run = verify("--torch", healthy, "--suite", "ctest", "--tests", tmp_path, "--cpu", "Nehalem")
    assert run.code == 1 and run.ids("fail") == ["ctest/mps_test_print/MPSPrintTest.PrintFloatScalar"], run
    assert run.ids("skip", "ctest/vec*") == [
        "ctest/vec_test_all_types_AVX2",
        "ctest/vec_test_all_types_AVX512",
    ]
    assert "Expected equality" in run.out and "USE_MPS=0" in run.out
    assert "no CUDA device" in run.check("ctest/basic/Basic.TestCUDA")["message"]


def test_deaths_are_named_case_by_case_and_benchmarks_are_no_tests(healthy, actor, tmp_path):
    for name in ("dying", "plain_failure", "intrusive_ptr_benchmark"):
        shutil.copy(actor, tmp_path / name)
    options = ("--torch", healthy, "--suite", "ctest", "--tests", tmp_path, "--timeout", "3")
    run = verify(*options)
    assert run.ids("pass") == ["ctest/dying/Basic.First", "ctest/dying/Basic.Last"]
    assert run.ids("fail") == [
        *(f"ctest/dying/Basic.{name}" for name in ("Crashes", "Exits", "Hangs")),
        "ctest/plain_failure",
    ]
    run = verify(*options, "--filter", "ctest/dying/Basic.Last")
    assert run.code == 0 and len(run.report["checks"]) == 1


def test_no_tests_is_no_answer(healthy):
    run = verify("--torch", healthy, "--suite", "ctest")
    assert run.code == 2 and "--tests" in run.err


def test_debians_own_tests_have_no_false_failure():
    run = verify("--torch", published("debian-amd64"), "--suite", "ctest")
    assert run.code == 0, run
    assert len({check["id"].split("/")[1] for check in run.report["checks"]}) == 97  # and one benchmark
