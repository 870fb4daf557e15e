"""A package that works only with a library of this host's is reported."""

import shutil

import pytest

from harness import verify

CHECK = "build/self-contained"


def outcome(path, **env):
    check = verify("--torch", path, "--filter", CHECK, env=env).check(CHECK)
    return check["status"], check["message"]


@pytest.fixture
def elsewhere(copy, tmp_path):
    (tmp_path / "host").mkdir()
    shutil.copy(copy.lib / "libsleef.so.3", tmp_path / "host")
    return tmp_path / "host"


def test_a_prefix_that_lost_a_library(copy, elsewhere):
    assert outcome(copy.path, LD_LIBRARY_PATH=elsewhere) == ("pass", "")
    (copy.lib / "libsleef.so.3").unlink()
    status, message = outcome(copy.path, LD_LIBRARY_PATH=elsewhere)
    assert status == "fail" and f"outside the package: {elsewhere}/libsleef.so.3" in message

    for file in copy.lib.glob("libsleef*"):
        file.unlink()
    assert outcome(copy.path, LD_LIBRARY_PATH=elsewhere)[0] == "warn"
    (copy.path / "conda-meta").mkdir()
    (copy.path / "conda-meta/libtorch-2.13.0-0.json").touch()
    assert outcome(copy.path, LD_LIBRARY_PATH=elsewhere)[0] == "fail"


@pytest.mark.parametrize(
    "tag, requires, status",
    [
        ("manylinux_2_28_x86_64", "numpy", "fail"),
        ("manylinux_2_28_x86_64", "libarchive", "pass"),
        ("linux_x86_64", "numpy", "warn"),
    ],
)
def test_an_installed_wheel(copy, tmp_path, tag, requires, status):
    copy.load_first("libarchive.so.13")
    info = tmp_path / "site-packages/torch-2.13.0.dist-info"
    info.mkdir(parents=True)
    (info / "WHEEL").write_text(f"Tag: cp312-cp312-{tag}\n")
    (info / "METADATA").write_text(f"Requires-Dist: {requires}\n")
    torch = copy.path.rename(tmp_path / "site-packages/torch")
    (torch / "__init__.py").touch()
    assert outcome(torch)[0] == status


def test_a_library_of_the_package_that_another_displaced(copy, elsewhere):
    status, message = outcome(copy.path, LD_PRELOAD=elsewhere / "libsleef.so.3")
    assert status == "warn" and "in place of" in message


def test_a_link_that_leads_out_of_the_package(copy, elsewhere):
    (copy.lib / "libsleef.so.3").unlink()
    (copy.lib / "libsleef.so.3").symlink_to(elsewhere / "libsleef.so.3")
    status, message = outcome(copy.path)
    assert status == "fail" and str(elsewhere) in message
