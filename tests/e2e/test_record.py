"""`verify-torch record`, on real Pythons."""

import re
import subprocess

import pytest

from harness import CASES, PROGRAM, environment, published, verify, verify_with_both_bridges

LAYERS = CASES / "programs/layers.py"


@pytest.fixture(scope="module")
def python():
    return published("python-2.13.0-generic") / "bin/python"


def run(*command, env=None, **options):
    words = list(map(str, command))
    return subprocess.run(words, env=environment(env), capture_output=True, text=True, timeout=300, **options)


@pytest.fixture
def record(python, tmp_path):
    """Gives the finished process, and the rows that it wrote."""

    def record_program(source, *arguments, **options):
        (tmp_path / "program.py").write_text("import os, sys, torch\n" + source)
        output = tmp_path / "my.cases"
        done = run(
            PROGRAM,
            "record",
            "--output",
            output,
            "--",
            python,
            tmp_path / "program.py",
            *arguments,
            **options,
        )
        lines = output.read_text().splitlines() if output.exists() else []
        return done, [line for line in lines if " -- " in line]

    return record_program


def test_a_row_has_shapes_strides_dtypes_options_ranges_and_calls(record):
    _, rows = record(
        "x = torch.tensor([[-1.26, 0.5, 3.09], [0.0, 1.0, 2.0]])\n"
        "for _ in range(7): torch.add(x.t(), x.t().half(), alpha=2)"
    )
    strided = "as_strided(rand[6](-1.2,3){}, [3,2], [1,3])"
    assert (
        f"float32: add({strided.format('')}, {strided.format(':float16')}, alpha=2) -- gives=[3,2] calls=7"
        in rows
    )


def test_no_number_of_the_data_is_stored(record, tmp_path):
    record(
        "torch.tensor([31337, 27182, 16180]).neg(); torch.tensor([0.73519, 0.61803]).exp()", "--token=s3cret"
    )
    assert not re.search("31337|27182|16180|7351|6180|s3cret|program.py", (tmp_path / "my.cases").read_text())


def test_input_output_arguments_and_exit_code_pass_through(record):
    source = "torch.ones(2).exp(); print(input(), sys.argv[1:]); print('oh', file=sys.stderr); sys.exit(7)"
    done, rows = record(source, "--help", "--", "a b", input="hello\n")
    assert (done.returncode, done.stdout) == (7, "hello ['--help', '--', 'a b']\n")
    assert done.stderr.startswith("oh\nverify-torch: 2 cases for 2 of 2 calls") and len(rows) == 2
    assert "the program exited with 7" in done.stderr


def test_a_failed_run_does_not_replace_an_earlier_file(record, tmp_path):
    _, rows = record("torch.ones(2).exp()")
    assert record("torch.ones(3); import no_such_module")[1] == rows
    assert "ones([3])" in (tmp_path / "my.cases.partial").read_text()


def test_an_interrupt_reaches_the_program_once(record):
    done, rows = record(
        "import signal, time\n"
        "signal.signal(signal.SIGINT, lambda *_: print('interrupted'))\n"
        "torch.ones(1); os.killpg(0, signal.SIGINT); time.sleep(0.5)",
        start_new_session=True,
    )
    assert (done.returncode, done.stdout, len(rows)) == (0, "interrupted\n", 1)


def test_tracing_gives_the_same_graph(record, python, tmp_path):
    done, rows = record("print(torch.jit.trace(torch.nn.Conv2d(1, 1, 3), torch.ones(1, 1, 5, 5)).code)")
    assert (done.returncode, done.stdout) == (0, run(python, tmp_path / "program.py").stdout), done.stderr
    assert rows and "tensor(" not in "".join(rows).replace("scalar_tensor(", "")


@pytest.mark.parametrize(
    "name", ["python-2.13.0-generic", pytest.param("python-2.1.2-generic", marks=pytest.mark.thorough)]
)
def test_training_gives_the_same_numbers_and_cases_that_pass(name, tmp_path):
    python, output = published(name) / "bin/python", tmp_path / "layers.cases"
    done = run(PROGRAM, "record", "--output", output, "--", python, LAYERS)
    assert (done.returncode, done.stdout) == (0, run(python, LAYERS).stdout), done.stderr
    assert set(re.findall(r"left out .* of (\w+),", done.stderr)) <= {"randint"}
    checked = verify_with_both_bridges("--python", python, "--cases", output, "--suite", "custom")
    assert checked.code == 0 and not checked.new_warnings(), checked
    for operator in (
        "convolution_backward",
        "_foreach_addcdiv_",
        "mkldnn_rnn_layer",
        "bernoulli_",
        "index_put_",
    ):
        assert checked.ids("pass", f"custom/*/{operator}"), operator


def test_threads_children_and_forks_are_recorded_together(record):
    _, rows = record(
        "import subprocess, threading\n"
        "x = torch.ones(3); x.exp()\n"
        "thread = threading.Thread(target=x.sin); thread.start(); thread.join()\n"
        "if os.fork() == 0: x.exp(); x.exp(); os._exit(0)\n"
        "os.wait(); subprocess.run([sys.executable, '-c', 'import torch; torch.ones(3).exp()'])"
    )
    assert [row for row in rows if "rand" in row] == [
        "float32: exp(rand[3](1,1)) -- gives=[3] calls=4",
        "float32: sin(rand[3](1,1)) -- gives=[3] calls=1",
    ]


def test_a_killed_program_keeps_its_cases(record):
    done, rows = record("for _ in range(99): torch.ones(3).cos()\nos.kill(os.getpid(), 9)")
    assert done.returncode == 137 and "float32: cos(rand[3](1,1)) -- gives=[3] calls=99" in rows


def test_a_call_that_the_program_expects_to_fail_is_no_case(record):
    _, rows = record("try: torch.ones(2, 3) @ torch.ones(2, 3)\nexcept RuntimeError: pass")
    assert rows == ["float32: ones([2,3]) -- gives=[2,3] calls=2"]


def test_inference_mode_gives_the_same_cases(record):
    source = (
        "x = torch.ones(4, 4)\nwith torch.{}(): torch.nn.functional.linear(x.t().contiguous(), x).softmax(1)"
    )
    assert record(source.format("inference_mode"))[1] == record(source.format("no_grad"))[1] != []


def test_what_is_left_out_is_counted_aloud(record, tmp_path):
    done, rows = record(
        "@torch.library.custom_op('mine::twice', mutates_args=())\n"
        "def twice(x: torch.Tensor) -> torch.Tensor: return x * 2\n"
        "x = torch.ones(2, 2); twice(x); x.to_sparse().neg(); torch.randperm(3); torch.randperm(4)\n"
        "for size in range(1, 301): torch.zeros(size)\n"
        "for step in range(100): x.mul(step / 7)"
    )
    for line in (
        r"1 call .* of mine::twice, as it is written in Python",
        r"1 call .* of _to_sparse, as it gives a sparse",
        r"1 call .* of neg, as it has a sparse",
        r"2 calls .* of randperm, as it draws random numbers",
        r"44 calls .* of zeros, as it has over 256 sets of shapes",
    ):
        assert re.search(line, done.stderr) and re.search(line, (tmp_path / "my.cases").read_text()), (
            done.stderr
        )
    assert [row.split("calls=")[1] for row in rows if "mul(" in row] == ["1", "1", "98"]


def test_the_pythons_own_path_and_sitecustomize_still_apply(record, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("print('customised')")
    done, rows = record("torch.ones(1)", env={"PYTHONPATH": tmp_path / "site"})
    assert done.stdout == "customised\n" and rows


@pytest.mark.quick
@pytest.mark.supervisor
def test_with_nothing_recorded_the_old_file_stays(tmp_path):
    output = tmp_path / "old.cases"
    output.write_text("float32: exp(rand[9])\n")
    for command, code in (("true", 2), ("false", 1)):
        done = run(PROGRAM, "record", "--output", output, "--", command)
        assert done.returncode == code and "no operator call" in done.stderr
    assert output.read_text() == "float32: exp(rand[9])\n"


@pytest.mark.quick
@pytest.mark.supervisor
@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--output a.cases", "needs a command after --"),
        ("-- touch ran", "needs a file to write"),
        ("--output no/such/a.cases -- touch ran", "cannot write no/such/a.cases"),
        ("--output . -- touch ran", "folder"),
        ("--output train.py -- touch ran", "source file"),
        ("--output a.cases -- no-such-program", "cannot run no-such-program"),
    ],
)
def test_bad_usage_is_refused_before_the_program_runs(arguments, cause, tmp_path):
    (tmp_path / "train.py").write_text("import torch\n")
    done = run(PROGRAM, "record", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr, done.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["train.py"]


def test_a_fault_at_the_programs_own_size_is_caught(record, copy, tmp_path):
    record("torch.randn(37, 1201) @ torch.randn(1201, 53)")
    copy.inject("GEMM(sgemm_, float) { CALL_GEMM(sgemm_); if (*k == 1201) c[5] += 9; }")
    checked = verify("--torch", copy.path, "--cases", tmp_path / "my.cases", "--suite", "custom")
    assert checked.code == 1 and checked.ids("fail") == checked.ids("fail", "custom/*/mm"), checked


# Kernels that compute nothing stand in for a GPU's.
GPU_CALLS = """
aten, rand = torch.ops.aten, torch.rand
query, key, channels = rand(2, 4, 5, 8), rand(2, 2, 5, 8), rand(4) + 1
library = torch.library.Library("aten", "IMPL")
for name, count, arguments in [
    ("_scaled_dot_product_efficient_attention", 4, (query, key, key, None, False, 0.0, True)),
    ("_scaled_dot_product_efficient_attention_backward", 4, (*[query] * 4, rand(5, 5), *[query] * 4, 0.0, [True] * 4)),
    ("cudnn_batch_norm", 4, (query, *[channels] * 4, False, 0.1, 1e-5)),
    ("cudnn_batch_norm_backward", 3, (query, query, *[channels] * 5, 1e-5, channels)),
    ("_fused_rms_norm_backward", 2, (query, query, [8], channels, rand(8), [True, True])),
]:
    library.impl(name, lambda *_, count=count, **__: (query,) * count, "CPU")
    getattr(aten, name)(*arguments)
"""


def test_a_gpus_own_operators_become_public_ones_that_the_cpu_can_check(record, python, tmp_path):
    done, _ = record(GPU_CALLS)
    assert done.returncode == 0 and "left out" not in done.stderr, done.stderr
    text = (tmp_path / "my.cases").read_text()
    with_gradients = "".join(part for part in text.split("\nsection ")[1:] if not part.startswith("no-grad"))
    assert re.findall(r"float32: (\w+)", with_gradients) == [
        "scaled_dot_product_attention",
        "batch_norm",
        "rms_norm",
    ]
    assert "None, 0.0, True, enable_gqa=True)" in text and "False, 0.1, 1e-05, True)" in text
    checked = verify("--python", python, "--cases", tmp_path / "my.cases", "--suite", "custom")
    assert checked.code == 0 and not checked.ids("skip") and checked.ids("pass", "custom/*/rms_norm"), checked


def test_what_depends_on_the_numbers_or_the_device_is_not_promised(record, tmp_path):
    _, rows = record(
        "x = torch.ones(5, requires_grad=True); torch._unique(x.detach())\n"
        "x.put(torch.tensor([1, 2]), torch.ones(2)); torch.nn.functional.logsigmoid(x).sum().backward()"
    )
    assert "gives" not in next(row for row in rows if "_unique(" in row)
    assert any("saved = log_sigmoid_forward(self); log_sigmoid_backward(" in row for row in rows)
    assert re.search(r"on=cpu\nfloat32: put\(", (tmp_path / "my.cases").read_text())


def test_a_mask_is_not_recorded_as_zeros_and_16_bit_attention_has_a_gradient_to_compare(record):
    _, rows = record(
        "x = torch.full((1, 2, 7, 8), 3.0, dtype=torch.bfloat16, requires_grad=True)\n"
        "torch.nn.functional.scaled_dot_product_attention(x, x, x, torch.ones(7, 7).tril().bool()).sum().backward()"
    )
    forward, backward = (row for row in rows if "attention" in row)
    assert "rand[7,7](-4,0)" in forward and "rand[7,7](-4,0)" in backward
    assert "query = small[1,2,7,8]; key = small[" in backward and "small" not in forward
