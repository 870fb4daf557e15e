"""Real builds, whose state is known."""

import subprocess

import pytest

from harness import CASES, published, verify


@pytest.mark.parametrize(
    "name, blas",
    [("conda-2.14.1-mkl", "MKL"), ("conda-2.13.0-generic", "OpenBLAS"), ("conda-2.6.0-mkl", "MKL")],
)
def test_a_healthy_build_is_verified(name, blas):
    path = published(name)
    run = verify("--torch", path, "--suite", "smoke", "--expect", f"BLAS={blas}")
    assert (run.code, run.report["verdict"]) == (0, "verified"), run
    torch = run.report["torch"]
    assert (torch["version"], torch["arch"], torch["blas"]) == (name.split("-")[1], "x86_64", blas)
    assert any(file.startswith(str(path)) and "libtorch_cpu" in file for file in torch["loaded"])
    assert len(run.ids("pass", "vec/default/*")) > 300
    assert run.ids("skip", "*/device") == ["mps/device", "cuda/device"] and not run.ids("pass", "cuda/*")
    assert run.check("build/cmake-config")["status"] == run.check("build/headers")["status"] == "pass"


def test_complex_dot_really_returns_zero():
    run = verify("--torch", published("conda-2.1.2-generic"))
    assert run.code == 1 and run.ids("fail") == ["blas/dot/complex64", "blas/dot/complex128"], run
    assert "got 0+0i" in run.check("blas/dot/complex64")["message"]
    assert "FAIL blas/dot/complex64" in run.out and "CBLAS" in run.out


def test_the_intel_mac_script_against_a_build_without_mkl(healthy):
    run = verify("--torch", healthy, "--suite", "tensor", "--expect-from", CASES / "intel-mac-build.sh")
    assert run.code == 1
    assert run.ids("fail") == [
        f"build/expect/{key}" for key in ("USE_MKL", "USE_DISTRIBUTED", "PYTORCH_BUILD_VERSION")
    ]
    assert "intel-mac-build.sh:7" in run.check("build/expect/USE_MKL")["message"]
    assert "cannot be checked" in run.check("build/expect/MACOSX_DEPLOYMENT_TARGET")["message"]
    assert run.check("build/expect/USE_MPS")["status"] == "pass"


def test_python_imports_beside_numpy(tmp_path):
    python = published("python-2.13.0-generic") / "bin/python"
    run = verify("--python", python, "--suite", "build")
    assert run.code == 0 and len(run.ids("pass", "build/python/*")) == 2, run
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


def test_a_missing_gpu_library_is_the_hosts_lack_and_a_missing_blas_the_builds(copy):
    def needing(library):
        subprocess.run(["patchelf", "--add-needed", library, copy.own("lib/libtorch.so")], check=True)
        return verify("--torch", copy.path, "--filter", "build/load").check("build/load")["status"]

    assert (needing("libcudart.so.99"), needing("libnvpl_blas_core.so.0")) == ("warn", "fail")
