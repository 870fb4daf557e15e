"""Libraries and symbols, found as each system's loader would find them."""

import random
import subprocess
import sys

import pytest
from binaries import library, wheel

from harness import verify

TAGS = {"linux": "manylinux_2_17_x86_64", "macos": "macosx_11_0_arm64", "windows": "win_amd64"}
NAMES = {"linux": "lib{}.so", "macos": "@rpath/lib{}.dylib", "windows": "{}.dll"}
BESIDE = {"linux": ["-rpath", "$ORIGIN"], "macos": ["-rpath", "@loader_path"], "windows": []}
RPATH = "--disable-new-dtags"


def audit(folder, system, files, **options):
    return verify("--suite", "audit", "--torch", wheel(folder, TAGS[system], files, **options))


def defines(name, parameters=""):
    return f"namespace c10 {{ @void {name}@({parameters}) {{}} }}"


def calls(name, parameters="", arguments=""):
    return f"namespace c10 {{ $void {name}$({parameters}); }} @void use@() {{ c10::{name}({arguments}); }}"


def needing(system, name, other, flags=()):
    source = calls(other) + defines(name)
    return library(
        system, NAMES[system].format(name), source, {NAMES[system].format(other): defines(other)}, flags
    )


def leaf(system, name, source=None):
    return library(system, NAMES[system].format(name), source or defines(name))


def path(system, name, folder="torch/lib"):
    return f"{folder}/{NAMES[system].format(name).removeprefix('@rpath/')}"


@pytest.mark.parametrize("seed", range(24))
def test_the_audit_agrees_with_the_real_loader(tmp_path, seed):
    """A module, and a chain of libraries in two folders with random search paths."""
    draw = random.Random(seed)
    places = {"top": "pkg", "a": draw.choice("xy"), "b": draw.choice("xy"), "d": draw.choice("xy")}
    files = {path("linux", "d", places["d"]): leaf("linux", "d")}
    for name, other in (("top", "a"), ("a", "b"), ("b", "d")):
        folders = draw.choice(
            [[], ["x"], ["y"], ["x", "y"], ["x", "y"]] if name != "top" else [["x", "y"], [places["a"]]]
        )
        flags = [word for folder in folders for word in ("-rpath", f"$ORIGIN/../{folder}")]
        files[path("linux", name, places[name])] = needing(
            "linux", name, other, flags + draw.choice([[], [RPATH]])
        )
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    for folder in "xy":
        (tmp_path / folder).mkdir(exist_ok=True)
    real = subprocess.run(
        [sys.executable, "-c", "import ctypes; ctypes.CDLL('./pkg/libtop.so')"],
        cwd=tmp_path,
        capture_output=True,
        timeout=60,
    )
    run = audit(tmp_path, "linux", files)
    assert run.ids("fail") == (["audit/needed"] if real.returncode else []), (run, real.stderr)
    assert not real.returncode or "out of the loader's reach" in run.out


def test_rpath_is_inherited_on_macos_and_runpath_is_not(tmp_path):
    for system, flags, code in (
        ("macos", BESIDE["macos"], 0),
        ("linux", BESIDE["linux"], 1),
        ("macos", [], 1),
    ):
        files = {
            path(system, "a"): needing(system, "a", "b", flags),
            path(system, "b"): needing(system, "b", "d"),
            path(system, "d"): leaf(system, "d"),
        }
        assert audit(tmp_path, system, files).code == code


def test_what_torch_has_loaded_needs_no_search_path(tmp_path):
    files = {
        "torch/_C.cpython-312-x86_64-linux-gnu.so": needing(
            "linux", "module", "c10", ["-rpath", "$ORIGIN/lib"]
        ),
        "torch/lib/libc10.so": leaf("linux", "c10"),
        "torch/lib/libother.so": leaf("linux", "other"),
        "functorch/_C.so": needing("linux", "functorch", "c10"),
    }
    assert audit(tmp_path, "linux", files).code == 0
    run = audit(tmp_path, "linux", {**files, "functorch/_C.so": needing("linux", "functorch", "other")})
    assert run.code == 1 and "torch/lib/libother.so is in the package, but out of" in run.out, run


@pytest.mark.parametrize(
    "folder, code", [("torch/lib", 0), ("torch.libs", 0), ("torch", 0), ("torch/bin", 1)]
)
def test_the_folders_for_dlls(tmp_path, folder, code):
    files = {"torch/_C.pyd": needing("windows", "module", "uv"), f"{folder}/UV.dll": leaf("windows", "uv")}
    assert audit(tmp_path, "windows", files).code == code


def test_a_delay_loaded_dll_may_be_absent_but_not_incomplete(tmp_path):
    source = calls("b") + 'extern "C" void __delayLoadHelper2() {}'
    files = {
        "torch/lib/a.dll": library("windows", "a.dll", source, {"b.dll": defines("b")}, ["/delayload:b.dll"])
    }
    assert audit(tmp_path, "windows", files).code == 0
    run = audit(tmp_path, "windows", {**files, "torch/lib/b.dll": leaf("windows", "b", defines("other"))})
    assert run.ids("fail") == ["audit/symbols"], run


@pytest.mark.parametrize("system", TAGS)
def test_a_symbol_whose_parameters_changed(tmp_path, system):
    c10 = NAMES[system].format("c10")
    user = library(system, "user", calls("check", "int", "1"), {c10: defines("check", "int")}, BESIDE[system])
    for parameters, failures in (("int", []), ("long long", ["audit/symbols"])):
        files = {
            path(system, "torch_cpu"): user,
            path(system, "c10"): leaf(system, "c10", defines("check", parameters)),
        }
        run = audit(tmp_path, system, files)
        assert run.ids("fail") == failures, run
    assert "c10::check" in run.out and "another version of torch" in run.out


@pytest.mark.parametrize("system, code", [("linux", 0), ("macos", 1), ("windows", 1)])
def test_a_symbol_that_moved_to_another_library(tmp_path, system, code):
    files = {
        path(system, "a"): needing(system, "a", "b", BESIDE[system]),
        path(system, "b"): library(
            system,
            NAMES[system].format("b"),
            calls("d"),
            {NAMES[system].format("d"): defines("d")},
            BESIDE[system],
        ),
        path(system, "d"): leaf(system, "d", defines("b") + defines("d")),
    }
    assert audit(tmp_path, system, files).code == code


def test_a_library_that_reexports_another(tmp_path):
    files = {
        "liba.dylib": needing("macos", "a", "b", BESIDE["macos"]),
        "libb.dylib": library(
            "macos",
            "@rpath/libb.dylib",
            "",
            {"@rpath/libd.dylib": defines("b")},
            ["-reexport_library", "0.lib"],
        ),
        "libd.dylib": leaf("macos", "d", defines("b")),
    }
    assert audit(tmp_path, "macos", files).code == 0
    assert audit(tmp_path, "macos", {**files, "libd.dylib": leaf("macos", "d")}).ids("fail") == [
        "audit/symbols"
    ]


@pytest.mark.parametrize(
    "script, words",
    [
        ("V2 { global: *; };", ""),
        (None, ""),
        ("V1 { global: *; };", "the version V2 of libb.so"),
        ("V1 { global: *; }; V2 {};", "c10::b()@V2"),
    ],
)
def test_symbol_versions(tmp_path, script, words):
    files = {
        "liba.so": library(
            "linux", "liba.so", calls("b"), {"libb.so": defines("b")}, BESIDE["linux"], "V2 { global: *; };"
        ),
        "libb.so": library("linux", "libb.so", defines("b"), versions=script, flags=["--hash-style=sysv"]),
    }
    run = audit(tmp_path, "linux", files)
    assert run.code == bool(words) and words in run.out, run


@pytest.mark.parametrize(
    "declaration, also_needs, code",
    [
        ("void sgemm_()", {}, 1),
        ("void sgemm_()", {"libmkl_rt.so.2": ""}, 0),
        ("__attribute__((weak)) void sgemm_()", {}, 0),
        ("void PyModule_Create2()", {}, 0),
        ("void pthread_create()", {}, 0),
        ("void lgammaf_r()", {}, 0),
    ],
)
def test_what_others_may_supply_is_unknown(tmp_path, declaration, also_needs, code):
    source = f'extern "C" {declaration}; void use() {{ {declaration.split()[-1]}; }}'
    files = {
        "liba.so": library("linux", "liba.so", source, {"libb.so": "", **also_needs}, BESIDE["linux"]),
        "libb.so": leaf("linux", "b"),
    }
    run = audit(tmp_path, "linux", files, requires=["mkl"])
    assert run.ids("fail") == ["audit/symbols"] * code, run


def test_a_checkout_against_the_openmp_runtime_of_this_machine(tmp_path):
    """As when CMake links what clang compiled with GCC's runtime."""
    (tmp_path / "aten/src/ATen").mkdir(parents=True)
    (tmp_path / "build/lib").mkdir(parents=True)
    for function, failures in (("GOMP_parallel", []), ("__kmpc_fork_call", ["audit/symbols"])):
        source = f'extern "C" void {function}(); void use() {{ {function}(); }}'
        (tmp_path / "build/lib/libtorch_cpu.so").write_bytes(
            library("linux", "libtorch_cpu.so", source, {"libgomp.so.1": ""})
        )
        assert verify("--suite", "audit", "--torch", tmp_path).ids("fail") == failures
