"""A failure is put on the party that caused it: the build, the machine or the environment."""

import pytest

from harness import QUICK, verify


@pytest.mark.parametrize(
    "where, check", [("AT_LOAD", "build/load"), ("EXPORT void zgeev_()", "blas/eig/complex128")]
)
def test_an_absurd_allocation_is_the_builds_fault(copy, where, check):
    """As when a size is read from a struct of another ABI."""
    copy.inject(f"{where} {{ []() noexcept {{ volatile auto size = 1UL << 60; puts(new char[size]); }}(); }}")
    run = verify("--torch", copy.path, "--filter", check)
    assert run.ids("fail") == [check] and "std::bad_alloc" in run.check(check)["message"], run
    assert "ABI" in run.check(check)["fix"]


def test_so_is_one_in_a_test_program(healthy, tmp_path):
    (tmp_path / "allocates").write_text("#!/bin/sh\necho 'what(): std::bad_alloc'; kill -ABRT $$")
    (tmp_path / "allocates").chmod(0o755)
    options = ("--torch", healthy, "--suite", "ctest", "--tests", tmp_path)
    assert verify(*options).code == 1
    assert verify(*options, prefix=("prlimit", "--as=2000000000")).code == 2


@pytest.mark.parametrize("kilobytes", [64, 512])
def test_a_small_stack_is_the_machines(copy, saved_worker, kilobytes):
    copy.inject("EXPORT float cblas_sdot() { volatile char room[1 << 20]; room[0] = 1; return 0; }")
    prefix = ("prlimit", f"--stack={kilobytes * 1024}")
    run = verify("--torch", copy.path, "--worker", saved_worker, *QUICK, prefix=prefix)
    assert run.code == 2 and "ulimit -s" in run.text, run
