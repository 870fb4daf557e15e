"""Checks that a user gives with --checks get the result that GoogleTest would give them."""

import pytest

from harness import CASES, QUICK, verify


@pytest.fixture
def run_source(healthy, tmp_path):
    def run(source, *options):
        (tmp_path / "checks.cpp").write_text("#include <verify_torch/check.h>\n" + source)
        return verify(
            "--torch", healthy, "--checks", tmp_path / "checks.cpp", *(options or ("--suite", "custom"))
        )

    return run


def statuses(run):
    return {check["id"].removeprefix("custom/"): check["status"] for check in run.report["checks"]}


def test_own_checks_are_gated_isolated_and_reported(healthy, tmp_path):
    file = tmp_path / "my checks.cpp"
    file.write_text(
        """#include <verify_torch/check.h>
        VT_CHECK(.id = "crashes") { abort(); }
        VT_CHECK(.id = "vec/mine") {}
        VT_CHECK(.id = "gpu", .needs = "mps") { abort(); }
        TEST(Plain, Fails) { EXPECT_EQ(1, 2); }
        TEST(Plain, Passes) {}
        TEST(Plain, OnArm) { abort(); }
        VT_NEEDS(Plain, OnArm, "neon");
        VT_KERNEL(.id = "mine", .threaded = false) { return [] { rand(); }; }
        """
    )
    options = (
        "--torch",
        healthy,
        "--checks",
        file,
        "--suite",
        "smoke,bench",
        "--filter",
        "custom/*",
        "--filter",
        "*/mine",
    )
    result = verify(*options)
    assert result.ids("fail") == ["custom/Plain.Fails", "custom/crashes"], result
    assert result.ids("skip", "custom/*") == ["custom/Plain.OnArm", "custom/gpu"]
    assert {"custom/Plain.Passes", "vec/default/mine", "bench/mine"} <= set(result.ids("pass"))
    file.write_text("#include <verify_torch/check.h>\nnonsense")
    result = verify(*options)
    assert result.code == 2 and "my checks.cpp:2" in result.err, result


@pytest.mark.parametrize(
    "name, check, words",
    [
        ("suite_setup", "Model.Runs", "in SetUpTestSuite: C++ exception"),
        ("env_setup", "Mine.A", "cannot load my model"),
    ],
)
def test_a_failed_set_up_fails_its_tests_and_no_built_in_check(healthy, name, check, words):
    run = verify("--torch", healthy, "--checks", CASES / f"checks/{name}.cpp", "--suite", "custom,blas")
    assert run.ids("fail") == [f"custom/{check}"] and words in run.check(f"custom/{check}")["message"], run
    assert len(run.ids("pass", "blas/*")) > 60 and not run.ids("skip")


@pytest.mark.thorough
def test_failures_around_a_suite(run_source):
    run = run_source(
        """struct Soft : testing::Test { static void SetUpTestSuite() { EXPECT_EQ(1, 2); } };
        TEST_F(Soft, One) {}
        TEST_F(Soft, Two) {}
        struct Leaks : testing::Test { static void TearDownTestSuite() { ADD_FAILURE() << "a leak"; } };
        TEST_F(Leaks, One) {}
        TEST_F(Leaks, Two) { GTEST_SKIP(); }
        struct Dies : testing::Test { static void TearDownTestSuite() { abort(); } };
        TEST_F(Dies, One) {}
        TEST(Fine, One) {}
        """
    )
    assert run.ids("pass") == ["custom/Leaks.One", "custom/Fine.One"] and len(run.ids("fail")) == 4, run
    assert "in TearDownTestSuite: a leak" in run.check("custom/Leaks.Two")["message"]


@pytest.mark.parametrize(
    "member, expected",
    [
        ('void SetUp() { throw std::runtime_error("why"); }', ["fail", "fail"]),
        ('void SetUp() { ADD_FAILURE() << "why"; }', ["fail", "fail"]),
        ('void SetUp() { GTEST_SKIP() << "why"; }', ["skip", "skip"]),
        ('void TearDown() { FAIL() << "why"; }', ["pass", "fail"]),
        ('Global() { EXPECT_TRUE(false) << "why"; }', ["fail", "fail"]),
    ],
)
def test_a_global_environment(run_source, member, expected):
    run = run_source(
        f"""struct Global : testing::Environment {{ {member} }};
        static auto* global = testing::AddGlobalTestEnvironment(new Global);
        TEST(Plain, One) {{}}
        VT_CHECK(.id = "last") {{}}"""
    )
    assert list(statuses(run).values()) == expected and "why" in run.check("custom/last")["message"], run


@pytest.mark.parametrize(
    "how", [(), pytest.param(("--cpu", "Nehalem"), marks=pytest.mark.thorough)], ids=["native", "emulated"]
)
def test_thread_safe_death_tests(healthy, how):
    run = verify("--torch", healthy, "--checks", CASES / "checks/death.cpp", "--suite", "custom", *how)
    assert statuses(run) == {"ADeathTest.DoesNotDie": "fail", "ADeathTest.Dies": "pass"}, run
    assert "failed to die" in run.check("custom/ADeathTest.DoesNotDie")["message"]


def test_a_death_test_in_a_check_leaves_no_trace(run_source):
    run = run_source(
        """VT_CHECK(.id = "forked") { EXPECT_DEATH(abort(), ""); }
        VT_CHECK(.id = "started-again") {
          GTEST_FLAG_SET(death_test_style, "threadsafe");
          EXPECT_EXIT(exit(7), testing::ExitedWithCode(7), "");
        }
        VT_CHECK(.id = "exits") { _exit(3); }"""
    )
    assert statuses(run) == {"forked": "pass", "started-again": "pass", "exits": "fail"}, run
    assert run.check("custom/exits")["message"].startswith("exited with status 3, during")


def test_names_flags_and_needs(run_source):
    run = run_source(
        """static bool flags = (GTEST_FLAG_SET(shuffle, true), GTEST_FLAG_SET(fail_fast, true), true);
        TEST(Cache, WhenDISABLED_ItMisses) { FAIL(); }
        TEST(Cache, DISABLED_Old) { abort(); }
        TEST(verify_torch, Clashes) { FAIL(); }
        struct Sized : testing::TestWithParam<int> {};
        TEST_P(Sized, OnGpu) { abort(); }
        INSTANTIATE_TEST_SUITE_P(Some, Sized, testing::Values(1));
        VT_NEEDS(Sized, OnGpu, "mps");
        template <typename T> struct Typed : testing::Test {};
        TYPED_TEST_SUITE(Typed, testing::Types<int>);
        TYPED_TEST(Typed, OnGpu) { abort(); }
        VT_NEEDS(Typed, OnGpu, "mps");
        VT_NEEDS(Typo, OnGpu, "mps");
        static auto* odd = testing::RegisterTest("Odd", "a-b:c", nullptr, nullptr, "", 0, []() -> testing::Test* {
          struct Odd : testing::Test { void TestBody() override {} };
          return new Odd; });
        VT_CHECK(.id = "vec/mine") {}
        int main() { return RUN_ALL_TESTS(); }"""
    )
    assert statuses(run) == {
        "Cache.WhenDISABLED_ItMisses": "fail",
        "Cache.DISABLED_Old": "skip",
        "verify_torch.Clashes": "fail",
        "Some/Sized.OnGpu/0": "skip",
        "Typed/0.OnGpu": "skip",
        "Odd.a-b:c": "pass",
        "unused": "warn",
    }, run
    assert all(
        words in run.check("custom/unused")["message"] for words in ("Typo.OnGpu", "main()", "vec/mine")
    )


def test_no_check_is_lost_among_very_many(run_source):
    run = run_source(
        """struct Many : testing::TestWithParam<int> {};
        TEST_P(Many, Small) { EXPECT_LT(GetParam(), 24999); }
        INSTANTIATE_TEST_SUITE_P(, Many, testing::Range(0, 25000));
        VT_CHECK(.id = "wordy", .fix = std::string(5000, 'x')) { FAIL(); }"""
    )
    assert run.ids("fail") == ["custom/Many.Small/24999", "custom/wordy"] and len(run.ids("pass")) == 24999


@pytest.mark.parametrize(
    "source, check",
    [
        ("TEST(My, Own) { *(volatile int*)0 = 1; }", "custom/My.Own"),
        ('VT_CHECK(.id = "blas/mine") { exit(0); }', "blas/mine"),
        ('VT_CHECK(.id = "blas/mine") { FAIL(); }', "blas/mine"),
        ("static bool early = (abort(), true);", "custom/load"),
        ("static struct Late { ~Late() { abort(); } } late; TEST(My, Own) {}", "custom/exit"),
    ],
)
def test_a_fault_of_your_own_is_not_put_on_the_libraries(run_source, source, check):
    run = run_source(source, *QUICK, "--filter", "build/exit", "--filter", check, "--filter", "custom")
    assert run.ids("fail") == [check] and {"blas/dot/float32", "build/exit"} <= set(run.ids("pass")), run
    fix = run.check(check)["fix"]
    assert "your own" in fix and "BLAS" not in fix and "LP64" not in fix


def test_a_missing_symbol_of_your_own_is_no_answer(run_source):
    run = run_source("void elsewhere(); TEST(My, Own) { elsewhere(); }")
    assert run.code == 2 and "elsewhere" in run.check("custom/load")["message"], run
