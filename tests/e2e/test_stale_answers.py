"""What was compiled or remembered earlier is used only while it still fits."""

import pytest
from faults.copies import Copy

from harness import QUICK, published, verify


def without_headers(build, folder):
    copy = Copy(build, folder)
    (copy.path / "include").unlink()
    return copy


@pytest.mark.parametrize("suite", ["blas", "bench"])
@pytest.mark.parametrize("other", ["conda-2.14.1-mkl", "conda-2.6.0-mkl"])
def test_a_saved_worker_on_another_version_without_headers(saved_worker, tmp_path, other, suite):
    build = without_headers(published(other), tmp_path / "other").path
    run = verify("--torch", build, "--worker", saved_worker, "--suite", suite)
    assert run.code == 2 and "does not fit: it was made for libtorch 2.13.0" in run.err, run
    assert not run.report["checks"]


def test_a_saved_worker_on_another_patch_release(healthy, saved_worker, tmp_path):
    copy = without_headers(healthy, tmp_path / "copy")
    options = ("--torch", copy.path, "--worker", saved_worker, *QUICK)
    assert verify(*options).code == 0
    copy.inject(
        """#include <string>
        std::string config() asm("_ZN2at11show_configB5cxx11Ev");
        std::string config() { return "Build settings: TORCH_VERSION=2.13.1, "; }"""
    )
    run = verify(*options)
    assert run.code == 2 and "this library is 2.13.1" in run.err, run
