"""Help, completion and the manual page, in the programs that read them."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAM, verify

SHARE = Path(PROGRAM).parents[1] / "share"


def output(*command, **options):
    return subprocess.check_output(command, text=True, timeout=60, **options)


@pytest.mark.quick
@pytest.mark.parametrize(
    "words, offered",
    [
        (["--sa"], ["--save-baseline", "--save-worker"]),
        (["re"], ["report", "record"]),
        (["--suite", "smoke,a"], ["smoke,audit", "smoke,all"]),
        (["--bridge", "=", "p"], ["prebuilt"]),
        (["completion", ""], ["bash", "zsh"]),
        (["--torch", "--s"], []),
    ],
)
def test_bash_completes(words, offered):
    script = f"""source {shlex.quote(str(SHARE))}/bash-completion/completions/verify-torch
        COMP_WORDS=(verify-torch "$@") COMP_CWORD=$#
        _verify_torch
        echo "${{COMPREPLY[@]}}" """
    assert output("bash", "-c", script, "bash", *words).split() == offered


@pytest.mark.parametrize(
    "setup", ["fpath=($folder $fpath); compinit -uD", "compinit -uD; source $folder/_verify-torch"]
)
@pytest.mark.parametrize(
    "typed, completed", [("--thres", "--threshold="), ("--suite blas,au", "audit"), ("completion z", "zsh")]
)
def test_zsh_completes(setup, typed, completed):
    script = """zmodload zsh/zpty && zpty shell zsh -fi
        zpty -w shell "folder=${(q)1}; autoload -U compinit; $3"
        zpty -w shell "verify-torch() print -r got \\"\\$@\\" end\\$((6*7))"
        zpty -w shell "verify-torch $2"$'\\t'
        zpty -r shell text '*end42*' && print -r -- $text"""
    text = output("zsh", "-fc", script, "zsh", SHARE / "zsh/site-functions", typed, setup)
    assert completed.rstrip("=") in re.findall(r"got (.*) end42", text)[-1]


def test_the_manual_page_has_every_option():
    page = output("man", "--warnings", "-l", SHARE / "man/man1/verify-torch.1", stderr=subprocess.STDOUT)
    options = set(re.findall(r"--[a-z-]+", output(PROGRAM, "--help"))) - {"--help", "--version"}
    assert len(options) > 35 and options <= set(re.findall(r"--[a-z-]+", page)) and "warning:" not in page


@pytest.mark.quick
def test_a_mistyped_command_gets_the_likely_one():
    assert "did you mean report?" in verify("reprot", "a.json").err


@pytest.mark.quick
def test_report_has_help_of_its_own():
    text = output(PROGRAM, "report", "--help")
    assert "Usage: verify-torch report FILE..." in text and "--html" in text and "--torch" not in text
