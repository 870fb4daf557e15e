"""Every option is obeyed, or the run says that it was not."""

import shutil

import pytest
from binaries import elf

from harness import CASES, QUICK, verify


@pytest.mark.parametrize("option", ["--html", "--json", "--markdown", "--junit"])
def test_a_glob_after_an_output_option_overwrites_no_report(tmp_path, option):
    files = [shutil.copy(CASES / "formats/report-1.json", tmp_path / f"{name}.json") for name in "ab"]
    files[0].write_text(kept := files[0].read_text().replace("AMD EPYC", "The first"))
    run = verify("report", option, *files)
    assert run.code == 2 and "would overwrite" in run.err and files[0].read_text() == kept, run
    assert verify("report", files[1], "--json", files[0]).code == 0


@pytest.mark.parametrize(
    "option, sample",
    [
        ("--json", "baseline-1.json"),
        ("--json", "history-1.jsonl"),
        ("--save-baseline", "report-1.json"),
        ("--save-worker", None),
    ],
)
def test_an_output_replaces_no_stored_file_of_another_kind(healthy, tmp_path, option, sample):
    file = tmp_path / (sample or "libtorch_cpu.so")
    file.write_bytes(kept := (CASES / "formats" / sample).read_bytes() if sample else elf())
    run = verify("--torch", healthy, *QUICK, option, file)
    assert run.code == 2 and "would overwrite" in run.err and file.read_bytes() == kept, run


def test_outputs_replace_their_own_kind_and_may_be_repeated(healthy, tmp_path):
    outputs = (
        "--json",
        tmp_path / "a.json",
        "--json",
        tmp_path / "b.json",
        "--save-worker",
        tmp_path / "worker",
    )
    assert [verify("--torch", healthy, *QUICK, *outputs).code for _ in range(2)] == [0, 0]
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
