"""Small real ELF, Mach-O and PE files, made by clang and lld, and wheels around them.

Run with a folder, it writes the fuzzers' first inputs there.
"""

import base64
import glob
import hashlib
import io
import json
import re
import shutil
import struct
import subprocess
import sys
import tarfile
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
    target = {"arm64": "aarch64", "ppc64le": "powerpc64le"}.get(arch, arch) + "-linux-gnu"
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


TARGETS = {"linux": "x86_64-linux-gnu", "macos": "arm64-apple-macos11", "windows": "x86_64-pc-windows-msvc"}


def _link(folder, system, source, name, inputs, flags, output):
    """An identifier between @ signs is exported, and one between $ signs is imported."""
    for mark, attribute in (("@", "dllexport"), ("$", "dllimport")):
        words = f"__declspec({attribute}) " if system == "windows" else ""
        source = re.sub(rf"\{mark}([^{mark}]*)\{mark}", words + r"\1", source)
    (folder / "a.cpp").write_text(source)
    pic = ["-fPIC"] if system == "linux" else []
    _run(
        folder, "clang", "-target", TARGETS[system], "-w", "-fno-exceptions", *pic, "-c", "a.cpp", "-o", "a.o"
    )
    linker = {
        "linux": [llvm("ld.lld"), "-shared", "-soname", name, "-o", output],
        "macos": [llvm("ld64.lld"), "-arch", "arm64", "-platform_version", "macos", "11.0", "14.0", "-dylib",
                  "-U", "dyld_stub_binder", "-install_name", name, "-o", output],
        "windows": [llvm("lld-link"), "/dll", "/noentry", "/nodefaultlib", f"/out:{name}", f"/implib:{output}"],
    }[system]  # fmt: skip
    _run(folder, *linker, "a.o", *inputs, *flags)


@_made
def library(folder, system, name, source="@int answer@ = 42;", against=None, flags=(), versions=None):
    """From C++. `against` maps each library that it is linked with to that one's source.

    `versions` is a version script: for those libraries if there are any, and else for this one.
    """
    (folder / "map").write_text(versions or "")
    script = ["--version-script=map"] if versions else []
    inputs = [f"{index}.lib" for index in range(len(against or {}))]
    for output, (other, its_source) in zip(inputs, (against or {}).items()):
        _link(folder, system, its_source, other, [], script, output)
    _link(folder, system, source, name, inputs, [*flags, *([] if against else script)], "out")
    if system == "windows":
        (folder / name).replace(folder / "out")


def as_arm64ec(content):
    """lld 14 cannot link for it. This gives an x64 file the mark that Microsoft's linker sets."""
    content = bytearray(content)
    at = content.index(b"CONFIGURATION")
    struct.pack_into("<I196xQ", content, at, 208, 0x180001000)
    header = struct.unpack_from("<I", content, 60)[0]
    sections = header + 24 + struct.unpack_from("<H", content, header + 20)[0]
    for row in range(sections, sections + 40 * content[header + 6], 40):
        address, size, offset = struct.unpack_from("<III", content, row + 12)
        if offset <= at < offset + size:
            struct.pack_into("<II", content, header + 24 + 112 + 8 * 10, address + at - offset, 208)
    return bytes(content)


def in_nested_zips(content, depth):
    for _ in range(depth):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("inner.zip", content)
        content = buffer.getvalue()
    return content


def tarball(files, mode="w"):
    """A value that is a Path makes a symbolic link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, Path):
                info.type, info.linkname, content = tarfile.SYMTYPE, str(content), b""
            content = content.encode() if isinstance(content, str) else content
            info.size, info.mode = len(content), 0o755
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def conda(folder, files, depends=(), subdir="linux-64", suffix=".conda"):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"libtorch-2.6.0-0{suffix}"
    index = {"name": "libtorch", "version": "2.6.0", "subdir": subdir, "depends": depends}
    info = {"info/index.json": json.dumps(index)}
    if suffix == ".tar.bz2":
        path.write_bytes(tarball({**info, **files}, "w:bz2"))
        return path
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        for part, members in (("pkg", files), ("info", info)):
            packed = subprocess.check_output(["zstd", "-q"], input=tarball(members))
            archive.writestr(f"{part}-libtorch-2.6.0-0.tar.zst", packed)
    return path


def deb(folder, files, depends="", arch="amd64"):
    folder.mkdir(parents=True, exist_ok=True)
    control = f"Package: libtorch2.6\nVersion: 2.6.0-1\nArchitecture: {arch}\nDepends: {depends}\n"
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": tarball({"./control": control}, "w:gz"),
        "data.tar.xz": tarball({f"./{name}": content for name, content in files.items()}, "w:xz"),
    }
    for name, content in members.items():
        (folder / name).write_bytes(content)
    _run(folder, "ar", "rc", "libtorch.deb", *members)
    return folder / "libtorch.deb"


def record_row(name, content, algorithm="sha256"):
    digest = base64.urlsafe_b64encode(hashlib.new(algorithm, content).digest()).rstrip(b"=").decode()
    return f'"{name}",{algorithm}={digest},{len(content)}\n'


def wheel(folder, tag, files, wheel_tag=None, version="2.6.0", requires=(), name="torch", mode=0o755):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-cp312-cp312-{tag}.whl"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in files.items():
            info = zipfile.ZipInfo(member)
            info.external_attr = (0o100000 | mode) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
        archive.writestr(f"{name}-{version}.dist-info/WHEEL", f"Tag: cp312-cp312-{wheel_tag or tag}\n")
        archive.writestr(f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n{needs}")
    return path


if __name__ == "__main__":
    GPU_CODE = '__attribute__((section(".nv_fatbin"))) long code[12] = {0x100001ba55ed50, 64, 0x4000000002};'
    samples = {
        "elf": [
            elf(needs=["liba.so"], versions={"libc.so.6": "GLIBC_2.17"}, rpath="$ORIGIN"),
            library("linux", "a.so", GPU_CODE, versions="V1 { global: *; };", flags=["--hash-style=sysv"]),
        ],
        "macho": [
            macho("x86_64", "10.13", needs=["@rpath/liba.dylib"], rpath="@loader_path"),
            fat(macho("x86_64"), macho()),
        ],
        "pe": [pe(needs=["a.dll"], delayed=["b.dll"]), pe("arm64")],
        "ar": [
            static("x86_64-linux-gnu", "x86_64-pc-windows-msvc"),
            static("arm64-apple-macos11", dialect="darwin"),
        ],
        "text": [
            b'Requires-Dist: mkl (>=1,<2) ; (os_name != "nt" or extra == \'a\') and "linux" in sys_platform\n',
            b'{"subdir": "osx-arm64", "depends": ["__osx >=11.0", "sleef >=3|2.* *_a"]}',
            b"Architecture: amd64\nDepends: libc6 (>= 2.34),\n a:any | b\n",
            b"/* a */\n#ifndef A\n#include <ATen/ATen.h> // b\n#else\n#endif\n",
            record_row("a,b", b"").encode(),
            b"_ZThn8_N3c105ErrorC1ENS_14SourceLocationESs",
            b"??0Error@c10@@QEAA@XZ",
        ],
        "package": [
            make(
                Path(sys.argv[1], "made"), {"lib/a.so": elf(needs=["b.so"]), "lib/b.so": Path("a.so")}
            ).read_bytes()
            for make in (conda, deb)
        ]
        + [
            tarball(
                {"a/include/ATen/ATen.h": "#include <c10/a.h>", "a.so": elf(), "b.dll": pe(), "c": Path("..")}
            )
        ],
    }
    for reader, contents in samples.items():
        for number, sample in enumerate(contents):
            Path(sys.argv[1], reader, f"sample-{number}").write_bytes(sample)
