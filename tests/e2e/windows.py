"""Windows builds, broken copies of them, and verify-torch.exe under Wine."""

import json
import os
import re
import shutil
import struct
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import pytest

from harness import CACHE, ROOT, TIER, Run, environment, exclusively, once, published, verify

WINE = "/usr/lib/wine/wine64"
RUNTIME = (
    "ucrtbase",
    "vcruntime140",
    "vcruntime140_1",
    "msvcp140",
    "msvcp140_atomic_wait",
    "vcruntime140_threads",
    "vcomp140",
)
PREFIX = CACHE / "wine"
SMALLEST = "2.16.0"


def wheel(version):
    return published(f"wheel:torch=={version}:win_amd64")


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def unpacked(version):
    folder = CACHE / f"windows-{version}"
    with zipfile.ZipFile(wheel(version)) as archive:
        wanted = [name for name in archive.namelist() if not name.endswith(".lib")]
        return once(folder, lambda: archive.extractall(folder, wanted))


@cache
def package():
    assert TIER == "all", "a test that needs verify-torch.exe must be marked thorough"
    with exclusively("windows-program"):
        command = [ROOT / "scripts/build-windows", "x86_64", "-DVERIFY_TORCH_WERROR=ON"]
        return Path(subprocess.check_output(command, text=True).strip())


@cache
def exe():
    """From the zip, in a folder whose name no code page but UTF-8 can spell."""
    folder = CACHE / f"exe {os.getpid()} é漢"
    for old in CACHE.glob("exe *"):
        if not Path("/proc", old.name.split()[1]).exists():
            shutil.rmtree(old, ignore_errors=True)
    shutil.unpack_archive(package(), folder)
    return next(folder.glob("*/bin/verify-torch.exe"))


def wine_environment(native=RUNTIME):
    overrides = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=" + (
        f";{','.join(native)}=n" if native else ""
    )
    return {
        "WINEPREFIX": PREFIX,
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": overrides,
        "LC_ALL": "C.UTF-8",
        "DISPLAY": None,
    }


def install_windows():
    for command in ([WINE, "wineboot", "--init"], [WINE, "winecfg", "-v", "win10"], ["wineserver", "--wait"]):
        subprocess.run(command, env=environment(wine_environment(())), check=True, timeout=600)
    for name in RUNTIME:
        target = PREFIX / f"drive_c/windows/system32/{name}.dll"
        target.unlink(missing_ok=True)
        shutil.copy(published("windows-runtime") / target.name, target)


def from_linux(*args, **options):
    return verify("--sysroot", published("windows-runtime"), *args, **options)


def exe_command(*args):
    once(PREFIX, install_windows)
    return [WINE, exe(), *(windows_path(word) if isinstance(word, Path) else str(word) for word in args)]


def exe_environment(changes=None):
    return environment(
        {**wine_environment(), "VERIFY_TORCH_CACHE": windows_path(CACHE / "of-exe"), **(changes or {})}
    )


def with_exe(*args, env=None):
    """Wine's own services keep a pipe open for seconds after the program has ended, so this uses files."""
    with tempfile.TemporaryDirectory() as folder:
        report, out, err = (Path(folder, name) for name in ("report.json", "out", "err"))
        command = exe_command(*args, *(() if args[0] == "report" else ("--json", report)))
        with out.open("wb") as stdout, err.open("wb") as stderr:
            code = subprocess.run(
                command,
                env=exe_environment(env),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                timeout=900,
            ).returncode
        return Run(
            code,
            out.read_text(),
            err.read_text(),
            json.loads(report.read_bytes()) if report.exists() else None,
        )


BOTH = pytest.mark.parametrize("program", [from_linux, pytest.param(with_exe, marks=pytest.mark.thorough)])


class Dll:
    """A copy's DLL, whose code can be changed."""

    def __init__(self, path):
        self.path = Path(shutil.copy(path, f"{path}.own")).replace(path)
        self.facts = subprocess.check_output(
            ["llvm-readobj", "--file-headers", "--sections", "--coff-exports", path], text=True
        )

    def number(self, pattern):
        return int(re.search(pattern, self.facts)[1], 16)

    def address_of(self, function):
        """Of at::native's function, or of the DLL's start-up."""
        if function is None:
            return self.number(r"AddressOfEntryPoint: (\w+)")
        return self.number(rf"Name: \?{function}@native@at@@YA\?AVTensor@2@AEBV32@@Z\n +RVA: (\w+)")

    def overwrite(self, function, code):
        code_section = r"(?s)Name: \.text .*?"
        offset = self.number(code_section + r"PointerToRawData: (\w+)") - self.number(
            code_section + r"VirtualAddress: (\w+)"
        )
        with open(self.path, "r+b") as file:
            file.seek(self.address_of(function) + offset)
            file.write(code)

    def divert(self, function, other):
        self.overwrite(
            function, struct.pack("<Bi", 0xE9, self.address_of(other) - self.address_of(function) - 5)
        )
