"""What a user of Python meets first."""

import shutil
import subprocess

import pytest

from harness import published, verify


def test_python_imports_beside_numpy(tmp_path):
    python = published("python-2.13.0-generic") / "bin/python"
    run = verify("--python", python, "--suite", "build")
    assert run.code == 0 and len(run.ids("pass", "build/python/*")) == 5, run
    assert "--suite all" in run.check("build/python/compile")["message"]
    assert "with numpy" in run.check("build/python/numpy-first")["message"]

    # A numpy that dies only when torch came first, as one with a second OpenMP runtime does.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, args: event == 'import' and args[0].startswith('numpy.')"
        " and 'torch' in sys.modules and 'numpy.linalg' not in sys.modules and os.abort())\n"
    )
    run = verify("--python", python, "--filter", "build/python/*", env={"PYTHONPATH": tmp_path})
    assert run.ids("fail") == ["build/python/torch-first"] and "SIGABRT" in run.out, run


@pytest.mark.parametrize(
    "hook, failing, words",
    [
        ("'numpy' in sys.modules and os.abort()", ["numpy-first"], "SIGABRT"),
        (
            "setattr(__import__('numpy'), 'arange', lambda *_, **__: __import__('numpy').zeros(6))",
            ["torch-first", "numpy-first"],
            "does not share memory",
        ),
    ],
    ids=["torch dies after numpy", "arrays come back wrong"],
)
def test_python_faults(tmp_path, hook, failing, words):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "class Finder:\n"
        "    def find_spec(name, path, target=None):\n"
        f"        if name == 'torch' and len(sys.argv) > 1: {hook}\n"
        "sys.meta_path.insert(0, Finder)\n"
    )
    python = published("python-2.13.0-generic") / "bin/python"
    run = verify("--python", python, "--filter", "build/python/*", env={"PYTHONPATH": tmp_path})
    assert run.ids("fail") == [f"build/python/{order}" for order in failing] and words in run.out, run


def test_a_crash_in_python_that_does_not_repeat(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import atexit, os, sys\n"
        "atexit.register(lambda: {'torch-first', 'shared-memory'} <= set(sys.argv) and os.abort())\n"
    )
    python = published("python-2.13.0-generic") / "bin/python"
    filters = ("--filter", "build/python/torch-first", "--filter", "build/python/shared-memory")
    run = verify("--python", python, *filters, env={"PYTHONPATH": tmp_path})
    assert run.code == 1 and "SIGABRT" in run.out, run


@pytest.fixture
def environment(tmp_path):
    """A copy in which files may be replaced, but not written to."""
    original = published("python-2.13.0-generic")
    if subprocess.run(["cp", "-al", original, tmp_path / "env"]).returncode != 0:
        subprocess.run(["cp", "-aT", "--remove-destination", original, tmp_path / "env"], check=True)
    return tmp_path / "env"


def check_of(environment, name, **options):
    run = verify("--python", environment / "bin/python", "--filter", f"build/python/{name}", **options)
    return run.check(f"build/python/{name}")


def replace(file, content):
    file.unlink()
    file.write_bytes(content)


def package_of(environment):
    return next(environment.glob("lib/python3*/site-packages/torch")).resolve()


def test_a_shared_memory_manager_that_is_not_executable(environment, tmp_path):
    (long := tmp_path / ("t" * 120)).mkdir()
    assert check_of(environment, "shared-memory", env={"TMPDIR": long})["status"] == "pass"
    manager = environment / "bin/torch_shm_manager"
    replace(manager, manager.read_bytes())
    check = check_of(environment, "shared-memory")
    assert check["status"] == "fail" and "torch_shm_manager" in check["message"]


@pytest.mark.parametrize(
    "fault, words",
    [
        ("def TCPStore(*_): raise RuntimeError('built without libuv support')", "a default TCPStore: "),
        ("def init_process_group(*_, **__): raise RuntimeError('unsupported gloo device')", "a Gloo group"),
        ("def all_reduce(tensor): tensor.zero_()", "all_reduce in one rank"),
        ("def TCPStore(*_): __import__('os').abort()", "SIGABRT"),
    ],
)
def test_a_broken_store_or_group_fails_alone(environment, fault, words):
    module = package_of(environment) / "distributed/__init__.py"
    replace(module, module.read_bytes() + fault.encode())
    run = verify("--python", environment / "bin/python", "--filter", "build/python/*")
    assert run.ids("fail") == ["build/python/distributed"] and words in run.out and not run.ids("blocked"), (
        run
    )


@pytest.mark.thorough
def test_a_cmake_prefix_that_works_only_with_links_resolved():
    python = published("python-2.10.0-generic_h10d7655_0") / "bin/python"
    run = verify("--python", python, "--suite", "build")
    assert run.ids("fail") == ["build/python/cmake-prefix"] and "does not resolve the link" in run.out, run


def test_an_empty_cmake_config(environment):
    replace(environment / "share/cmake/Torch/TorchConfig.cmake", b"")
    check = check_of(environment, "cmake-prefix")
    assert check["status"] == "fail" and "TORCH_LIBRARIES" in check["message"]


def test_the_cmake_prefix_gets_no_help_from_the_config_outside_it(environment):
    share = package_of(environment) / "share"
    link = share if share.is_symlink() else share / "cmake"
    original = link.resolve()
    link.unlink()
    shutil.copytree(original, link, symlinks=True)
    (share / "cmake/Caffe2/Caffe2Targets.cmake").unlink()
    check = check_of(environment, "cmake-prefix")
    assert check["status"] == "fail" and "Caffe2Targets" in check["message"]


@pytest.mark.thorough
def test_torch_compile(environment):
    assert check_of(environment, "compile")["status"] == "pass"
    assert (
        check_of(environment, "compile", env={"CXX": "no-such", "VERIFY_TORCH_CXX": "g++"})["status"]
        == "skip"
    )
    shutil.rmtree(package_of(environment).parent / "sympy")
    check = check_of(environment, "compile")
    assert check["status"] == "fail" and "sympy" in check["message"]
