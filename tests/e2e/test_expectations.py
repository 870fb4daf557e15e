"""What was asked of a build, from the environment, a script or a cache."""

import os
import shlex

import pytest

from harness import CASES, QUICK, published, verify

SCRIPTS = CASES / "build-scripts"
NOTHING_ASKED = {
    name: None
    for name in os.environ
    if name.startswith(("USE_", "BUILD_", "CMAKE_", "DEBUG", "BLAS", "TORCH_", "PYTORCH_"))
}


def judged(build, *args, **variables):
    return verify("--torch", build, *QUICK, *args, env={**NOTHING_ASKED, **variables})


def status_of(run, key):
    return run.check(f"build/expect/{key}")["status"]


@pytest.mark.parametrize(
    "script, status, place",
    [
        ("plus.sh", "fail", "plus.sh:4"),
        ("shift.sh", "fail", "shift.sh:4"),
        ("source.sh", "fail", "common.inc:1"),
        ("colon_default.sh", "warn", "colon_default.sh:3"),
        ("docker.sh", "warn", "docker.sh:3"),
        ("workflow.yml", "warn", "workflow.yml:3"),
    ],
)
def test_a_request_for_mkl_is_never_dropped(healthy, script, status, place):
    check = judged(healthy, "--expect-from", SCRIPTS / script).check("build/expect/USE_MKL")
    assert check["status"] == status and place in check["message"]


@pytest.mark.parametrize(
    "script, key", [("and_redirect.sh", "USE_CUDA"), ("func_uncalled.sh", "USE_MKL"), ("rules", "USE_CUDA")]
)
def test_a_build_that_may_fit_is_not_blamed(script, key):
    run = judged(published("conda-2.6.0-mkl"), "--expect-from", SCRIPTS / script)
    assert run.code == 0 and status_of(run, key) == "warn", run


def test_a_sourced_file_that_cannot_be_read_is_named(healthy, tmp_path):
    (tmp_path / "build.sh").write_text('source "$HERE/gone.inc"\n. ./build.sh\n')
    run = judged(healthy, "--expect-from", tmp_path / "build.sh")
    assert run.code == 0 and "gone.inc" in run.check("build/expect/source")["message"], run


def test_the_environment_is_exact(healthy):
    run = judged(
        healthy,
        "--expect-env",
        USE_MKL="1",
        USE_OPENMP="ON",
        USE_CUDA="",
        DEBUG="app:*",
        CMAKE_ARGS="-DX=1 -DBLAS=MKL",
    )
    assert run.ids("fail") == ["build/expect/BLAS", "build/expect/USE_MKL"], run
    assert (status_of(run, "USE_OPENMP"), status_of(run, "DEBUG")) == ("pass", "warn")
    assert "--expect-env" in run.check("build/expect/USE_MKL")["rerun"]
    assert judged(healthy, USE_MKL="1").code == 0
    assert judged(healthy, "--expect-env", "--expect", "USE_MKL=0", USE_MKL="1").code == 0


def test_an_environment_with_no_option_is_said_aloud(healthy):
    run = judged(healthy, "--expect-env", "--strict")
    assert run.code == 0 and status_of(run, "environment") == "warn", run


def test_the_environment_supplies_what_a_script_refers_to(healthy, tmp_path):
    (tmp_path / "build.sh").write_text("export USE_MKL=$WANT_MKL USE_CUDA=${USE_CUDA:-1} USE_MPS=0\n")
    script = ("--expect-from", tmp_path / "build.sh")
    assert status_of(judged(healthy, *script, WANT_MKL="1"), "USE_MKL") == "warn"
    run = judged(healthy, *script, "--expect-env", WANT_MKL="1", USE_CUDA="0", USE_MPS="1")
    assert run.ids("fail") == ["build/expect/USE_MKL"] and not run.ids("warn"), run


def test_an_option_that_pytorch_overrules_is_not_judged(healthy):
    run = judged(healthy, "--expect-env", DEBUG="1", CMAKE_BUILD_TYPE="Release")
    assert run.code == 0 and "no effect beside BUILD_TYPE=Release" in run.out, run


def test_a_cache_is_no_list_of_requests(healthy, tmp_path):
    assert judged(healthy, "--expect-from", SCRIPTS / "CMakeCache.txt", "--strict").code == 0
    cache = tmp_path / "CMakeCache.txt"
    cache.write_text("USE_XNNPACK:BOOL=ON\nUSE_MPI:BOOL=OFF\nUSE_SYSTEM_SLEEF:BOOL=OFF\nUSE_MPS:BOOL=ON\n")
    run = judged(healthy, "--expect-from", cache)
    assert run.code == 0 and status_of(run, "USE_MPS") == "warn", run
    assert (
        "cannot show a request that was lost" in run.out
        and "asked for" not in run.check("build/expect/USE_MPI")["message"]
    )
    assert judged(healthy, "--expect-env", "--expect-from", cache, USE_MPI="1").ids("fail") == [
        "build/expect/USE_MPI"
    ]
    cache.write_text("BLAS:STRING=MKL\nBLAS_SET_BY_USER:STRING=TRUE\nUSE_MKL:UNINITIALIZED=1\n")
    assert len(judged(healthy, "--expect-from", cache).ids("fail")) == 2


@pytest.mark.parametrize("suite", ["blas", "audit"])
@pytest.mark.parametrize(
    "pair, status",
    [
        ("USE_SYSTEM_SLEEF=1", "pass"),
        ("USE_SYSTEM_SLEEF=0", "fail"),
        ("USE_SYSTEM_CPUINFO=1", "fail"),
        ("USE_SYSTEM_GLOO=1", "blocked"),
        ("USE_NUMA=1", "fail"),
        ("USE_OPENCV=0", "pass"),
        ("PYTORCH_BLAS_USE_CBLAS_DOT=ON", "pass"),
    ],
)
def test_options_that_show_in_the_files(healthy, suite, pair, status):
    run = verify(
        "--torch",
        healthy,
        "--suite",
        suite,
        "--filter",
        "blas/dot/float32" if suite == "blas" else "audit/integrity",
        "--expect",
        pair,
    )
    assert status_of(run, pair.split("=")[0]) == status, run


def test_cblas_dot_that_was_asked_for_and_lost():
    run = judged(published("conda-2.1.2-generic"), "--expect", "PYTORCH_BLAS_USE_CBLAS_DOT=ON")
    assert status_of(run, "PYTORCH_BLAS_USE_CBLAS_DOT") == "fail"


@pytest.mark.parametrize("key", ["USE_CCACHE", "USE_SYSTEM_GLOO"])
def test_a_key_that_was_named_and_cannot_be_checked_has_no_verdict(healthy, key):
    run = judged(healthy, "--expect", f"{key}=1")
    assert run.code == 2 and "cannot be checked" in run.report["problem"], run
    assert judged(healthy, "--expect-env", **{key: "1"}).code == 0


def test_the_definitions_of_scikit_build_and_their_rerun(healthy):
    run = judged(
        healthy, "--expect-env", SKBUILD_CMAKE_DEFINE=r"TOKEN=a\;USE_MPI=1;USE_MKL:BOOL=ON;USE_CUDA=0"
    )
    assert run.ids("fail") == ["build/expect/USE_MKL"] and status_of(run, "USE_CUDA") == "pass", run
    rerun = run.check("build/expect/USE_MKL")["rerun"]
    assert "TOKEN" not in rerun and verify(*shlex.split(rerun)[1:], env=NOTHING_ASKED).ids("fail") == run.ids(
        "fail"
    )
