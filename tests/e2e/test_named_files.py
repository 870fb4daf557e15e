"""A file that is named is the file that is checked, and never a build that lies near it."""

import shutil

import pytest
from binaries import elf

from harness import CASES, QUICK, verify

ERROR_PAGE = b"<!DOCTYPE html>\n<title>404</title>"


@pytest.mark.parametrize(
    "name, content, words",
    [
        ("libtorch.zip", ERROR_PAGE, 'starts with "<!DOCTYPE html>"'),
        ("torch-2.6.0-cp312-cp312-linux_x86_64.whl", b"", "it is empty"),
        ("notes on torch.txt", b"notes", "is no libtorch"),
        ("libtorch_cpu.so", ERROR_PAGE, "damaged"),
        ("libc10.so", None, "not one of the libraries"),
        ("TorchConfig.cmake", b"# a copy", "is no libtorch"),
    ],
)
def test_a_file_beside_an_older_build(healthy, tmp_path, name, content, words):
    (tmp_path / "libtorch").symlink_to(healthy)
    (tmp_path / name).write_bytes(elf() if content is None else content)
    for run in (
        verify("--torch", tmp_path / name, *QUICK),
        verify(*QUICK, env={"LIBTORCH": tmp_path / name}),
    ):
        assert run.code != 0 and not run.ids("pass") and words in run.text, run


@pytest.mark.parametrize("name", ["libtorch_cpu.so.old", "libtorchvision.so", "libtorch_cpu.a"])
def test_a_library_among_the_builds_own_that_it_does_not_load(copy, name):
    (copy.lib / name).write_bytes(elf())
    run = verify("--torch", copy.lib / name, *QUICK)
    assert run.code == 2 and "not one of the libraries" in run.err, run


def test_a_folder_named_like_part_of_a_build(healthy, tmp_path):
    (tmp_path / "libtorch").symlink_to(healthy)
    (tmp_path / "cmake").mkdir()
    assert verify("--torch", tmp_path / "cmake", *QUICK).code == 2


@pytest.mark.parametrize(
    "part", ["lib/libc10.so", "lib/libtorch_global_deps.so", "share/cmake/Torch/TorchConfig.cmake"]
)
def test_a_part_of_the_build_names_it(healthy, part):
    assert verify("--torch", healthy / part, *QUICK).code == 0


def test_a_link_to_a_library_names_the_build_that_it_leads_to(healthy, tmp_path):
    (tmp_path / "libtorch_cpu.so").symlink_to(healthy / "lib/libtorch_cpu.so")
    assert verify("--torch", tmp_path / "libtorch_cpu.so", *QUICK).code == 0


def test_a_baseline_is_known_by_its_content(healthy, tmp_path):
    (tmp_path / "libtorch").symlink_to(healthy)
    options = ("--torch", healthy, "--filter", "bench/gemm/float32/32", "--baseline")
    saved = tmp_path / "libtorch-2.6.json"
    shutil.copy(CASES / "formats/baseline-1.json", saved)
    saved.write_text(saved.read_text().replace('"AMD EPYC"', '"Another CPU"'))
    assert "Another CPU" in verify(*options, saved).check("bench/baseline")["message"]
    (tmp_path / "libtorch.zip").write_bytes(ERROR_PAGE)
    run = verify(*options, tmp_path / "libtorch.zip")
    assert run.code == 2 and "libtorch.zip:1" in run.err, run
