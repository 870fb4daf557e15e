"""--extension, on small libraries and on torchvision."""

import shlex
import subprocess

import pytest
from binaries import elf, library, macho, wheel
from faults.copies import compile_fault

from harness import published, verify

ONLY = ("--filter", "build/extension")
NEW_STRING = "namespace std { inline namespace __cxx11 { struct text; } }"
OLD_STRING = """namespace std {
template <class> struct char_traits; template <class> struct allocator; template <class, class, class> struct basic_string;
using text = basic_string<char, char_traits<char>, allocator<char>>; }"""
LIBCXX_STRING = "namespace std { inline namespace __1 { struct text; } }"
FAIL = "namespace c10 { void fail(std::text*); }"
USE = FAIL + "void use() { c10::fail(nullptr); }"
FLUSH_TO_ZERO = "__builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040)"
C10 = NEW_STRING + FAIL + "void c10::fail(std::text*) {}"


def statuses(run):
    return {
        c["id"].split("/")[-1]: c["status"]
        for c in run.report["checks"]
        if c["status"] not in ("pass", "skip")
    }


@pytest.fixture
def libtorch(tmp_path):
    files = {
        "torch/lib/libc10.so": library("linux", "libc10.so", C10),
        "torch/lib/libtorch_cpu.so": library("linux", "libtorch_cpu.so"),
    }
    return wheel(tmp_path, "manylinux_2_17_x86_64", files)


def ops(source, *libraries, defining="", **options):
    return library(
        "linux", "ops.so", source, {"libc10.so": "", **dict.fromkeys(libraries, defining)}, **options
    )


ROWS = {
    "fits": (lambda: ops(NEW_STRING + USE), {}, ""),
    "old ABI": (lambda: ops(OLD_STRING + USE), {"symbols": "fail", "abi": "fail"}, "c10::fail(std::string*)"),
    "libc++": (lambda: ops(LIBCXX_STRING + USE), {"symbols": "fail", "abi": "fail"}, "built with libc++"),
    "newer torch": (lambda: ops("namespace at { void f(); } void g() { at::f(); }"), {"symbols": "fail"}, "another version"),
    "distributed": (lambda: ops("namespace c10d { void f(); } void g() { c10d::f(); }"), {"symbols": "fail"}, "USE_DISTRIBUTED"),
    "CUDA": (lambda: ops("", "libtorch_cuda.so"), {"needed": "fail"}, "left out"),
    "Python's part": (lambda: ops("namespace torch { void f(); } void g() { torch::f(); }", "libtorch_python.so"), {"needed": "warn"}, "not checked"),
    "newer glibc": (lambda: ops('extern "C" void f(); void g() { f(); }', "libc.so.6", versions="GLIBC_2.34 { global: f; };", defining='extern "C" void f() {}'), {"min-os": "warn"}, "glibc 2.34"),
    "arm64": (lambda: elf("arm64"), {"architecture": "fail"}, "ops.so is for arm64 Linux, but this libtorch is for x86_64 Linux"),
    "macOS": (lambda: macho("x86_64"), {"architecture": "fail"}, "x86_64 macOS"),
    "unrelated": (elf, {"symbols": "warn"}, "none of its files"),
    "truncated": (lambda: elf()[:-10], {"integrity": "fail"}, "truncated"),
}  # fmt: skip


@pytest.mark.parametrize("row", ROWS)
def test_a_library_against_a_wheel(libtorch, tmp_path, row):
    make, expected, words = ROWS[row]
    (tmp_path / "ops.so").write_bytes(make())
    run = verify("--torch", libtorch, "--extension", tmp_path / "ops.so", "--suite", "audit")
    assert statuses(run) == expected and words in run.out and run.code == ("fail" in expected.values()), run
    for failure in run.ids("fail"):
        assert verify(*shlex.split(run.check(failure)["rerun"])[1:]).check(failure)["status"] == "fail"


@pytest.mark.parametrize(
    "name, expected, words",
    [
        ("libc10_ops.so", {"symbols": "fail"}, "at::f()"),
        ("torch_cuda_kernels.so", {"symbols": "fail"}, "at::f()"),
        ("libshm.so", {"names": "blocked"}, "libshm.so has the name"),
    ],
)
def test_a_name_like_those_of_libtorchs_libraries(libtorch, tmp_path, name, expected, words):
    (tmp_path / "ops").mkdir()
    (tmp_path / "ops/good.so").write_bytes(ROWS["fits"][0]())
    (tmp_path / "ops" / name).write_bytes(ROWS["newer torch"][0]())
    run = verify("--torch", libtorch, "--extension", tmp_path / "ops", "--suite", "audit")
    assert statuses(run) == expected and words in run.out, run


@pytest.mark.parametrize(
    "pin, code", [("==2.6.0", 0), (" (>=2.5,<2.7)", 0), ("==2.5.*", 1), ('==2.5; os_name=="nt"', 0)]
)
def test_the_pin_of_a_wheel(libtorch, tmp_path, pin, code):
    files = {"ops/_C.so": ops(NEW_STRING + USE)}
    path = wheel(tmp_path, "linux_x86_64", files, name="ops", requires=["torch" + pin, "torchvision==0.1"])
    run = verify("--torch", libtorch, "--extension", path, "--suite", "audit")
    assert statuses(run) == ({"pin": "fail"} if code else {}), run


def test_a_module_for_another_python(libtorch, tmp_path):
    for version, expected in ((312, {}), (311, {"python-version": "fail"})):
        path = tmp_path / f"ops.cpython-{version}-x86_64-linux-gnu.so"
        path.write_bytes(ops(NEW_STRING + USE))
        assert statuses(verify("--torch", libtorch, "--extension", path, "--suite", "audit")) == expected


def test_symbols_left_to_dynamic_lookup(tmp_path):
    torch = {
        "torch/lib/libtorch_cpu.dylib": library(
            "macos", "@rpath/libtorch_cpu.dylib", "namespace at { void f() {} }"
        )
    }
    libtorch = wheel(tmp_path, "macosx_11_0_arm64", torch)
    for name, code in (("f", 0), ("g", 1)):
        source = f'namespace at {{ void {name}(); }} extern "C" void of_host(); void use() {{ at::{name}(); of_host(); }}'
        (tmp_path / "ops.so").write_bytes(
            library("macos", "ops.so", source, flags=["-undefined", "dynamic_lookup"])
        )
        run = verify("--torch", libtorch, "--extension", tmp_path / "ops.so", *ONLY)
        assert run.code == code and ("at::g()" in run.out) == code, run


def test_bad_paths_have_no_verdict(libtorch, tmp_path):
    (tmp_path / "notes.txt").write_text("text")
    for name, words in (("absent.so", "does not exist"), ("notes.txt", "holds no library")):
        run = verify("--torch", libtorch, "--extension", tmp_path / name, "--suite", "audit")
        assert run.code == 2 and words in run.err, run


def compiled(folder, healthy, body):
    folder.mkdir(parents=True, exist_ok=True)
    source = f"""#include <unistd.h>
#include <cfenv>
#include <cstdlib>
namespace c10::detail {{ void torchCheckFail(const char*, const char*, unsigned, const char*); }}
extern "C" void __of_nobody();
void use() {{ c10::detail::torchCheckFail("", "", 0, ""); }}
static int start = [] {{ {body}; return 0; }}();"""
    command = ["g++", "-std=c++17", "-shared", "-fPIC", "-xc++", "-", "-L", healthy / "lib", "-lc10"]
    subprocess.run([*command, "-o", folder / "ops.so"], input=source, text=True, check=True)
    return folder / "ops.so"


@pytest.mark.parametrize(
    "body, words",
    [
        ("", ""),
        ("use()", "SIGABRT"),
        ("__builtin_trap()", "SIGILL"),
        ("exit(0)", "while ops.so was loaded"),
        (FLUSH_TO_ZERO, "flushed to zero"),
        ("pause()", "while ops.so was loaded"),
        ('if (getenv("NEVER_SET")) __of_nobody()', "undefined symbol: __of_nobody"),
    ],
)
def test_loading_in_a_worker(healthy, tmp_path, body, words):
    limit = ("--timeout", 10) if body == "pause()" else ()
    run = verify("--torch", healthy, "--extension", compiled(tmp_path, healthy, body), *ONLY, *limit)
    assert run.check("build/extension/ops.so/load")["status"] == ("fail" if words else "pass"), run
    assert words in run.out and run.code == bool(words)


def test_a_library_of_its_own_must_be_in_reach(healthy, tmp_path):
    path = compiled(tmp_path / "ops", healthy, "")
    subprocess.run(["patchelf", "--add-needed", "libhelper.so", path], check=True)

    def codes():
        return [verify("--torch", healthy, "--extension", each, *ONLY).code for each in (path, path.parent)]

    assert codes() == [2, 2]
    compile_fault("", path.parent / "libhelper.so")
    assert codes() == [1, 1]
    assert verify("--torch", healthy, "--extension", path.parent, *ONLY, "--suite", "audit").code == 1
    subprocess.run(["patchelf", "--set-rpath", "$ORIGIN", path], check=True)
    assert codes() == [0, 0]


def test_a_libtorch_that_dies_before_the_extension_is_tried(copy, healthy, tmp_path):
    copy.inject("AT_LOAD { abort(); }")
    run = verify("--torch", copy.path, "--extension", compiled(tmp_path, healthy, ""), *ONLY)
    assert run.code == 1 and "while libtorch itself was loading" in run.out, run


def test_a_named_extension_is_loaded_whatever_the_filter(healthy, tmp_path):
    path = compiled(tmp_path, healthy, FLUSH_TO_ZERO)
    run = verify("--torch", healthy, "--extension", path, "--filter", "blas/dot/float32")
    assert run.ids("fail") == ["build/extension/ops.so/load"], run


def test_an_audit_loads_nothing(healthy, tmp_path):
    path = compiled(tmp_path, healthy, f'symlink("x", "{tmp_path}/ran")')
    run = verify("--torch", healthy, "--extension", path, "--suite", "audit")
    assert run.code == 0 and run.ids("skip") == ["build/extension/ops.so/load"], run
    assert not (tmp_path / "ran").is_symlink()
    assert (
        verify("--torch", healthy, "--extension", path, *ONLY).code == 0 and (tmp_path / "ran").is_symlink()
    )


def test_installed_packages_are_checked_unasked_as_warnings(healthy, tmp_path):
    for name, body in (("good", ""), ("bad", "__builtin_trap()")):
        compiled(tmp_path / name, healthy, body)
        (tmp_path / f"{name}-1.0.dist-info").mkdir()
        (tmp_path / f"{name}-1.0.dist-info/RECORD").write_text(f"{name}/ops.so,,\n")
    python = published("python-2.13.0-generic") / "bin/python"
    run = verify("--python", python, "--strict", *ONLY, env={"PYTHONPATH": tmp_path})
    assert run.code == 0 and run.ids("warn") == ["build/extension/bad/load"], run
    assert "build/extension/good/load" in run.ids("pass") and not run.ids("pass", "*numpy*")


@pytest.mark.parametrize(
    "body, status",
    [
        ("", "pass"),
        (FLUSH_TO_ZERO, "fail"),
        ("feenableexcept(FE_DIVBYZERO)", "fail"),
        ("__builtin_trap()", "fail"),
        ('if (getenv("NEVER_SET")) __of_nobody()', "fail"),
    ],
)
def test_a_library_that_uses_python_is_loaded_in_python(healthy, tmp_path, body, status):
    uses = 'extern void version() asm("Py_GetVersion"); version(); '
    path = compiled(tmp_path, healthy, uses + body)
    check = "build/extension/ops.so/load"
    assert "--python" in verify("--torch", healthy, "--extension", path, *ONLY).check(check)["message"]
    run = verify("--python", published("python-2.13.0-generic") / "bin/python", "--extension", path, *ONLY)
    assert run.check(check)["status"] == status, run


@pytest.mark.thorough
@pytest.mark.parametrize(
    "vision, own, other",
    [
        ("0.25.0:manylinux_2_28_aarch64", "2.10.0:manylinux_2_28_aarch64", "2.16.0:manylinux_2_28_aarch64"),
        ("0.25.0:macosx_11_0_arm64", "2.10.0:macosx_11_0_arm64", "2.16.0:macosx_14_0_arm64"),
        ("0.25.0:win_amd64", "2.10.0:win_amd64", "2.16.0:win_amd64"),
    ],
)
def test_torchvision_fits_its_own_torch_and_no_other(vision, own, other):
    extension = ("--extension", published(f"wheel:torchvision=={vision}"), *ONLY)
    run = verify("--torch", published(f"wheel:torch=={own}"), *extension, "--strict")
    assert run.code == 0 and len(run.ids("pass")) >= 6, run
    run = verify("--torch", published(f"wheel:torch=={other}"), *extension)
    assert statuses(run) == {"symbols": "fail", "pin": "fail"} and "c10::" in run.out, run
