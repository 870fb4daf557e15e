"""--config: options and waivers in a TOML file."""

import codecs
import json
import shlex

import pytest
from binaries import elf, wheel

from harness import QUICK, verify

pytestmark = [pytest.mark.quick, pytest.mark.supervisor]
REASON = "Reported upstream <b>été</b>"
WAIVER = f'[[waivers]]\nid = "build/expect/USE_MKL"\nreason = "{REASON}"\n'


@pytest.fixture
def configured(tmp_path):
    def run(text, *options):
        (tmp_path / "verify.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return verify("--config", tmp_path / "verify.toml", *options)

    return run


@pytest.fixture
def unmet(healthy):
    """The options of a run with one failure."""
    return f"torch = '{healthy}'\nfilter = ['blas/dot/float32']\nexpect = {{ USE_MKL = true }}\n"


def test_the_command_line_wins_and_pairs_win_name_by_name(configured, unmet):
    text = unmet + "seed = 7\ntimeout = 90.5\nstrict = false\nthreshold = 3\n"
    run = configured(text)
    assert run.ids("fail") == ["build/expect/USE_MKL"] and run.report["seed"] == 7, run
    assert "--timeout 90.5" in run.check("build/expect/USE_MKL")["rerun"] and not run.ids(
        "warn", "build/options"
    )
    run = configured(text, "--seed", 8, "--filter", "blas/dot/float64", "--expect", "arch=x86_64")
    assert run.ids("pass", "blas/*") == ["blas/dot/float64"] and run.report["seed"] == 8, run
    assert run.ids("fail") == ["build/expect/USE_MKL"] and "build/expect/arch" in run.ids("pass")
    assert configured(text, "--expect", "USE_MKL=0").code == 0


def test_paths_start_at_the_file(configured, tmp_path):
    package = wheel(tmp_path / "dist", "manylinux_2_17_x86_64", {"a.so": elf()})
    run = configured(f"torch = 'dist/{package.name}'\nsuite = 'audit'\nhtml = 'page.html'")
    assert run.report["torch"]["path"] == str(package) and (tmp_path / "page.html").exists(), run
    (tmp_path / "home.toml").write_text("html = '~/page.html'")
    (tmp_path / "home").mkdir()
    options = ("--config", tmp_path / "home.toml", "--torch", package, "--suite", "audit")
    verify(*options, env={"HOME": str(tmp_path / "home")})
    assert (tmp_path / "home/page.html").exists()


def test_a_reason_is_in_every_report(configured, unmet, tmp_path):
    formats = ["junit", "markdown", "html", "annotations"]
    run = configured(unmet + WAIVER, *(f"--{name}={tmp_path / name}" for name in formats))
    assert run.code == 0 and run.check("build/expect/USE_MKL")["waiver_reason"] == REASON in run.out, run
    for name in formats:
        assert "Reported upstream" in (tmp_path / name).read_text(), name
    assert "<b>" not in (tmp_path / "html").read_text()
    saved = [tmp_path / "a.json", tmp_path / "b.json"]
    for file in saved:
        file.write_text(json.dumps(run.report))
    assert REASON in verify("report", saved[0]).out and REASON in verify("report", *saved).out


@pytest.mark.parametrize(
    "condition, applies",
    [
        ('versions = ">= 1.13, < 3"\narch = ["arm64", "AMD64"]\nos = "Linux"', True),
        ('versions = "{minor}"', True),
        ('versions = ["1.2", ">={minor}.0a0"]', True),
        ('versions = "<1.13"', False),
        ('versions = "!={minor}.*"', False),
        ('arch = "aarch64"', False),
        ('os = ["macos", "windows"]', False),
    ],
)
def test_a_waiver_keeps_to_its_builds(configured, unmet, healthy, condition, applies):
    version = verify("--torch", healthy, *QUICK).report["torch"]["version"]
    run = configured(unmet + WAIVER + condition.format(minor=version.rpartition(".")[0]))
    assert run.code == (0 if applies else 1) and not run.ids("warn", "build/waiver/*"), run
    assert ("verify.toml:4 is for other" in run.check("build/expect/USE_MKL").get("fix", "")) != applies


def test_the_rerun_of_an_idle_waiver_shows_it_again(configured, healthy):
    run = configured('[[waivers]]\nid = "blas/dott"\nreason = "r"', "--torch", healthy, "--suite", "blas")
    again = verify(*shlex.split(run.check("build/waiver/blas/dott")["rerun"])[1:])
    assert again.code == run.code and again.ids("warn", "build/waiver/*") == ["build/waiver/blas/dott"], again


def test_a_waiver_is_idle_only_where_its_checks_pass_or_do_not_exist(configured, healthy):
    ids = ["blas/dot/float32", "blas/dott", "audit/needed", "*/linalg_solve"]
    waivers = "".join(f'[[waivers]]\nid = "{each}"\nreason = "r"\n' for each in ids)
    run = configured(waivers, "--torch", healthy, "--suite", "blas")
    assert run.ids("warn", "build/waiver/*") == [f"build/waiver/{each}" for each in ids[:2]], run
    assert "verify.toml:4: " in run.check("build/waiver/blas/dott")["message"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", " \t# a note\n").rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(configured, unmet, saved):
    run = configured(saved(unmet + WAIVER))
    assert run.code == 0 and run.check("build/expect/USE_MKL")["waiver_reason"] == REASON, run


@pytest.mark.parametrize(
    "text, line, words",
    [
        ("\ncache_dir = 'a'", 2, "did you mean cache-dir?"),
        ("seed = 1\nseed = 2", 2, "not TOML"),
        ("\n\ntorch = “/usr”", 3, "not TOML"),
        ("\n# été".encode("latin-1"), 2, "utf-8"),
        ('torch = "C:\\torch\\new"', 1, "single quotes"),
        ("torch = ['a', 'b']", 1, "one text"),
        ("torch = ''", 1, "empty"),
        ("strict = 'yes'", 1, "true or false"),
        ("jobs = 0", 1, "1 or more"),
        ("seed = 1.5", 1, "--seed"),
        ("\nsuite = ['smoke', 'blass']", 2, "did you mean blas?"),
        ("env = 'A'", 1, "NAME=VALUE"),
        ("[expect]\nversion = 2.10", 2, "in quotes"),
        ("[env]\nA = 1\nstrict = true", 3, "above the first"),
        ("config = 'other.toml'", 1, "only on the command line"),
        ("[waivers]\nid = 'a'", 1, "two brackets"),
        ("\n[[waivers]]\nid = 'a'\nreason = ' '", 2, "no reason"),
        (WAIVER + "strict = true", 4, "above the first [[waivers]]"),
        (WAIVER + "version = '<2'", 4, "did you mean versions?"),
        (WAIVER + "versions = 2.10", 4, "in quotes"),
        (WAIVER + "versions = '=>2.4'", 4, "no range"),
        (WAIVER + "versions = '2.4-2.6'", 4, "no range"),
        (WAIVER + "versions = '2.4,2.6'", 4, "write a list"),
        (WAIVER + "os = 'osx'", 4, "linux, macos, windows"),
        (WAIVER + "arch = []", 4, "names nothing"),
        pytest.param("a." * 100_000 + "a = 1", 1, "longer than", id="deep"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(configured, text, line, words):
    run = configured(text)
    assert run.code == 2 and f"verify.toml:{line}: " in run.err and words in run.err, run


def test_a_huge_file_is_refused_and_no_report_replaces_the_file(configured, tmp_path):
    assert "larger than 1 MiB" in configured("\n" * (2 << 20)).err
    assert configured("json = 'verify.toml'", "--json", "-", "--html", tmp_path / "verify.toml").code == 2
    assert (tmp_path / "verify.toml").read_text() == "json = 'verify.toml'"
