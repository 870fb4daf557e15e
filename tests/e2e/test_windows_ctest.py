"""The suite ctest on a Windows build."""

import os
import shutil
import subprocess
import zipfile

import pytest
from windows import BOTH, SMALLEST, Dll, from_linux, unpacked, windows_path, with_exe

from harness import CACHE, once, published

# It prints as a GoogleTest program does that Microsoft's compiler built, if its name says so.
ACTOR = r"""
#include <gtest/gtest.h>
#include <windows.h>
extern "C" __declspec(dllimport) int aoti_torch_device_type_cpu();
TEST(Basic, First) { EXPECT_EQ(aoti_torch_device_type_cpu(), 0); }
TEST(Basic, Fails) { EXPECT_EQ(1, 2) << "and\nthen\nmany\nmore\nlines"; }
TEST(Basic, Crashes) { *static_cast<volatile int*>(nullptr) = 1; }
TEST(Basic, Traps) { __builtin_trap(); }
TEST(Basic, Hangs) { Sleep(INFINITE); }
TEST(Basic, Last) { GetActiveProcessorGroupCount(); }
int main(int argc, char** argv) {
  if (strstr(argv[0], "by_msvc")) {
    puts("[==========] Running 2 tests\n[ RUN      ] A.B\na.cpp(3): error: Expected equality\n1\n2\n3\n4\n[  FAILED  ] A.B (0 ms)");
    puts("[ RUN      ] A.C\nunknown file: error: SEH exception with code 0x80000100 thrown in the test body.");
    puts("[  FAILED  ] A.C (0 ms)\n[==========] 2 tests ran.");
    return 1;
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
"""
GOOGLETEST = "/usr/src/googletest/googletest"


@pytest.fixture(scope="module")
def torch():
    return unpacked(SMALLEST) / "torch"


@pytest.fixture(scope="module")
def actor(torch):
    folder = CACHE / f"windows-actor-{len(ACTOR)}"

    def compile_it():
        folder.mkdir()
        (folder / "actor.cpp").write_text(f'#include "src/gtest-all.cc"\n{ACTOR}')
        command = [
            "x86_64-w64-mingw32-g++-posix",
            "-static",
            "-s",
            "-I",
            GOOGLETEST,
            "-I",
            f"{GOOGLETEST}/include",
        ]
        subprocess.run(
            [*command, "actor.cpp", torch / "lib/torch_cpu.dll", "-o", "actor.exe"], cwd=folder, check=True
        )

    return (once(folder, compile_it) / "actor.exe").read_bytes()


@pytest.fixture(scope="module")
def windows_ctest_on_path():
    folder = CACHE / "windows-cmake"
    with zipfile.ZipFile(published("wheel:cmake==3.31.6:win_amd64")) as archive:
        wanted = [name for name in archive.namelist() if name.endswith(("/ctest.exe", "/CMake.cmake"))]
        return {
            "WINEPATH": windows_path(
                once(folder, lambda: archive.extractall(folder, wanted)) / "cmake/data/bin"
            )
        }


def add_programs(folder, **contents):
    for name, content in contents.items():
        (folder / f"{name}.exe").write_bytes(content)
        (folder / f"{name}.exe").chmod(0o755)


def renaming(program, old, new):
    assert program.count(old + b"\0") == 1 and len(old) == len(new)
    return program.replace(old + b"\0", new + b"\0")


@BOTH
@pytest.mark.parametrize("by_ctest", [False, True])
def test_cases_find_the_dlls_and_deaths_are_named(
    program, by_ctest, torch, actor, tmp_path, windows_ctest_on_path
):
    add_programs(tmp_path, basic=actor, lonely=renaming(actor, b"torch_cpu.dll", b"torch_xpu.dll"))
    add_programs(tmp_path, intrusive_ptr_benchmark=actor, vec_test_all_types_SVE256=actor)
    if by_ctest:
        names = ("basic", "lonely", "vec_test_all_types_SVE256")
        (tmp_path / "CTestTestfile.cmake").write_text(
            "".join(f"add_test({name} {name}.exe)\r\n" for name in names)
        )
    run = program(
        "--torch", torch, "--suite", "ctest", "--tests", tmp_path, "--timeout", 6, env=windows_ctest_on_path
    )
    assert run.ids("pass") == ["ctest/basic/Basic.First", "ctest/basic/Basic.Last"], run
    failures = {
        "ctest/basic/Basic.Fails": "Expected equality",
        "ctest/basic/Basic.Crashes": "segmentation fault",
        "ctest/basic/Basic.Traps": "illegal instruction",
        "ctest/basic/Basic.Hangs": "hung",
        "ctest/lonely": "lonely.exe needs torch_xpu.dll, which is missing",
    }
    assert set(run.ids("fail")) == set(failures) and not run.ids("warn") and not run.ids("blocked"), run
    assert all(words in run.check(name)["message"] for name, words in failures.items()), run
    assert len(run.ids("skip")) == (1 if by_ctest else 2), run


@BOTH
def test_what_wine_lacks_is_told_from_what_the_build_lacks(program, torch, actor, tmp_path):
    add_programs(
        tmp_path,
        of_wine=renaming(actor, b"GetActiveProcessorGroupCount", b"GetActiveProcessorGroupCouns"),
        of_build=renaming(actor, b"aoti_torch_device_type_cpu", b"aoti_torch_device_type_cpv"),
        of_gpu=renaming(actor, b"torch_cpu.dll", b"cudnn64_9.dll"),
        of_windows=renaming(actor, b"torch_cpu.dll", b"ext-ms-aa.dll"),
        by_msvc=actor,
    )
    chosen = ("of_wine/Basic.Last", "of_build/Basic.First", "of_gpu", "of_windows", "by_msvc")
    run = program(
        "--torch", torch, "--tests", tmp_path, "--timeout", 60, *(f"--filter=ctest/{name}" for name in chosen)
    )
    assert run.ids("blocked", "ctest/*") == [
        "ctest/by_msvc/A.C",
        "ctest/of_windows",
        "ctest/of_wine/Basic.Last",
    ], run
    assert run.ids("fail") == ["ctest/by_msvc/A.B", "ctest/of_build"] and run.ids("skip") == [
        "ctest/of_gpu"
    ], run
    assert run.check("ctest/by_msvc/A.B")["message"].startswith("a.cpp(3): error: Expected equality\n1\n")
    assert "which torch_cpu.dll lacks" in run.check("ctest/of_build")["message"]


def test_a_build_folder_and_tests_that_lie_beside_another_build(torch, actor, tmp_path):
    """On Windows, CMake puts the DLLs among the programs."""
    folder = shutil.copytree(torch / "lib", tmp_path / "pytorch/build/bin", copy_function=os.link)
    (tmp_path / "pytorch/aten/src/ATen").mkdir(parents=True)
    add_programs(folder, basic=actor)
    (folder.parent / "CTestTestfile.cmake").write_text("add_test(basic bin/basic.exe)")
    first = ("--filter", "ctest/basic/Basic.First")
    assert from_linux("--suite", "ctest", *first, cwd=tmp_path / "pytorch").ids("pass") == [first[1]]
    assert from_linux("--torch", torch, "--tests", folder, *first).ids("pass") == [first[1]]
    Dll(folder / "c10.dll").overwrite(None, b"\x90")
    run = from_linux("--torch", torch, "--tests", folder, *first)
    assert run.code == 2 and "c10.dll, which differs" in run.text, run


@pytest.mark.thorough
def test_properties_that_lead_to_other_dlls(torch, actor, tmp_path, windows_ctest_on_path):
    add_programs(tmp_path, basic=actor)
    (tmp_path / "other").mkdir()
    shutil.copy(unpacked("2.2.2") / "torch/lib/c10.dll", tmp_path / "other/C10.DLL")
    other = f"Z:{tmp_path}/other"
    properties = {
        "folder": f"WORKING_DIRECTORY {other}",
        "changed": f"ENVIRONMENT_MODIFICATION PATH=path_list_prepend:{other}",
        "replaced": f'ENVIRONMENT "Path=C:/absent\\;{other}"',
        "emptied": "ENVIRONMENT PATH=C:/absent",
    }
    (tmp_path / "CTestTestfile.cmake").write_text(
        "".join(
            f"add_test({name} Z:{tmp_path}/basic.exe --gtest_filter=*First)\nset_tests_properties({name} PROPERTIES {text})\n"
            for name, text in properties.items()
        )
    )
    options = ("--torch", torch, "--suite", "ctest", "--tests", tmp_path)
    run = with_exe(*options, env=windows_ctest_on_path)
    assert run.code == 2 and len(run.ids("blocked")) == 4, run
    for name in properties:
        assert ("set PATH" if name == "emptied" else "C10.DLL, which differs") in run.check(f"ctest/{name}")[
            "message"
        ], run
    run = from_linux(*options)
    assert run.code == 2 and "give --tests the folder of programs" in run.text, run


def test_programs_that_cannot_start_are_neither_lost_nor_blamed(torch, actor, tmp_path):
    folder = tmp_path / "ends in a dot."
    folder.mkdir()
    add_programs(folder, empty=b"", tiny=actor[:100], truncated=actor[:3000], whole=actor)
    run = from_linux("--torch", torch, "--suite", "ctest", "--tests", folder, "--timeout", 60)
    assert run.code == 2 and len(run.ids("blocked")) == 4, run
    for check in run.report["checks"]:
        assert ("Wine cannot open" if check["id"] == "ctest/whole" else "is damaged") in check["message"], run
