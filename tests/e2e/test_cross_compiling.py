"""Code for platforms that cannot run here is at least compiled and linked."""

import subprocess
import sys
import zipfile

import pytest

from harness import BUILD, ROOT, published, verify

WHEELS = {
    "x86_64": "wheel:torch==2.2.2:macosx_10_9_x86_64",
    "aarch64": "wheel:torch==2.16.0:macosx_14_0_arm64",
}


def zig_wrapper(folder, arch):
    script = folder / "zig-c++"
    script.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -m ziglang c++ -target {arch}-macos -O0 -g0 -fno-sanitize=all "$@"\n'
    )
    script.chmod(0o755)
    return script


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=1500)
    assert done.returncode == 0, (done.stdout + done.stderr)[-5000:]


@pytest.mark.parametrize("arch", WHEELS)
def test_the_supervisors_macos_code_compiles(arch, tmp_path):
    for name in ("archive.h", "archive_entry.h", "cpuinfo.h", "benchmark"):
        (tmp_path / name).symlink_to(f"/usr/include/{name}")
    files = [
        file
        for folder in ("harness", "probes")
        for file in (ROOT / folder).rglob("*.cpp")
        if "worker" not in file.parts[-3:]
    ]
    with_own_paths = [
        file
        for file in files
        if any(mark in file.read_text() for mark in ("__APPLE__", "__linux__", "__x86_64__"))
    ]
    assert len(with_own_paths) >= 8
    (tmp_path / "all.cpp").write_text("".join(f'#include "{file}"\n' for file in with_own_paths))
    flags = ["-std=c++20", "-Wall", "-Werror", "-DVT_HAVE_CPUINFO", "-I", ROOT, "-isystem", tmp_path]
    run(zig_wrapper(tmp_path, arch), *flags, "-c", tmp_path / "all.cpp", "-o", tmp_path / "all.o")


@pytest.mark.parametrize("arch", WHEELS)
def test_the_worker_links_against_a_real_macos_wheel(arch, tmp_path):
    with zipfile.ZipFile(published(WHEELS[arch])) as archive:
        archive.extractall(
            tmp_path,
            [name for name in archive.namelist() if name.startswith(("torch/include/", "torch/lib/"))],
        )
    torch, build = tmp_path / "torch", tmp_path / "build"
    run(
        "cmake", "-S", BUILD / "share/verify-torch/cmake/worker", "-B", build, "-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Darwin",
        f"-DCMAKE_CXX_COMPILER={zig_wrapper(tmp_path, arch)}", "-DCMAKE_CXX_COMPILER_LAUNCHER=", "-DCMAKE_INSTALL_NAME_TOOL=true", "-DTORCH_ABI=libc++",
        f"-DTORCH_INCLUDE_FLAGS=-isystem{torch}/include", f"-DTORCH_CXX_STANDARD={17 if arch == 'x86_64' else 20}",
        f"-DTORCH_LIBRARIES={torch}/lib/libtorch_cpu.dylib;{torch}/lib/libc10.dylib",
    )  # fmt: skip
    run("cmake", "--build", build, "--parallel", "2")
    for name in ("checks.so", "loader", "probe"):
        (binary,) = verify("--suite", "audit", "--torch", build / f"verify-torch-{name}").report["binaries"]
        assert (binary["format"], binary["arch"]) == ("macho", arch.replace("aarch64", "arm64"))
        assert name != "checks.so" or "@rpath/libtorch_cpu.dylib" in binary["needed"]


def test_the_whole_project_builds_for_arm64_and_audits(tmp_path):
    root = published("debian-arm64")
    run(
        "cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", "-DVERIFY_TORCH_WERROR=ON",
        "--toolchain", ROOT / "cmake/toolchains/linux-arm64.cmake", f"-DCMAKE_SYSROOT={root}",
    )  # fmt: skip
    run("cmake", "--build", tmp_path, "--parallel", "2")
    program = tmp_path / "bin/verify-torch"
    result = verify(
        "--suite", "audit", "--torch", program, program=program, prefix=("qemu-aarch64", "-L", root)
    )
    assert (
        result.code == 0 and result.report["host"]["arch"] == result.report["binaries"][0]["arch"] == "arm64"
    ), result
