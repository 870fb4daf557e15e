"""Small real ELF, Mach-O and PE files, made by clang and lld, and wheels around them.

Run with a folder, it writes the fuzzers' first inputs there.
"""

import glob
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path


def llvm(name):
    return shutil.which(name) or max(glob.glob(f"/usr/lib/llvm-*/bin/{name}"))


def _run(folder, *command):
    subprocess.run([str(word) for word in command], cwd=folder, check=True, timeout=60)


def _compile(folder, target, source, name="a.o"):
    (folder / "a.c").write_text(source)
    _run(folder, "clang", "-target", target, "-w", "-c", "a.c", "-o", name)
    return name


def _made(make):
    def in_a_folder(*args, **options):
        with tempfile.TemporaryDirectory() as name:
            make(Path(name), *args, **options)
            return (Path(name) / "out").read_bytes()

    return in_a_folder


@_made
def elf(folder, arch="x86_64", needs=(), versions=None, rpath=None, flags=()):
    """`versions` maps a needed library to the symbol version that is used from it."""
    target = {"x86_64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}[arch]
    stubs, uses = [], ""
    for index, library in enumerate([*needs, *(versions or {})]):
        version = (versions or {}).get(library)
        (folder / "map").write_text(f"{version or ''} {{ global: f{index}; }};")
        stub = _compile(folder, target, f"void f{index}() {{}}")
        _run(folder, llvm("ld.lld"), "-shared", stub, "-soname", library, "--version-script=map", "-o", index)
        stubs.append(index)
        uses += f"void f{index}(); void *p{index} = f{index};"
    main = _compile(folder, target, uses + "int answer = 42;")
    paths = ["-rpath", rpath] if rpath else []
    _run(folder, llvm("ld.lld"), "-shared", main, *stubs, *paths, *flags, "-o", "out")


def _macho_object(folder, arch, minimum, symbol="answer", name="a.o"):
    return _compile(folder, f"{arch}-apple-macos{minimum}", f"int {symbol}() {{ return 0; }}", name)


@_made
def macho(folder, arch="arm64", minimum="11.0", needs=(), rpath=None, symbol="answer", program=False):
    link = [llvm("ld64.lld"), "-arch", arch, "-platform_version", "macos", minimum, "14.0"]
    for index, library in enumerate(needs):
        stub = _macho_object(folder, arch, minimum, f"f{index}")
        _run(folder, *link, "-dylib", stub, "-install_name", library, "-o", f"{index}.dylib")
    main = _macho_object(folder, arch, minimum, "main" if program else symbol)
    kind = ["-undefined", "dynamic_lookup"] if program else ["-dylib"]
    paths = ["-rpath", rpath] if rpath else []
    _run(folder, *link, *kind, main, *[f"{i}.dylib" for i in range(len(needs))], *paths, "-o", "out")


@_made
def fat(folder, *slices):
    for index, content in enumerate(slices):
        (folder / str(index)).write_bytes(content)
    _run(folder, llvm("llvm-lipo"), "-create", *range(len(slices)), "-output", "out")


@_made
def pe(folder, arch="x86_64", needs=(), delayed=()):
    target, machine = {"x86_64": ("x86_64", "x64"), "arm64": ("aarch64", "arm64")}[arch]
    target += "-pc-windows-msvc"
    link = [llvm("lld-link"), "/dll", "/noentry", "/nodefaultlib", f"/machine:{machine}"]
    libraries = [*needs, *delayed]
    calls = ""
    for index, library in enumerate(libraries):
        stub = _compile(folder, target, f"__declspec(dllexport) void f{index}() {{}}")
        _run(folder, *link, stub, f"/out:{library}", f"/implib:{index}.lib")
        calls += f"__declspec(dllimport) void f{index}(); f{index}();"
    source = f"void __delayLoadHelper2() {{}} __declspec(dllexport) void answer() {{ {calls} }}"
    imports = [f"{i}.lib" for i in range(len(libraries))] + [f"/delayload:{name}" for name in delayed]
    _run(folder, *link, _compile(folder, target, source), *imports, "/out:out.dll")
    (folder / "out.dll").rename(folder / "out")


@_made
def static(folder, *targets, dialect="gnu"):
    members = [
        _compile(folder, target, f"int f{index}() {{ return 0; }}", f"a_member_with_a_long_name_{index}.o")
        for index, target in enumerate(targets)
    ]
    _run(folder, llvm("llvm-ar"), f"--format={dialect}", "rcs", "out", *members)


def wheel(folder, tag, files, wheel_tag=None, version="2.6.0", requires=()):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"torch-{version}-cp312-cp312-{tag}.whl"
    needs = "".join(f"Requires-Dist: {name}\n" for name in requires)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.writestr(f"torch-{version}.dist-info/WHEEL", f"Tag: cp312-cp312-{wheel_tag or tag}\n")
        archive.writestr(f"torch-{version}.dist-info/METADATA", f"Name: torch\nVersion: {version}\n{needs}")
    return path


if __name__ == "__main__":
    samples = {
        "elf": [elf(needs=["liba.so"], versions={"libc.so.6": "GLIBC_2.17"}, rpath="$ORIGIN")],
        "macho": [
            macho("x86_64", "10.13", needs=["@rpath/liba.dylib"], rpath="@loader_path"),
            fat(macho("x86_64"), macho()),
        ],
        "pe": [pe(needs=["a.dll"], delayed=["b.dll"]), pe("arm64")],
        "ar": [
            static("x86_64-linux-gnu", "x86_64-pc-windows-msvc"),
            static("arm64-apple-macos11", dialect="darwin"),
        ],
    }
    for reader, contents in samples.items():
        for number, sample in enumerate(contents):
            Path(sys.argv[1], reader, f"sample-{number}").write_bytes(sample)
