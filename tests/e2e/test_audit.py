"""Each finding of the audit on a small real package, beside a clean twin."""

import struct
import tarfile
import zipfile
from pathlib import Path

import pytest
from binaries import as_arm64ec, elf, fat, in_nested_zips, library, macho, pe, record_row, static, wheel

from harness import CASES, verify

LINUX, ARM_LINUX = "manylinux_2_17_x86_64", "manylinux_2_28_aarch64"
MAC, INTEL_MAC = "macosx_11_0_arm64", "macosx_10_13_x86_64"
MUSL = "musllinux_1_2_x86_64"
EXTENSION = "torch/_C.cpython-312-{}-linux-gnu.so"


def package(tag, content, name=None, **options):
    suffix = "dylib" if tag.startswith("mac") else "dll" if tag.startswith("win") else "so"
    files = content if isinstance(content, dict) else {name or f"torch/lib/libc10.{suffix}": content}
    return lambda folder: wheel(folder, tag, files, **options)


def pick(bad, wrong, right):
    return wrong if bad else right


def hybrid():
    return library("windows", "a.dll", '@char room[256]@ = "CONFIGURATION";')


def headers(name, condition):
    text = f"""/* #include <c10/commented.h> */
#include <ATen/hip/HIPConfig.h>
#include <vector>
#{condition}
  # include "torch/csrc/profiler/unwind/unwind.h" // why
#endif
"""
    return {"torch/lib/libc10.so": elf(), f"torch/include/{name}": text}


# The check, its status, words of its message, and the package for bad = True and False.
ROWS = {
    "newer macOS": ("min-os", "fail", "macosx_10_15_x86_64", lambda bad: package(INTEL_MAC, macho("x86_64", pick(bad, "10.15", "10.9")))),
    "patch level": ("min-os", "fail", "10.13.6", lambda bad: package(INTEL_MAC, macho("x86_64", pick(bad, "10.13.6", "10.13")))),
    "minor version since 11": ("min-os", "fail", "macosx_13_0_arm64", lambda bad: package("macosx_12_0_arm64", macho("arm64", pick(bad, "12.3", "12.0")))),
    "archive member": ("min-os", "fail", "libx.a (12.0)", lambda bad: package(MAC, static("arm64-apple-macos11", f"arm64-apple-macos{pick(bad, 12, 11)}", dialect="darwin"), "libx.a")),
    "wrong architecture": ("architecture", "fail", "x86_64 only", lambda bad: package(ARM_LINUX, elf(pick(bad, "x86_64", "arm64")))),
    "wrong architecture in a .lib": ("architecture", "fail", "c10.lib", lambda bad: package("win_arm64", static(pick(bad, "x86_64", "aarch64") + "-pc-windows-msvc"), "c10.lib")),
    "wrong OS": ("architecture", "fail", "another OS", lambda bad: package(INTEL_MAC, elf() if bad else macho("x86_64", "10.13"))),
    "missing slice": ("architecture", "fail", "both slices", lambda bad: package("macosx_10_13_universal2", macho() if bad else fat(macho("x86_64", "10.13"), macho()))),
    "name against WHEEL": ("identity", "fail", "win_amd64", lambda bad: package("win_arm64", pe("arm64"), wheel_tag=pick(bad, "win_amd64", None))),
    "ELF suffix": ("identity", "fail", "suffix", lambda bad: package(ARM_LINUX, elf("arm64"), EXTENSION.format(pick(bad, "x86_64", "aarch64")))),
    "PE suffix": ("identity", "fail", "suffix", lambda bad: package("win_arm64", pe("arm64"), f"torch/_C.cp312-win_{pick(bad, 'amd64', 'arm64')}.pyd")),
    "GLIBC": ("manylinux", "fail", "GLIBC_2.28", lambda bad: package(LINUX, elf(versions={"libc.so.6": pick(bad, "GLIBC_2.28", "GLIBC_2.2.5")}))),
    "GLIBCXX": ("manylinux", "fail", "GLIBCXX_3.4.20", lambda bad: package(LINUX, elf(versions={"libstdc++.so.6": pick(bad, "GLIBCXX_3.4.20", "GLIBCXX_3.4.9")}))),
    "CXXABI": ("manylinux", "fail", "CXXABI_1.3.8", lambda bad: package(LINUX, elf(versions={"libstdc++.so.6": pick(bad, "CXXABI_1.3.8", "CXXABI_1.3.7")}))),
    "outside library": ("needed", "fail", "libgomp.so.1", lambda bad: package(LINUX, {"a.so": elf(needs=["libgomp.so.1"], rpath="$ORIGIN"), pick(bad, "b.so", "libgomp.so.1"): library("linux", "libgomp.so.1", 'extern "C" void f0() {}')})),
    "executable stack": ("executable-stack", "fail", "libc10.so", lambda bad: package(LINUX, elf(flags=["-z", pick(bad, "execstack", "noexecstack")]))),
    "4K pages": ("page-size", "fail", "libc10.so", lambda bad: package(ARM_LINUX, elf("arm64", flags=["-z", f"max-page-size={pick(bad, 4096, 65536)}"]))),
    "uv.dll": ("needed", "fail", "uv.dll", lambda bad: package("win_amd64", {"torch_cpu.dll": pe(needs=["uv.dll", "KERNEL32.dll"]), pick(bad, "x.dll", "UV.DLL"): library("windows", "uv.dll", 'extern "C" @void f0@() {}')})),
    "libomp140": ("needed", "fail", "libomp140", lambda bad: package("win_arm64", pe("arm64", [pick(bad, "libomp140.aarch64.dll", "VCOMP140.DLL")]))),
    "Homebrew's libomp": ("needed", "fail", "/opt/homebrew", lambda bad: package(MAC, {"a.dylib": macho(needs=[pick(bad, "/opt/homebrew/opt/libomp/lib", "@rpath") + "/libomp.dylib"], rpath="@loader_path"), "libomp.dylib": macho()})),
    "undeclared dependency": ("needed", "fail", "libcublas", lambda bad: package(LINUX, elf(needs=["libcublas.so.12"]), requires=[pick(bad, "nvidia-cudnn-cu12", "nvidia-cublas-cu12 (==12.1)")])),
    "$ORIGIN in Mach-O": ("search-path-syntax", "fail", "$ORIGIN", lambda bad: package(MAC, macho(rpath=pick(bad, "$ORIGIN", "@loader_path")))),
    "@loader_path in ELF": ("search-path-syntax", "fail", "@loader_path", lambda bad: package(LINUX, elf(rpath=pick(bad, "@loader_path", "$ORIGIN")))),
    "build machine's path": ("build-paths", "warn", "/home/ci/lib", lambda bad: package(LINUX, elf(rpath=pick(bad, "$ORIGIN:/home/ci/lib", "$ORIGIN")))),
    "two OpenMP runtimes": ("openmp-runtimes", "warn", "libiomp5", lambda bad: package(MAC, {"libomp.dylib": macho(), pick(bad, "libiomp5.dylib", "b/libomp.dylib"): macho()})),
    "Mach-O named .so": ("macho-so", "warn", "x.so", lambda bad: package(MAC, macho(symbol=pick(bad, "answer", "PyInit_x")), "x.so")),
    "+cpu on macOS": ("local-version", "warn", "2.6.0+cpu", lambda bad: package(MAC, macho(), version=pick(bad, "2.6.0+cpu", "2.6.0"))),
    "tag that pip refuses": ("tag", "warn", "macosx_12_3", lambda bad: package(f"macosx_12_{pick(bad, 3, 0)}_arm64", macho())),
    "tests shipped": ("tests", "warn", "1 test program (", lambda bad: package(MAC, macho(program=True), pick(bad, "torch/test/basic", "torch/bin/protoc"))),
    "truncated ELF": ("integrity", "fail", "b.so: truncated", lambda bad: package(LINUX, {"a.so": elf(), "b.so": elf()[: pick(bad, -10, None)]})),
    "truncated Mach-O": ("integrity", "fail", "libc10.dylib: truncated", lambda bad: package(MAC, macho()[: pick(bad, 2000, None)])),
    "truncated PE": ("integrity", "fail", "libc10.dll: truncated", lambda bad: package("win_amd64", pe()[: pick(bad, 1100, None)])),
    "truncated archive": ("integrity", "fail", "libx.a: truncated", lambda bad: package(LINUX, static("x86_64-linux-gnu")[: pick(bad, -30, None)], "libx.a")),
    "GLIBC_PRIVATE": ("manylinux", "fail", "GLIBC_PRIVATE", lambda bad: package(LINUX, elf(versions={"libc.so.6": pick(bad, "GLIBC_PRIVATE", "GLIBC_2.17")}))),
    "ppc64le": ("manylinux", "fail", "GLIBCXX_3.4.21", lambda bad: package("manylinux_2_17_ppc64le", elf("ppc64le", versions={"libstdc++.so.6": pick(bad, "GLIBCXX_LDBL_3.4.21", "GLIBCXX_LDBL_3.4.10")}))),
    "riscv64": ("manylinux", "fail", "CXXABI_1.3.13", lambda bad: package("manylinux_2_31_riscv64", elf("riscv64", versions={"libstdc++.so.6": pick(bad, "CXXABI_1.3.13", "CXXABI_1.3.12")}))),
    "musl as manylinux": ("manylinux", "fail", "musl", lambda bad: package(LINUX, elf(needs=[pick(bad, "libc.musl-x86_64.so.1", "libc.so.6")]))),
    "glibc as musllinux": ("musllinux", "fail", "glibc", lambda bad: package(MUSL, elf(needs=[pick(bad, "libc.so.6", "libc.musl-x86_64.so.1")]))),
    "libstdc++ on musl": ("needed", "fail", "libstdc++", lambda bad: package(pick(bad, MUSL, LINUX), elf(needs=["libstdc++.so.6"]))),
    "marker for Windows": ("needed", "fail", "libmkl_rt", lambda bad: package(LINUX, elf(needs=["libmkl_rt.so.2"]), requires=[f'mkl; platform_system == "{pick(bad, "Windows", "Linux")}"'])),
    "ARM64EC as x64": ("architecture", "fail", "arm64ec only", lambda bad: package("win_amd64", pick(bad, as_arm64ec, bytes)(hybrid()))),
    "ARM64EC in an ARM64 wheel": ("architecture", "fail", "arm64ec only", lambda bad: package("win_arm64", {"a.dll": pe("arm64"), pick(bad, "b.dll", "vcruntime140_1.dll"): as_arm64ec(hybrid())})),
    "program without its mode": ("permissions", "fail", "torch_shm_manager", lambda bad: package(MAC, macho(program=True), "torch/bin/torch_shm_manager", mode=pick(bad, 0o644, 0o755))),
    "page changed after signing": ("signature", "fail", "1 of its", lambda bad: package(MAC, macho(rpath="@loader_path/aa").replace(b"/aa", pick(bad, b"/bb", b"/aa")))),
    "signed slice changed": ("signature", "fail", "1 of its", lambda bad: package("macosx_11_0_universal2", fat(macho("x86_64"), macho(rpath="@loader_path/aa").replace(b"/aa", pick(bad, b"/bb", b"/aa"))))),
    "not signed": ("signature", "fail", "no code signature", lambda bad: package(MAC, library("macos", "a", flags=pick(bad, ["-no_adhoc_codesign"], [])))),
    "bundled loader": ("bundled-system", "fail", "dynamic loader", lambda bad: package(LINUX, elf(), pick(bad, "torch.libs/ld-linux-x86-64.5cbc5e90.so.2", "torch.libs/libldap.so.2"))),
    "bundled libc": ("bundled-system", "fail", "C library", lambda bad: package(LINUX, elf(), pick(bad, "libc-5cbc5e90.so.6", "libc10.so"))),
    "bundled Python": ("bundled-system", "fail", "Python", lambda bad: package("win_amd64", pe(), pick(bad, "python312.dll", "torch_python.dll"))),
    "operators named .so": ("macho-so", "warn", "_C.so", lambda bad: package(MAC, macho(needs=pick(bad, [], ["@rpath/libc10.dylib"])), "torchvision/_C.so", requires=["torch"])),
    "header that a public one needs": ("headers", "fail", "unwind.h is not shipped", lambda bad: package(LINUX, headers("torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp", pick(bad, "ifdef USE_C10D_NCCL", "ifdef FBCODE")))),
    "header that only another needs": ("headers", "warn", "unwind.h is not shipped", lambda bad: package(LINUX, headers("torch/csrc/other.h", pick(bad, "ifndef OTHER_H", "if 0")))),
    "module for another Python": ("python-version", "fail", "(3.11)", lambda bad: package(MAC, macho(symbol="PyInit__C"), f"torch/_C.cpython-{pick(bad, 311, 312)}-darwin.so")),
    "DLL of another Python": ("python-version", "fail", "(3.11)", lambda bad: package("win_amd64", pe(needs=[f"python{pick(bad, 311, 312)}.dll"]))),
    "program in a library's place": ("needed", "fail", "libb.so", lambda bad: package("linux_x86_64", {"a.so": library("linux", "a.so", against={"libb.so": ""}, flags=["-rpath", "$ORIGIN"]), "libb.so": pick(bad, Path("/bin/true").read_bytes(), elf())})),
    "zeroed library": ("integrity", "fail", "libc10.so", lambda bad: package(LINUX, bytes(999) if bad else elf())),
}  # fmt: skip


def audit(path, *args):
    return verify("--suite", "audit", "--torch", path, *args)


@pytest.mark.parametrize("row", ROWS)
def test_a_finding_and_its_clean_twin(row, tmp_path):
    name, status, words, make = ROWS[row]
    run = audit(make(True)(tmp_path / "bad"))
    assert run.code == (status == "fail") and run.ids("fail") + run.ids("warn") == [f"audit/{name}"], run
    assert (
        run.check(f"audit/{name}")["status"] == status and words in run.check(f"audit/{name}")["message"]
    ), run
    assert audit(make(False)(tmp_path / "good"), "--strict").code == 0


def test_right_libraries_beside_test_programs_that_need_macos_15(tmp_path):
    files = {"torch/lib/libtorch_cpu.dylib": macho("x86_64", "10.15")}
    script = ("--expect-from", CASES / "intel-mac-build.sh")
    assert audit(wheel(tmp_path / "good", "macosx_10_15_x86_64", files), *script).code == 0
    program = macho("x86_64", "15.0", program=True)
    files.update({f"torch/test/case_{number}": program for number in range(30)})
    run = audit(wheel(tmp_path, "macosx_10_15_x86_64", files), *script)
    assert run.ids("fail", "audit/*") == ["audit/min-os", "audit/tests"], run
    assert "macosx_15_0_x86_64" in run.out and "30 test programs" in run.out and run.out.count("\nFAIL ") == 2
    assert "torch/test/case_0 and 29 more" in run.out
    assert audit(wheel(tmp_path, "macosx_10_15_x86_64", files), "-v").out.count("15.0    14.0") == 30


@pytest.mark.parametrize("algorithm", ["sha256", "sha512", "sha3_256"])
def test_files_against_record(tmp_path, algorithm):
    files = {"torch/lib/libc10.so": elf(), "torch/a, b.py": b"x = 1\n" * 99999, "torch/version.py": b""}

    def recorded(changes):
        path = wheel(tmp_path, LINUX, files)
        with zipfile.ZipFile(path) as archive:
            rows = "".join(record_row(name, archive.read(name), algorithm) for name in archive.namelist())
        rows += "torch-2.6.0.dist-info/RECORD,,\n"
        changed = {name: content for name, content in {**files, **changes}.items() if content is not None}
        return wheel(tmp_path, LINUX, {**changed, "torch-2.6.0.dist-info/RECORD": rows.replace("\n", "\r\n")})

    assert "5 files" in audit(recorded({})).check("audit/record")["message"]
    assert audit(recorded({"torch/new.py": b""})).ids("warn") == ["audit/record"]
    for name, content in [
        *((name, content + b"\0") for name, content in files.items()),
        ("torch/version.py", None),
    ]:
        run = audit(recorded({name: content}))
        assert run.ids("fail") == ["audit/record"] and name in run.out, run
    zipfile.ZipFile(recorded({"torch/version.py": b"#"})).extractall(tmp_path / "unpacked")
    assert audit(tmp_path / "unpacked").ids("fail") == ["audit/record"]
    (tmp_path / "unpacked/torch-2.6.0.dist-info/INSTALLER").write_text("pip\n")
    assert audit(tmp_path / "unpacked").ids("warn") == ["audit/record"]


def test_what_import_and_pip_need(tmp_path):
    names = ["_C.so", "lib/libtorch_global_deps.so", "bin/torch_shm_manager", "lib/libtorch_cpu.so"]
    files = {f"torch/{name}": elf() for name in names}
    files.update({"torch/_utils_internal.py": "USE_GLOBAL_DEPS = True", "torch-2.6.0.dist-info/RECORD": ""})
    assert audit(wheel(tmp_path, LINUX, files)).code == 0
    for lost in [*list(files)[:3], "torch-2.6.0.dist-info/RECORD"]:
        run = audit(wheel(tmp_path, LINUX, {name: files[name] for name in files if name != lost}))
        assert run.ids("fail") == ["audit/import"], run


def test_a_library_that_is_a_link_in_a_wheel(tmp_path):
    path = wheel(tmp_path, LINUX, {"liba.so.1.0": elf()})
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("liba.so.1")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "liba.so.1.0")
    assert "symbolic link" in audit(path).check("audit/integrity")["message"]


def test_a_needlessly_high_tag_is_only_mentioned(tmp_path):
    run = audit(package("macosx_14_0_arm64", macho())(tmp_path), "--strict")
    assert run.code == 0 and "macosx_11_0_arm64" in run.check("audit/min-os")["message"]


def test_folders_files_tarballs_and_jars_are_read_by_content(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "data.txt").write_bytes(elf("arm64"))
    (folder / "Main.class").write_bytes(b"\xca\xfe\xba\xbe\0\0\0\x34" + bytes(99))
    (folder / "notes").write_text("MZ is no program")
    with zipfile.ZipFile(folder / "x.jar", "w") as jar:
        jar.writestr("native/é", elf())
    with tarfile.open(tmp_path / "x.tar.xz", "w:xz") as archive:
        archive.add(folder, ".")
    for path in (folder, tmp_path / "x.tar.xz"):
        run = audit(path)
        assert [(b["path"], b["arch"]) for b in run.report["binaries"]] == [
            ("data.txt", "arm64"),
            ("x.jar/native/é", "x86_64"),
        ]
        assert "mixed architectures" in run.check("audit/architecture")["message"]
    assert audit(folder / "data.txt", "--expect", "arch=aarch64").code == 0
    assert audit(folder / "data.txt", "--expect", "arch=x86_64").code == 1
    assert audit(folder / "notes").code == 2


@pytest.mark.parametrize("kind", ["climbs", "absolute", "through a link", "hard link", "link out"])
def test_nothing_is_written_outside_the_cache(tmp_path, kind):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("kept")
    members = {
        "climbs": [("../../../outside/x", tarfile.REGTYPE, "")],
        "absolute": [(f"{outside}/x", tarfile.REGTYPE, "")],
        "through a link": [("a", tarfile.SYMTYPE, str(outside)), ("a/x", tarfile.REGTYPE, "")],
        "hard link": [("a", tarfile.LNKTYPE, f"{outside}/kept"), ("a", tarfile.REGTYPE, "")],
        "link out": [("lib", tarfile.SYMTYPE, str(outside))],
    }[kind]
    with tarfile.open(tmp_path / "x.tar", "w") as archive:
        for name, member_type, target in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = member_type, target
            archive.addfile(info)
    run = verify("--torch", tmp_path / "x.tar", "--cache-dir", tmp_path / "cache")
    assert run.code == 2 and "cannot unpack" in run.err, run
    audit(tmp_path / "x.tar", "--cache-dir", tmp_path / "cache")
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [("kept", "kept")]


def test_limits_refuse_at_once(tmp_path):
    content = in_nested_zips(elf(), 4)
    (tmp_path / "deep.zip").write_bytes(content)
    run = audit(tmp_path / "deep.zip")
    assert run.code == 2 and "nested deeper" in run.err

    info = tarfile.TarInfo("huge")
    info.size = 5 << 30
    (tmp_path / "bomb.tar").write_bytes(info.tobuf() + bytes(9999))
    run = audit(tmp_path / "bomb.tar")
    assert run.code == 2 and "unpacks to more than" in run.err


def test_damage_to_the_zip_itself(tmp_path):
    path = package(LINUX, {"a.so": elf(), "b.so": elf()})(tmp_path)
    content = bytearray(path.read_bytes())
    content[34 + struct.unpack_from("<I", content, 18)[0] // 2] ^= 0xFF
    path.write_bytes(content)
    run = audit(path)
    assert run.code == 1 and "a.so" in run.check("audit/integrity")["message"], run
    assert [binary["path"] for binary in run.report["binaries"]] == ["b.so"]
    path.write_bytes(content[:-200])
    run = audit(path)
    assert run.code == 2 and "cannot read the archive" in run.err


def test_a_foreign_build_is_refused_in_one_sentence(tmp_path):
    path = package(INTEL_MAC, macho("x86_64", "10.13"), "torch/lib/libtorch_cpu.dylib")(tmp_path)
    run = verify("--torch", path, "--suite", "smoke")
    assert run.code == 2 and "this libtorch is for x86_64 macOS; this host is x86_64 Linux" in run.err
    assert "--suite audit" in run.err
    run = verify("--torch", path, "--suite", "all")
    assert run.code == 0 and run.ids("skip") == ["build/load"] and run.ids("pass", "audit/*"), run
    for suite in ("all", "audit"):
        assert verify("--torch", path, "--suite", suite, "--require", "avx2").code == 2
    assert verify("--torch", path, "--suite", "all", "--save-baseline", tmp_path / "saved").code == 2
