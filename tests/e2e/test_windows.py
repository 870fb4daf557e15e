"""Windows builds under Wine: from Linux, and with verify-torch.exe."""

import json
import os
import re
import shutil
import subprocess
import zipfile

import pytest
from windows import (
    BOTH,
    SMALLEST,
    Dll,
    exe_command,
    exe_environment,
    from_linux,
    package,
    unpacked,
    wheel,
    windows_path,
    with_exe,
)

from harness import (
    BATCHED_LU,
    HAS_AVX2,
    QUICK,
    ROOT,
    TIER,
    findings,
    processes_mentioning,
    published,
    verify,
    wait_until,
)

ILLEGAL, ENDLESS = b"\x0f\x0b", b"\xeb\xfe"


def workers_on(folder):
    mentioning = processes_mentioning(str(folder)) + processes_mentioning(windows_path(folder))
    return set(mentioning) & set(processes_mentioning("-loader"))


@pytest.fixture
def torch(tmp_path):
    """A copy of the libraries, in a folder that is hard to name."""
    folder = tmp_path / "a b é漢 & 'c'" / "torch"
    shutil.copytree(unpacked(SMALLEST) / "torch/lib", folder / "lib", copy_function=os.link)
    return folder


def assert_is_of_avx512(check):
    listing = subprocess.check_output(check["fix"].split("To see it: ")[1], shell=True, text=True)
    assert re.search(r"^ +\w+:\t(\w+)", listing, re.MULTILINE)[1] == "62"  # its prefix


@pytest.mark.parametrize("version", ["2.2.2", pytest.param("2.7.0", marks=pytest.mark.thorough), "2.16.0"])
def test_published_wheels(version):
    build = unpacked(version) / "torch"
    run = from_linux("--torch", wheel(version) if version == SMALLEST else build)
    host = run.report["host"]
    assert (host["os"], run.report["torch"]["version"]) == ("windows", version) and host["wine"], run
    real_faults = {"2.2.2": ["ops/avx*/conv2d"], "2.7.0": ["build/libuv", "ops/*/fft_fft*"], "2.16.0": []}[
        version
    ]
    others = run.failures_besides(*BATCHED_LU, *real_faults)
    # Some of its AVX2 kernels have AVX-512 instructions (pytorch/pytorch#152385).
    is_faulty_here = version == "2.7.0" and HAS_AVX2 and "avx512f" not in host["isa"]
    assert run.code == 1 and bool(others) == is_faulty_here, run
    for name in others:
        assert_is_of_avx512(run.check(name))
    for level in ("default", "avx2")[: 1 + HAS_AVX2]:
        assert len(run.ids("pass", f"ops/{level}/*")) > 490 and len(run.ids("pass", f"vec/{level}/*")) > 300
    if TIER != "all":
        return
    native = with_exe("--torch", build)
    in_worker = {name: found[0] for name, found in findings(run).items() if not name.startswith("build/")}
    assert (
        native.code == run.code
        and in_worker.items() <= {name: found[0] for name, found in findings(native).items()}.items()
    ), native


@pytest.mark.thorough
def test_the_real_illegal_instruction_of_2_7_0():
    run = from_linux(
        "--torch", unpacked("2.7.0") / "torch", "--cpu", "Haswell", "--filter", "ops/*/grid_sampler_2d"
    )
    assert run.code == 1 and run.ids("fail") == ["ops/avx2/grid_sampler_2d"], run
    check = run.check("ops/avx2/grid_sampler_2d")
    assert (
        "illegal instruction" in check["message"]
        and "grid_sampler_2d_cpu in torch_cpu.dll" in check["message"]
    )
    assert "qemu" not in check["message"]
    assert_is_of_avx512(check)


@BOTH
def test_planted_faults_in_operators(program, torch, tmp_path):
    library = Dll(torch / "lib/torch_cpu.dll")
    library.divert("deg2rad", "rad2deg")
    library.overwrite("selu", ILLEGAL)
    library.overwrite("relu6", ENDLESS)
    library.overwrite("special_ndtr", b"\x31\xc0\x8b\x00")  # reads from address 0
    checks = [f"ops/default/{name}" for name in ("deg2rad", "selu", "relu6", "special_ndtr", "gelu")]
    run = program("--torch", torch, "--timeout", 8, *(f"--filter={name}" for name in checks))
    assert run.code == 1 and run.ids("pass", "ops/*") == ["ops/default/gelu"], run
    for name, words in zip(checks, ("differs", "illegal instruction", "hung", "access violation")):
        check = run.check(name)
        assert check["status"] == "fail" and words in check["message"] and check["fix"], run
        assert words == "differs" or "torch_cpu.dll at address" in check["message"], run
    assert (
        f"0x{0x180000000 + library.address_of('selu'):x} (at::native::selu)"
        in run.check(checks[1])["message"]
    )
    assert not workers_on(tmp_path)


@BOTH
@pytest.mark.parametrize(
    "code, words", [(ILLEGAL, "illegal instruction"), (ENDLESS, "hung")], ids=["illegal", "hung"]
)
def test_faults_while_a_dll_starts(program, torch, code, words):
    Dll(torch / "lib/c10.dll").overwrite(None, code)
    run = program("--torch", torch, "--timeout", 5, *QUICK)
    message = run.check("build/load")["message"]
    assert run.code == 1 and words in message and "é漢 & 'c'/torch/lib/c10.dll at address" in message, run


@BOTH
def test_a_missing_dll_and_a_missing_function(program, torch):
    (torch / "lib/libiomp5md.dll").rename(torch / "away")
    run = program("--torch", torch, *QUICK)
    assert run.code == 1 and "needs libiomp5md.dll, which is missing" in run.check("build/load")["message"], (
        run
    )
    (torch / "away").rename(torch / "lib/libiomp5md.dll")
    (torch / "lib/c10.dll").unlink()
    shutil.copy(unpacked("2.2.2") / "torch/lib/c10.dll", torch / "lib")
    run = program("--torch", torch, *QUICK)
    assert run.code == 1 and "which c10.dll lacks" in run.check("build/load")["message"], run


def test_what_wine_lacks_is_not_blamed_on_the_build(torch, tmp_path):
    """Wine gives a function that it does not have a stub, which raises an exception when it is called."""
    library = Dll(torch / "lib/torch_cpu.dll")
    content = library.path.read_bytes()
    assert content.count(b"TlsGetValue\0") == 1
    library.path.write_bytes(content.replace(b"TlsGetValue\0", b"TlsGetEulav\0"))
    run = from_linux("--torch", torch, "--filter", "blas/*")
    assert run.code == 2 and not run.ids("fail") and "TlsGetEulav" in run.text and "Wine" in run.text, run


def test_what_a_linux_host_must_supply(torch, tmp_path):
    run = verify("--torch", torch)
    assert run.code == 2 and "--sysroot" in run.text and "vcruntime140.dll" in run.text, run
    run = from_linux("--torch", torch, env={"PATH": ""})
    assert run.code == 2 and "install Wine" in run.text, run
    run = from_linux("--torch", torch, "--bridge", "compiled")
    assert run.code == 2 and "does not work on a Windows build" in run.text, run
    run = from_linux("--torch", torch.rename(tmp_path / "a;b"))
    assert run.code == 2 and "Move or rename it" in run.text, run


def test_a_dll_that_only_the_cmake_config_names(torch):
    for part in ("include", "share"):
        (torch / part).symlink_to(unpacked(SMALLEST) / "torch" / part)
    (torch / "lib/torch.dll").unlink()
    run = from_linux("--torch", torch, "--filter", "build/cmake-config")
    assert run.code == 1 and "missing: torch.dll" in run.out, run


@pytest.mark.thorough
def test_wines_own_runtime_is_refused(torch, tmp_path):
    run = with_exe("--torch", torch, *QUICK, env={"WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=b"})
    assert run.code == 2 and "Wine uses its own ucrtbase.dll" in run.text, run
    run = verify("--torch", torch, "--sysroot", "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows")
    assert run.code == 2 and "a folder with Microsoft's ucrtbase.dll" in run.text, run
    # Wine has a DLL of this name.
    library = Dll(torch / "lib/torch_cpu.dll").path
    library.write_bytes(
        library.read_bytes().replace(b"VCRUNTIME140_THREADS.dll", b"msvcp140_atomic_wait.dll")
    )
    lacking = shutil.ignore_patterns("msvcp140_atomic_wait.dll")
    shutil.copytree(published("windows-runtime"), tmp_path / "runtime", ignore=lacking)
    run = verify("--torch", torch, "--sysroot", tmp_path / "runtime", *QUICK)
    assert run.code == 2 and "msvcp140_atomic_wait.dll, which is missing" in run.text, run


def test_a_damaged_runtime(torch, tmp_path):
    runtime = shutil.copytree(published("windows-runtime"), tmp_path / "runtime")
    for file in runtime.rglob("msvcp140.dll"):
        os.truncate(file, 3000)
    run = verify("--torch", torch, "--sysroot", runtime, *QUICK)
    assert run.code == 2 and "msvcp140.dll is damaged" in run.text, run


@pytest.fixture
def with_torch(tmp_path):
    # Python's platform module asks WMI, for which Wine 8 lacks a function.
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['_wmi'] = None")
    path = ";".join(map(windows_path, (unpacked(SMALLEST), tmp_path)))
    return {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.mark.thorough
def test_the_exe_records_a_program_and_checks_its_cases(with_torch, tmp_path):
    python, cases = published("windows-python") / "python.exe", tmp_path / "my model.cases"
    program = "import sys, torch; torch.nn.Linear(9, 4)(torch.ones(3, 9)).sum().backward(); sys.exit(7)"
    # Under Wine, Python takes only pipes for its standard streams, and OpenMP cannot ask about NUMA.
    env = exe_environment({**with_torch, "KMP_AFFINITY": "disabled"})
    command = exe_command("record", "--output", cases, "--", python, "-c", program)
    done = subprocess.run(command, env=env, input=b"", capture_output=True, timeout=300)
    assert done.returncode == 7 and "addmm(" in cases.read_text(), done.stderr
    run = with_exe("--torch", unpacked(SMALLEST) / "torch", "--cases", cases, "--suite", "custom")
    assert run.code == 0 and run.ids("pass", "custom/*/addmm"), run


@pytest.mark.thorough
def test_the_exe_with_python(with_torch):
    run = with_exe(
        "--python", published("windows-python") / "python.exe", "--filter", "build/*", env=with_torch
    )
    assert run.code == 0 and "with numpy" in run.check("build/python/torch-first")["message"], run
    assert {"build/python/numpy-first", "build/python/shared-memory"} <= set(run.ids("pass")), run


@pytest.mark.thorough
def test_the_exe_audits_and_unpacks_archives(torch, tmp_path):
    audits = [program("--suite", "audit", "--torch", wheel(SMALLEST)) for program in (verify, with_exe)]
    assert audits[1].code == 0 and findings(audits[0]) == findings(audits[1]), audits[1]
    with zipfile.ZipFile(tmp_path / "é漢.zip", "w") as archive:
        for file in torch.glob("lib/*.dll"):
            archive.write(file, f"libtorch/lib/{file.name}")
        archive.writestr("libtorch/é漢", "")
    cache = ("--cache-dir", tmp_path / "caché漢")
    link = tmp_path / "caché漢/verify-torch-entries/wine-1/link"
    link.parent.mkdir(parents=True)
    link.symlink_to(torch)
    assert with_exe("--torch", tmp_path / "é漢.zip", *QUICK, *cache).code == 0
    assert list(tmp_path.glob("caché漢/*/package-*/libtorch/é漢"))
    assert with_exe("--clear-cache", *cache).code == 0 and not list(tmp_path.glob("caché漢/*/package-*/"))
    assert (link / "lib/c10.dll").exists()
    with zipfile.ZipFile(tmp_path / "drive.zip", "w") as archive:
        archive.writestr("C:outside", "")
    run = with_exe("--torch", tmp_path / "drive.zip", *cache)
    assert run.code == 2 and "has a colon" in run.err, run


@pytest.mark.thorough
def test_the_exes_reports_reproducers_and_benchmarks(torch, tmp_path):
    kernel = ("--torch", torch, "--filter", "bench/sum/float32")
    run = with_exe(*kernel, "--save-baseline", tmp_path / "é.json", "--history", tmp_path / "history")
    assert run.code == 0 and json.loads((tmp_path / "é.json").read_bytes()), run
    run = with_exe(
        *kernel,
        "--baseline",
        tmp_path / "é.json",
        "--threshold",
        5000,  # so that no busy machine leaves it undecided
        "--history",
        tmp_path / "history",
    )
    assert run.code == 0 and len((tmp_path / "history").read_bytes().splitlines()) == 2, run
    Dll(torch / "lib/torch_cpu.dll").divert("deg2rad", "rad2deg")
    run = with_exe(
        "--torch",
        torch,
        "--filter",
        "ops/default/deg2rad",
        "--reproducer",
        tmp_path / "é",
        "--junit",
        tmp_path / "é.xml",
    )
    assert run.code == 1 and "<failure" in (tmp_path / "é.xml").read_text(), run
    assert "torch.ops.aten.deg2rad" in (tmp_path / "é/ops-default-deg2rad.py").read_text()
    program = (tmp_path / "é/ops-default-deg2rad.cpp").read_text()
    assert "// cl ops-default-deg2rad.cpp" in program and "unistd.h" not in program


@pytest.mark.thorough
def test_no_worker_outlives_a_killed_exe(torch, tmp_path):
    Dll(torch / "lib/c10.dll").overwrite(None, ENDLESS)
    with subprocess.Popen(
        exe_command("--torch", torch, "--timeout", 200), env=exe_environment()
    ) as supervisor:
        try:
            wait_until(lambda: workers_on(tmp_path))
        finally:
            supervisor.kill()
    wait_until(lambda: not workers_on(tmp_path), 30)


@pytest.mark.thorough
def test_the_action_with_the_exe(torch, tmp_path):
    wrapper = tmp_path / "verify-torch"
    wrapper.write_text('#!/bin/sh\nexec "$WINE" "$EXE" "$@"\n')
    wrapper.chmod(0o755)
    wine, program = exe_command()
    inputs = {
        "INPUT_PROGRAM": wrapper,
        "INPUT_TORCH": windows_path(torch),
        "INPUT_ARGS": "\n".join(QUICK),
        "WINE": wine,
        "EXE": program,
    }
    files = {
        "RUNNER_TEMP": tmp_path,
        "GITHUB_OUTPUT": tmp_path / "output",
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
    }
    subprocess.run(
        [ROOT / "scripts/action"], env=exe_environment({**inputs, **files}), check=True, timeout=600
    )
    assert (
        "verdict=verified" in (tmp_path / "output").read_text()
        and "under Wine" in (tmp_path / "summary").read_text()
    )


@pytest.mark.thorough
def test_the_zip_is_whole_and_has_nothing_of_microsofts():
    run = verify("--suite", "audit", "--torch", package())
    programs = [binary for binary in run.report["binaries"] if not binary["path"].endswith(".a")]
    assert len(programs) == 7 and {binary["arch"] for binary in programs} == {"x86_64"}, run
    assert all(os.path.basename(binary["path"]).startswith("verify-torch") for binary in programs)
    assert not [
        name for binary in programs for name in binary["needed"] if name.startswith(("lib", "vcruntime"))
    ]


def test_a_dll_that_is_opened_by_bare_name_is_found_beside_libtorch(torch):
    """As cuDNN opens its parts, from the start-up of a stand-in for torch_cuda.dll."""
    opener = """#include <windows.h>
        BOOL WINAPI DllMain(HINSTANCE h, DWORD why, void* r) { return why != 1 || LoadLibraryA("part.dll"); }"""
    for name, source in (("torch_cuda", opener), ("part", "int part;")):
        command = ["x86_64-w64-mingw32-gcc-posix", "-shared", "-x", "c", "-", "-o", torch / f"lib/{name}.dll"]
        subprocess.run(command, input=source.encode(), check=True)
    assert from_linux("--torch", torch, *QUICK).code == 0
    (torch / "lib/part.dll").unlink()
    assert from_linux("--torch", torch, *QUICK).code == 1
