"""What `import torch` loads must be there, whole and in reach, with no Python to ask."""

import os
import shutil
import subprocess

import pytest
from faults.copies import compile_fault
from windows import SMALLEST, from_linux, unpacked

from harness import published, verify

CHECKS = ("--filter", "build/python-package", "--filter", "build/unused-libraries", "--bridge", "prebuilt")
PACKAGE = "lib/python3.12/site-packages/torch"


@pytest.fixture
def prefix(tmp_path):
    """The libraries of a conda environment, and the top of its package."""
    original, copy = published("python-2.13.0-generic"), tmp_path / "prefix"
    package = next(original.glob("lib/python3.1?/site-packages/torch")).relative_to(original)
    for pattern in (
        "lib/*.so*",
        "bin/torch_shm_manager",
        *(f"{package}/{part}" for part in ("*.*", "lib/*", "bin/*")),
    ):
        for file in original.glob(pattern):
            target = copy / str(file.relative_to(original)).replace(str(package), PACKAGE)
            target.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["cp", "-alP", file, target], check=True)
    (copy / "conda-meta").mkdir()
    return copy


def halve(file):
    content = file.read_bytes()
    file.unlink()
    file.write_bytes(content[: len(content) // 2])


def patch(file, *options):
    subprocess.run(["patchelf", *options, "--output", f"{file}.new", file], check=True)
    os.replace(f"{file}.new", file)


def module_of(prefix):
    return next((prefix / PACKAGE).glob("_C.*.so"))


def lose_search_path(prefix):
    (prefix / "conda-meta").rmdir()
    patch(module_of(prefix), "--remove-rpath")


def need_a_function_of_another_build(prefix):
    library = prefix / "lib/libtorch_python.so"
    content = library.read_bytes()
    library.unlink()
    library.write_bytes(content.replace(b"_ZN3c106detail14torchCheckFail", b"_ZN3c106detail14torchCheckFall"))


BREAKS = {
    "libtorch_python.so, which is missing": lambda prefix: (prefix / "lib/libtorch_python.so").unlink(),
    "libtorch_python.so is damaged": lambda prefix: halve(prefix / "lib/libtorch_python.so"),
    "libshm.so, which is missing": lambda prefix: (prefix / "lib/libshm.so").unlink(),
    "libtorch_global_deps.so is missing": lambda prefix: (prefix / "lib/libtorch_global_deps.so").unlink(),
    "torch_shm_manager is missing": lambda prefix: (prefix / "bin/torch_shm_manager").unlink(),
    "_C.*so is missing": lambda prefix: module_of(prefix).unlink(),
    "libnowhere.so.3, which is missing": lambda prefix: patch(
        module_of(prefix), "--add-needed", "libnowhere.so.3"
    ),
    "__init__.py is missing or empty": lambda prefix: (prefix / PACKAGE / "__init__.py").unlink(),
    "libtorch_python.so is of another build": need_a_function_of_another_build,
    "out of its reach": lose_search_path,
}


@pytest.mark.parametrize("words", BREAKS)
def test_a_broken_package_fails(prefix, words):
    BREAKS[words](prefix)
    run = verify("--torch", prefix, *CHECKS)
    assert run.code == 1 and words in run.check("build/python-package")["message"], run


def test_a_whole_package_and_a_library_that_nothing_loads(prefix):
    run = verify("--torch", prefix, *CHECKS, "--strict")
    assert run.code == 0 and "the Python side" in run.out.splitlines()[-1], run
    compile_fault("", prefix / PACKAGE / "lib/libleft.so.1")
    patch(prefix / PACKAGE / "lib/libleft.so.1", "--add-needed", "libnowhere.so.3")
    run = verify("--torch", prefix, *CHECKS)
    assert run.code == 0 and run.ids("warn") == ["build/unused-libraries"] and "Remove it" in run.out, run


@pytest.mark.thorough
def test_half_a_dll(tmp_path):
    original, torch = unpacked(SMALLEST) / "torch", tmp_path / "torch"
    shutil.copytree(original / "lib", torch / "lib", copy_function=os.link)
    for file in original.glob("*.py*"):
        os.link(file, torch / file.name)
    halve(torch / "lib/torch_python.dll")
    run = from_linux("--torch", torch, *CHECKS)
    assert run.code == 1 and "torch_python.dll is damaged" in run.check("build/python-package")["message"], (
        run
    )
