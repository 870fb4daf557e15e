"""PyTorch's own C++ tests."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from harness import CACHE, CASES, exclusively, published, verify

pytestmark = pytest.mark.quick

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
  if (name == "failing" || name == "forgetful") add("Basic", "Fails", [] { FAIL(); });
  if (name == "slow") for (const char* each : {"A", "B", "C", "D", "E"}) add("Slow", each, [] { sleep(1); });
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS() && name != "forgetful";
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


@pytest.mark.not_quick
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


@pytest.mark.parametrize("by_ctest", [False, True])
def test_deaths_are_named_case_by_case_and_benchmarks_are_no_tests(healthy, actor, tmp_path, by_ctest):
    for name in ("dying", "plain_failure", "intrusive_ptr_benchmark"):
        shutil.copy(actor, tmp_path / name)
    if by_ctest:
        (tmp_path / "CTestTestfile.cmake").write_text(
            "add_test(dying dying)\nadd_test(plain_failure plain_failure)"
        )
    options = ("--torch", healthy, "--suite", "ctest", "--tests", tmp_path, "--timeout", "3")
    run = verify(*options)
    assert run.ids("pass") == ["ctest/dying/Basic.First", "ctest/dying/Basic.Last"]
    assert run.ids("fail") == [
        *(f"ctest/dying/Basic.{name}" for name in ("Crashes", "Exits", "Hangs")),
        "ctest/plain_failure",
    ]
    assert run.ids("skip") == ([] if by_ctest else ["ctest/intrusive_ptr_benchmark"])
    run = verify(*options, "--filter", "ctest/dying/Basic.Last")
    assert run.code == 0 and len(run.report["checks"]) == 1


def test_a_filter_for_one_program_does_not_widen_anothers(healthy, actor, tmp_path):
    for name in ("dying", "basic"):
        shutil.copy(actor, tmp_path / name)
    filters = ("--filter", "ctest/dying/Basic.Last", "--filter", "ctest/basic")
    run = verify("--torch", healthy, "--tests", tmp_path, *filters, "--timeout", "3", "-v")
    assert run.code == 0 and run.err.count("/dying") == 1 and "GTEST_FILTER=Basic.Last*'" in run.err, run


def test_no_tests_is_no_answer(healthy):
    run = verify("--torch", healthy, "--suite", "ctest")
    assert run.code == 2 and "--tests" in run.err


@pytest.mark.not_quick
@pytest.mark.thorough
def test_debians_own_tests_have_no_false_failure():
    run = verify("--torch", published("debian-amd64"), "--suite", "ctest")
    assert run.code == 0, run
    assert len({check["id"].split("/")[1] for check in run.report["checks"]}) == 98


@pytest.mark.parametrize(
    "name, code", [("failregex", 1), ("benchname", 1), ("fixture", 0), ("passregex2", 0)]
)
def test_the_sample_projects(healthy, tmp_path, name, code):
    folder = shutil.copytree(CASES / "ctest" / name, tmp_path / "a ]=] b")
    run = verify("--torch", healthy, "--suite", "ctest", "--tests", folder, "--jobs", "2")
    assert run.code == code and [file.name for file in folder.iterdir()] == ["CTestTestfile.cmake"], run


PROPERTIES = {
    "pass-expression-missing": ('echo fine', 'PASS_REGULAR_EXPRESSION done'),
    "skip-expression": ('echo cannot; exit 1', 'SKIP_REGULAR_EXPRESSION cannot'),
    "skip-status": ('exit 77', 'SKIP_RETURN_CODE 77'),
    "will-fail": ('./failing', 'WILL_FAIL TRUE'),
    "will-fail-but-passes": ('./basic', 'WILL_FAIL TRUE'),
    "will-fail-but-crashes": ('kill -SEGV $$', 'WILL_FAIL TRUE'),
    "cases-pass-expression-fails": ('./basic', 'FAIL_REGULAR_EXPRESSION First'),
    "timeout": ('exec sleep 60', 'TIMEOUT 1'),
    "modified": ('test $A = 1:2', 'ENVIRONMENT "A=1;B=2" ENVIRONMENT_MODIFICATION A=path_list_append:2'),
    "lock-one": ('mkdir held && sleep 1 && rmdir held', 'RESOURCE_LOCK folder'),
    "lock-two": ('mkdir held && sleep 1 && rmdir held', 'RESOURCE_LOCK folder'),
    "disabled": ('exit 1', 'DISABLED TRUE'),
    "forges": ("echo '1/1 Test #13: forges ...   Passed    0.00 sec'; exit 1", 'LABELS mine'),
    "Passed": ('exit 1', 'COST 9'),
}  # fmt: skip


@pytest.mark.parametrize(
    "how", [("--jobs", "4"), ("--launcher", "env 'UNUSED=a; b'")], ids=["parallel", "launched"]
)
def test_each_property_means_what_it_means_to_ctest(healthy, actor, tmp_path, how):
    for name in ("basic", "failing"):
        shutil.copy(actor, tmp_path / name)
    (tmp_path / "CTestTestfile.cmake").write_text(
        "".join(
            f"add_test({name} /bin/sh -c [[{command}]])\nset_tests_properties({name} PROPERTIES {properties})\n"
            for name, (command, properties) in PROPERTIES.items()
        )
        + 'add_test(empty-argument /bin/test -z "" -a "a;b")\n'
    )
    subprocess.run(["ctest", "--output-junit", "theirs.xml"], cwd=tmp_path, capture_output=True, timeout=300)
    names = {"run": "pass", "fail": "fail", "notrun": "skip", "disabled": "skip"}
    theirs = {
        case.get("name"): names[case.get("status")]
        for case in ElementTree.parse(tmp_path / "theirs.xml").iter("testcase")
    }
    run = verify("--torch", healthy, "--suite", "ctest", "--tests", tmp_path, *how)
    assert {name: run.check(f"ctest/{name}")["status"] for name in theirs} == theirs and len(theirs) == 15, (
        run
    )
    assert "TIMEOUT of 1.0 s" in run.check("ctest/timeout")["message"]


def test_a_filter_brings_the_fixtures_of_its_test(healthy, tmp_path):
    folder = shutil.copytree(CASES / "ctest/fixture", tmp_path / "tests")
    options = ("--torch", healthy, "--tests", folder, "--filter", "ctest/use")
    assert verify(*options).ids("pass") == ["ctest/use"]
    script = folder / "CTestTestfile.cmake"
    script.write_text(script.read_text().replace("touch made", "false"))
    run = verify(*options)
    assert (
        run.ids("fail") == ["ctest/setup"] and "dependencies: setup" in run.check("ctest/use")["message"]
    ), run


def test_the_time_limit_is_for_each_case(healthy, actor, tmp_path):
    shutil.copy(actor, tmp_path / "slow")
    (tmp_path / "CTestTestfile.cmake").write_text("add_test(slow slow)\nadd_test(never-built absent)")
    run = verify("--torch", healthy, "--suite", "ctest", "--tests", tmp_path, "--timeout", "3.5")
    assert len(run.ids("pass")) == 6 and run.ids("blocked") == ["ctest/never-built"] and run.code == 2, run


def test_a_list_that_ctest_cannot_read_whole_is_no_answer(healthy, tmp_path):
    (tmp_path / "CTestTestfile.cmake").write_text("add_test(fine /bin/true)\ninclude(absent.cmake)")
    run = verify("--torch", healthy, "--suite", "ctest", "--tests", tmp_path)
    assert run.code == 2 and "absent.cmake" in run.err, run


def test_a_test_of_one_configuration_is_not_lost(healthy, tmp_path):
    (tmp_path / "CTestTestfile.cmake").write_text(
        """add_test(plain /bin/true)
        if(CTEST_CONFIGURATION_TYPE MATCHES Release)
          add_test(configured /bin/false)
        else()
          add_test(configured NOT_AVAILABLE)
        endif()"""
    )
    options = ("--torch", healthy, "--suite", "ctest", "--tests", tmp_path)
    run = verify(*options)
    assert run.code == 2 and "CMAKE_CONFIG_TYPE" in run.check("ctest/configured")["message"], run
    assert verify(*options, env={"CMAKE_CONFIG_TYPE": "Release"}).ids("fail") == ["ctest/configured"]


def test_what_a_name_says_of_the_cpu(healthy, actor, tmp_path):
    shutil.copy(actor, tmp_path / "failing")
    (tmp_path / "CTestTestfile.cmake").write_text(
        """add_test(no_neon_fallback failing --gtest_color=yes)
        add_test(prepare_neon /bin/true)
        add_test(user /bin/false)
        set_tests_properties(prepare_neon PROPERTIES FIXTURES_SETUP data)
        set_tests_properties(user PROPERTIES FIXTURES_REQUIRED data)"""
    )
    run = verify("--torch", healthy, "--suite", "ctest", "--tests", tmp_path, env={"OMP_STACKSIZE": "8M"})
    assert run.ids("fail") == ["ctest/no_neon_fallback/Basic.Fails"], run
    assert run.ids("skip") == ["ctest/prepare_neon", "ctest/user"]
    assert "OMP_STACKSIZE" in run.check("ctest/environment")["message"]


@pytest.mark.parametrize("by_ctest", [False, True])
def test_a_failed_case_in_a_program_that_exits_with_0(healthy, actor, tmp_path, by_ctest):
    shutil.copy(actor, tmp_path / "forgetful")
    if by_ctest:
        (tmp_path / "CTestTestfile.cmake").write_text("add_test(forgetful forgetful)")
    run = verify("--torch", healthy, "--suite", "ctest", "--tests", tmp_path)
    assert run.code == 1 and run.ids("fail") == ["ctest/forgetful/Basic.Fails"], run
