"""The audit on published packages, and its readers against LLVM's."""

import re
import subprocess
import zipfile

import pytest
from binaries import llvm

from harness import CASES, published, verify

TORCH_INTEL_MAC = "wheel:torch==2.2.2:macosx_10_9_x86_64"
MKL_STATIC = "wheel:mkl_static==2023.1.0:macosx_10_15_x86_64"
CURRENT = [
    f"wheel:torch==2.16.0:{tag}" for tag in ("macosx_14_0_arm64", "win_amd64", "manylinux_2_28_aarch64")
]
ARCHITECTURES = {"aarch64": "arm64", "x86_64": "x86_64", "arm64": "arm64"}


def audit(name, *args):
    return verify("--suite", "audit", "--torch", published(name), *args)


@pytest.mark.parametrize("name, code", [(TORCH_INTEL_MAC, 1), (MKL_STATIC, 0)])
def test_the_minimums_that_otool_shows(name, code):
    rows = [line.split("\t") for line in (CASES / "macos-minimums.tsv").read_text().splitlines()]
    expected = {row[1]: (row[2], row[3] or None) for row in rows if row[0] == published(name).name}
    run = audit(name)
    assert run.code == code
    assert {b["path"]: (b["min_os"], b["sdk"]) for b in run.report["binaries"] if b["min_os"]} == expected


def test_settings_are_read_from_a_foreign_build():
    expectations = [
        "USE_MKL=1",
        "USE_MPS=1",
        "USE_CUDA=0",
        "version=2.2.2",
        "USE_DISTRIBUTED=0",
        "USE_XCCL=0",
    ]
    run = audit(TORCH_INTEL_MAC, *[word for pair in expectations for word in ("--expect", pair)])
    statuses = [
        run.check("build/expect/" + key)["status"]
        for key in ("USE_MKL", "USE_MPS", "USE_CUDA", "PYTORCH_BUILD_VERSION", "USE_DISTRIBUTED")
    ]
    assert statuses == ["pass", "pass", "pass", "pass", "fail"], run
    assert "unknown" in run.check("build/expect/USE_XCCL")["message"]


def test_a_shared_prefix_gives_only_torch_and_what_it_needs():
    run = verify("--suite", "audit", "--torch", published("python-2.13.0-generic"))
    paths = [binary["path"] for binary in run.report["binaries"]]
    assert run.code == 0 and "lib/libtorch_cpu.so" in paths and any("openblas" in path for path in paths), run
    assert not any("numpy" in path or "libssl" in path for path in paths)


def highest(versions):
    return max(
        (v for v in versions if v not in ("n/a", "0.0")),
        key=lambda v: [int(n) for n in v.split(".")],
        default=None,
    )


def without_new_msvc_index(content):
    """LLVM 14 refuses a .lib with this index, which holds no code."""
    at = content.find(b"/CXXMODWEAKSYM/ ")
    if at < 0 or not content.startswith(b"!<arch>"):
        return content
    size = int(content[at + 48 : at + 58])
    return content[:at] + content[at + 60 + size + size % 2 :]


def as_llvm_sees_it(file, kind):
    def output(tool, *flags):
        return subprocess.run(
            [llvm(tool), *flags, file], capture_output=True, text=True, errors="replace", check=True
        ).stdout

    if kind == "macho":
        text = output("llvm-objdump", "--macho", "--private-headers")
        return {
            "arch": {name.lower() for name in re.findall(r"^MH_MAGIC_64 +(\w+)", text, re.M)},
            "min_os": highest(re.findall(r"(?:minos|VERSION_MIN_MACOSX\n.*\n +version) (\S+)", text)),
            "sdk": highest(re.findall(r"^ +sdk (\S+)", text, re.M)),
            "needed": re.findall(r"LC_(?:LOAD|REEXPORT)_DYLIB\n.*\n +name (.*) \(offset", text),
            "search_paths": re.findall(r"LC_RPATH\n.*\n +path (.*) \(offset", text),
        }
    text = output(
        "llvm-readobj", "--file-headers", *(["--dynamic-table"] if kind == "elf" else ["--coff-imports"])
    )
    subsystem = re.search(r"MajorSubsystemVersion: (\d+)\n +MinorSubsystemVersion: (\d+)", text)
    names = re.findall(r"^Arch: (\w+)", text, re.M)
    return {
        # LLVM 14 names no architecture for a .lib of import stubs alone.
        **({"arch": {ARCHITECTURES[name] for name in names}} if names else {}),
        "min_os": subsystem and ".".join(subsystem.groups()),
        "needed": re.findall(r"Shared library: \[(.*)\]", text)
        + re.findall(r"^Import \{\n +Name: (.*)", text, re.M),
        "search_paths": [
            path
            for paths in re.findall(r"Library r(?:un)?path: \[(.*)\]", text)
            for path in paths.split(":")
            if path
        ],
    }


@pytest.mark.thorough
@pytest.mark.parametrize("name", [TORCH_INTEL_MAC, MKL_STATIC, *CURRENT])
def test_the_readers_agree_with_llvm_on_every_binary(name, tmp_path):
    run = audit(name)
    assert name not in CURRENT or run.code == 0, run
    ours = {binary["path"]: binary for binary in run.report["binaries"]}
    with zipfile.ZipFile(published(name)) as archive:
        magic = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ", b"!<ar")
        assert set(ours) == {
            member for member in archive.namelist() if archive.open(member).read(4).startswith(magic)
        }
        for path, binary in ours.items():
            (tmp_path / "file").write_bytes(without_new_msvc_index(archive.read(path)))
            theirs = as_llvm_sees_it(tmp_path / "file", binary["format"])
            assert {key: {**binary, "arch": {binary["arch"]}}[key] for key in theirs} == theirs, path
