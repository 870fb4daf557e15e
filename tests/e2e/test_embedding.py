"""The ways in: CMake, your own checks, the CPack archive and pip."""

import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from harness import BUILD, ROOT, environment, verify

EXAMPLES = ROOT / "examples"


def run(*command, cwd=None, base=None, code=0):
    """`base` lets ccache see that a build in a new folder is one that it knows."""
    env = environment({"CCACHE_BASEDIR": base, "CCACHE_NOHASHDIR": 1, "CMAKE_BUILD_PARALLEL_LEVEL": 2})
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )
    assert done.returncode == code, done.stdout[-5000:]
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The CPack archive, unpacked on a path with a space."""
    folder = tmp_path_factory.mktemp("archive")
    run("cpack", "-B", folder, cwd=BUILD)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder / "some place")
    return next((folder / "some place").iterdir())


def build_and_test(example, folder, healthy, *definitions):
    log = run(
        "cmake",
        "-S",
        EXAMPLES / example,
        "-B",
        folder,
        "-G",
        "Ninja",
        f"-DLIBTORCH={healthy}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        *definitions,
    )
    log += run("cmake", "--build", folder, base=folder.parent)
    assert "warning" not in log.lower().replace("cmake warning:\n  manually", ""), log
    return run("ctest", "--verbose", cwd=folder)


@pytest.mark.thorough
@pytest.mark.parametrize("example", ["find-package", "fetch-content", "subdirectory"])
def test_an_example_with_the_installed_package(example, installed, healthy, tmp_path):
    output = build_and_test(example, tmp_path / "build", healthy, f"-DCMAKE_PREFIX_PATH={installed}")
    assert "verified: " in output and str(installed) in output and "  vec default" in output
    if example == "find-package":
        assert "custom " in output and "--expect-env" in output
        assert "USE_MKL=1" in run(
            tmp_path / "build/gate", "--torch", healthy, "--suite", "tensor", "--expect", "USE_MKL=1", code=1
        )
        assert "unknown option" in run(tmp_path / "build/gate", "--nonsense", code=2)


@pytest.mark.thorough
@pytest.mark.parametrize("example", ["fetch-content", "subdirectory"])
def test_an_example_from_a_git_url(example, repository, healthy, tmp_path):
    folder = tmp_path / "build"
    source = f"-DVERIFY_TORCH_URL=file://{repository}"
    if example == "subdirectory":
        run("git", "clone", f"file://{repository}", tmp_path / "clone")
        source = f"-DVERIFY_TORCH_SOURCE={tmp_path / 'clone'}"
    output = build_and_test(example, folder, healthy, source, "-DCMAKE_CXX_FLAGS=-mavx2 -Wall -Weffc++")
    assert "verified: " in output and "0 tests failed out of 1" in output
    cache = (folder / "CMakeCache.txt").read_text()
    assert (
        "VERIFY_TORCH_TESTS" not in cache
        and "CPACK_BINARY" not in cache
        and "CMAKE_BUILD_TYPE:STRING=\n" in cache
    )
    commands = [
        entry["command"]
        for entry in json.loads((folder / "compile_commands.json").read_text())
        if "verify_torch_library" not in entry["command"]
    ]
    assert commands and not [
        command for command in commands if "-march=native" in command or "-mavx2" in command
    ]
    assert (
        example != "subdirectory" or json.loads((folder / "report.json").read_text())["verdict"] == "verified"
    )


def assert_stands_alone(prefix, checkout, healthy, tmp_path):
    files = [
        file
        for part in ("share/verify-torch", "libexec", "lib/cmake")
        for file in (prefix / part).rglob("*")
        if file.is_file()
    ]
    assert not [
        file
        for file in [*files, prefix / "bin/verify-torch"]
        if os.fsencode(checkout) + b"/" in file.read_bytes()
    ]
    assert (prefix / "share/verify-torch/licenses/googletest/copyright").exists()
    result = verify("--torch", healthy, program=prefix / "bin/verify-torch", cwd=tmp_path)
    assert result.code == 0, result


def test_the_cpack_archive_names_nothing_of_the_checkout(installed, healthy, tmp_path):
    assert_stands_alone(installed, ROOT, healthy, tmp_path)


@pytest.mark.thorough
def test_pip_install_from_git_with_the_checkout_gone(repository, healthy, tmp_path):
    venv = tmp_path / "an environment"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/python", "-m", "pip", "install", f"git+file://{repository}")
    shutil.rmtree(repository)
    assert_stands_alone(venv, repository, healthy, tmp_path)
    # With no option, it takes the torch beside it. The empty cache has it compile from its own files.
    torch = next(venv.glob("lib/python3*/site-packages")) / "torch"
    torch.mkdir()
    (torch / "__init__.py").touch()
    for part in ("lib", "include"):
        (torch / part).symlink_to(healthy / part)
    result = verify(
        "--filter", "blas/dot", "--cache-dir", tmp_path / "cache", program=venv / "bin/verify-torch", cwd="/"
    )
    assert result.code == 0 and result.report["torch"]["path"] == str(torch), result
