"""What was compiled or remembered earlier is used only while it still fits."""

import os
import shutil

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


ADAM = "include/torch/csrc/api/include/torch/optim/adam.h"


def test_an_edited_header_loses_its_remembered_pass(copy):
    header = copy.own(ADAM)
    options = ("--torch", copy.path, "--filter", "build/headers")
    assert verify(*options).code == 0
    before = header.stat()
    header.write_text(header.read_text().replace("optim/optimizer.h", "optim/optimiser.h"))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    run = verify(*options)
    assert run.code == 1 and "optimiser.h" in run.check("build/headers")["message"], run


def test_an_edited_script_that_the_cmake_config_includes(copy):
    extra = copy.path / "share/extra.cmake"
    extra.write_text("")
    with open(copy.own("share/cmake/Torch/TorchConfig.cmake"), "a") as config:
        config.write(f'include("{extra}")\n')
    options = ("--torch", copy.path, "--filter", "build/cmake-config")
    assert verify(*options).code == 0
    extra.write_text('message(FATAL_ERROR "edited")')
    assert verify(*options).ids("fail") == ["build/cmake-config"]


@pytest.mark.parametrize(
    "line",
    [
        '#  include "the answer.h"',
        '#define NAME "the answer.h"\n#include NAME',
        "#include <{folder}/the answer.h>",
    ],
    ids=["spaced", "by macro", "by full path"],
)
def test_own_checks_follow_whatever_they_include(healthy, tmp_path, line):
    (tmp_path / "checks.cpp").write_text(
        f"#include <verify_torch/check.h>\n{line.format(folder=tmp_path)}\nTEST(My, Answer) {{ EXPECT_EQ(ANSWER, 42); }}"
    )
    options = ("--torch", healthy, "--checks", tmp_path / "checks.cpp", "--filter", "custom")
    (tmp_path / "the answer.h").write_text("#define ANSWER 42")
    assert verify(*options, "--save-worker", tmp_path / "worker").code == 0
    (tmp_path / "the answer.h").write_text("#define ANSWER 43")
    assert verify(*options).ids("fail") == ["custom/My.Answer"]
    run = verify(*options, "--worker", tmp_path / "worker")
    assert run.code == 2 and "another the answer.h" in run.err, run
    (tmp_path / "the answer.h").write_text("#define ANSWER 42")
    run = verify(*options)
    assert run.code == 0 and "compiling" not in run.err, run


@pytest.mark.thorough
def test_the_worker_is_compiled_again_with_make_too(copy, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("cmake", "make", "g++", "as", "ld", "sh", "uname"):
        (tools / name).symlink_to(shutil.which(name))
    options = ("--torch", copy.path, *QUICK, "--cache-dir", tmp_path / "cache")
    assert verify(*options, env={"PATH": tools}).code == 0
    copy.replace("include/ATen/ops/empty_ops.h", "#pragma once", "#  include <ATen/Missing.h>")
    run = verify(*options, env={"PATH": tools})
    assert run.code == 1 and "ATen/Missing.h is missing" in run.out, run
