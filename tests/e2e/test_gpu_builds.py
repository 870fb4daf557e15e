"""Builds for a GPU, on a machine that has none."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from binaries import conda, library, wheel
from faults.copies import compile_fault, compiled_against

from harness import (
    BATCHED_LU,
    OLD_CONVOLUTIONS,
    PROGRAM,
    QUICK,
    ROOT,
    environment,
    published,
    verify,
    verify_with_both_bridges,
)

LATE = "audit/late-libraries"
LINALG = "libtorch_cuda_linalg.so"
KEEPS_LINALG_APART = """namespace at { namespace native { namespace cuda { namespace detail {
    struct LinalgDispatch; void registerLinalgDispatch(const LinalgDispatch&) {} }}}}"""
CUDA_WHEEL = "wheel:torch==2.16.0:manylinux_2_28_x86_64"
CUDNN_PARTS = ["graph", "ops", "cnn", "adv", "heuristic", "engines_precompiled", "engines_runtime_compiled"]


def libraries(*names, system="linux"):
    return {f"torch/lib/{name}": library(system, name) for name in names}


def torch_cuda(source=KEEPS_LINALG_APART):
    return {
        "torch/lib/libtorch_cuda.so": library(
            "linux", "libtorch_cuda.so", source, {"libcudart.so.12": "int a;"}
        )
    }


def assert_lacks(package, lacking):
    check = verify("--suite", "audit", "--torch", package).check(LATE)
    assert check["status"] == ("fail" if lacking else "pass") and check["message"].startswith(lacking), check


@pytest.mark.parametrize(
    "shipped, requires, lacking",
    [
        ([LINALG], ["nvidia-cuda-nvrtc-cu12==12.1.105"], ""),
        ([LINALG], ["cuda-toolkit[cudart,nvrtc]==12.8"], ""),
        ([LINALG], ["cuda-toolkit[all]"], ""),
        ([LINALG, "libnvrtc-b51b459d.so.12", "libnvrtc-builtins.so"], [], ""),
        ([], ["nvidia-cuda-nvrtc-cu12"], LINALG),
        ([LINALG], ["cuda-toolkit[cudart,cufft]==12.8"], "libnvrtc.so.12"),
        ([LINALG], ['nvidia-cuda-nvrtc-cu12; platform_system == "Windows"'], "libnvrtc.so.12"),
        ([LINALG, "libnvrtc.so.13", "libnvrtc-builtins.so.13.0"], [], "libnvrtc.so.12"),
        ([LINALG, "libnvrtc.so.12"], [], "libnvrtc-builtins"),
        (
            [LINALG, "libcudnn.so.9", *(f"libcudnn_{part}.so.9" for part in CUDNN_PARTS)],
            ["nvidia-cuda-nvrtc"],
            "",
        ),
        (
            [LINALG, "libcudnn.so.9", *(f"libcudnn_{part}.so.9" for part in CUDNN_PARTS[1:])],
            ["nvidia-cuda-nvrtc"],
            "libcudnn_graph",
        ),
    ],
)
def test_what_libtorch_opens_by_name_must_be_shipped_or_declared(tmp_path, shipped, requires, lacking):
    assert_lacks(
        wheel(tmp_path, "linux_x86_64", torch_cuda() | libraries(*shipped), requires=requires), lacking
    )


def test_the_same_in_other_packages(tmp_path):
    files = {
        name.removeprefix("torch/"): content for name, content in torch_cuda("int linalg_is_inside;").items()
    }
    assert_lacks(conda(tmp_path, files, depends=["cuda-nvrtc >=12.9"]), "")
    assert_lacks(conda(tmp_path, files, depends=["cuda-cudart"]), "libnvrtc.so.12")
    assert_lacks(wheel(tmp_path, "linux_x86_64", libraries("libtorch_hip.so")), "libcaffe2_nvrtc.so")
    dlls = ["torch_cuda.dll", "nvrtc64_120_0.dll", "nvrtc-builtins64_128.dll"]
    for count, lacking in ((3, ""), (2, "nvrtc-builtins64_"), (1, "nvrtc64_")):
        assert_lacks(wheel(tmp_path, "win_amd64", libraries(*dlls[:count], system="windows")), lacking)


@pytest.mark.parametrize(
    "name", [CUDA_WHEEL, pytest.param("wheel:torch==2.2.1:manylinux1_x86_64", marks=pytest.mark.thorough)]
)
def test_a_published_wheel_with_a_late_library_removed(name, tmp_path):
    with zipfile.ZipFile(published(name)) as archive:
        archive.extractall(
            tmp_path,
            [each for each in archive.namelist() if re.search(r"lib/lib(torch_cuda|c10)|-info/[MW]", each)],
        )
    assert_lacks(tmp_path, "")
    (tmp_path / "torch/lib" / LINALG).unlink()
    assert_lacks(tmp_path, LINALG)


def add_gpu_part(copy, name, source="", needs=None):
    compile_fault(source, copy.lib / name)
    if needs:
        subprocess.run(["patchelf", "--add-needed", needs, copy.lib / name], check=True)
    copy.load_first(name)


def test_smoke_fails_a_build_that_lost_its_linear_algebra(copy):
    add_gpu_part(copy, "libtorch_cuda.so", KEEPS_LINALG_APART)
    run = verify("--torch", copy.path, "--filter", "build/gpu*")
    assert run.code == 1 and f"{LINALG} is missing" in run.out, run

    def status_with(source, needs=None):
        compile_fault(source, copy.lib / LINALG)
        if needs:
            subprocess.run(["patchelf", "--add-needed", needs, copy.lib / LINALG], check=True)
        return verify("--torch", copy.path, "--filter", "build/gpu*").check("build/gpu-libraries")["status"]

    for name in ("libnvrtc.so.12", "libnvrtc-builtins.so.12.8"):
        compile_fault("", copy.lib / name)
    assert status_with("") == "pass"
    assert status_with("void of_another_build(); void f() { of_another_build(); }") == "fail"
    assert status_with("", "libcusolver.so.99") == "warn"
    (copy.path / "conda-meta").mkdir()
    assert status_with("", "libcusolver.so.99") == "fail"


@pytest.mark.thorough
@pytest.mark.parametrize("hidden", ["libcusolver.so", "libnvrtc.so", "libnvrtc-builtins"])
def test_an_installed_cuda_build_without_a_late_library(hidden, tmp_path):
    original = published("pip:torch==2.9.1")
    for part in ("torch/lib", "nvidia"):
        left_out = shutil.ignore_patterns("include", hidden + "*")
        shutil.copytree(original / part, tmp_path / part, copy_function=os.link, ignore=left_out)
    run = verify("--torch", tmp_path / "torch", "--bridge", "prebuilt", "--filter", "build/gpu*")
    assert run.code == 1 and hidden in run.check("build/gpu-libraries")["message"], run


@pytest.mark.parametrize(
    "part, needs, not_run",
    [
        ("libtorch_cuda.so", "libcufft.so.99", "GPU code"),
        ("libtorch_hip.so", "libMIOpen.so.1", "GPU code"),
        ("libtorch_xpu.so", "libmkl_sycl_blas.so.5", "XPU kernels"),
        ("libtorch_xpu.so", None, "XPU kernels"),
    ],
)
def test_the_cpu_side_is_verified_with_either_bridge(copy, part, needs, not_run):
    add_gpu_part(copy, part, needs=needs)
    run = verify_with_both_bridges("--torch", copy.path, *QUICK, "--filter", "tensor")
    assert run.code == 0 and not_run in run.out.splitlines()[-1], run


def test_what_import_loads_for_nvrtc_is_loaded_without_headers_too(copy):
    """Else the GPU's checks would fail on a wheel for CUDA 13."""
    torch = copy.path.rename(copy.path.with_name("torch"))
    (torch / "include").unlink()
    (torch / "__init__.py").write_text("import torch._C")
    (torch / "version.py").write_text("__version__ = '2.13.0'\ncuda: Optional[str] = '13.0'\nhip = None\n")
    builtins = torch.parent / "nvidia/cu13/lib/libnvrtc-builtins.so.13.0"
    builtins.parent.mkdir(parents=True)
    compile_fault("", builtins)
    assert str(builtins) in verify("--torch", torch, *QUICK).report["torch"]["loaded"]


def test_rocm_runs_as_cuda_does(copy, healthy):
    """Up to 2.10 it has the same function under another name."""
    content = compiled_against(healthy, "stand_in_device").read_bytes()
    (copy.lib / "libtorch_hip.so").write_bytes(
        content.replace(b"c104cuda12device_count", b"c104gone12device_count")
    )
    compile_fault(
        "namespace c10::hip { signed char device_count() { return 1; } }", copy.lib / "libc10_hip.so"
    )
    compile_fault("", copy.lib / "libcaffe2_nvrtc.so")
    subprocess.run(["patchelf", "--add-needed", "libc10_hip.so", copy.lib / "libtorch_hip.so"], check=True)
    copy.load_first("libtorch_hip.so")
    run = verify_with_both_bridges("--torch", copy.path, "--filter", "cuda", "--filter", "build/gpu*")
    assert run.code == 0 and len(run.ids("pass", "cuda/*")) > 20, run


def test_beside_a_gpu_a_missing_library_leaves_no_verdict(copy):
    add_gpu_part(copy, "libtorch_cuda.so", needs="libcufft.so.99")
    mount = "mount --rbind /dev $0 && mount -t tmpfs dev /dev && ln -s $0/* /dev && touch /dev/nvidiactl"
    (copy.path / "dev").mkdir()
    prefix = ["unshare", "-rm", "sh", "-c", mount + ' && exec "$@"', copy.path / "dev"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system lets no user mount a file system")
    options = ("--torch", copy.path, "--bridge", "prebuilt", "--filter", "cuda", *QUICK)
    run = verify(*options, prefix=prefix)
    assert run.code == 2 and "libcufft.so.99" in run.check("cuda/device")["message"], run
    assert (
        verify(*options, prefix=prefix, env={"CUDA_VISIBLE_DEVICES": "-1"}).check("cuda/device")["status"]
        == "skip"
    )


@pytest.mark.thorough
def test_an_installed_cuda_build():
    torch = published("pip:torch==2.16.0") / "torch"
    run = verify(
        "--torch", torch, "--expect", "CUDA_VERSION=13.2", "--expect", "TORCH_CUDA_ARCH_LIST=8.9 Hopper"
    )
    assert (
        run.failures_besides(*BATCHED_LU, OLD_CONVOLUTIONS) == [] and "GPU code" in run.report["not_covered"]
    ), run
    assert "no device" in run.check("cuda/device")["message"]
    assert "sm_86 serves for sm_89" in run.check("build/expect/TORCH_CUDA_ARCH_LIST")["message"]
    assert any("libnvrtc-builtins" in file for file in run.report["torch"]["loaded"])
    assert run.check("build/gpu-libraries")["status"] == "pass"
    assert (
        verify("--torch", torch, "--suite", "audit", "--filter", "audit/needed", "--filter", LATE).code == 0
    )


@pytest.mark.thorough
def test_the_table_of_what_pytorch_promises_is_current():
    table = ROOT / "suites/worker/ops/not_promised.cpp"
    before = table.read_text()
    command = [sys.executable, ROOT / "scripts/measure/devices.py"]
    done = subprocess.run(
        command,
        env=environment({"VERIFY_TORCH_PROGRAM": PROGRAM}),
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert done.returncode == 0 and table.read_text() == before, done.stdout + done.stderr[-2000:]
