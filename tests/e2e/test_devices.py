"""What verify-torch makes of a device, on a stand-in that keeps its tensors in host memory. No GPU runs here."""

import shutil

import pytest
from faults.copies import Copy, compiled_against

from harness import verify, verify_with_both_bridges

CORE_CHECKS = 16


@pytest.fixture(scope="module")
def build(healthy, tmp_path_factory):
    copy = Copy(healthy, tmp_path_factory.mktemp("device") / "copy")
    shutil.copy(compiled_against(healthy, "stand_in_device"), copy.lib / "libstand-in.so")
    copy.load_first("libstand-in.so")
    return copy.path


def fault(operators, how, text="", **more):
    return {"STAND_IN_OPERATORS": operators, "STAND_IN_FAULT": how, "STAND_IN_TEXT": text, **more}


def on_cuda(build, env, *filters, options=()):
    return verify("--torch", build, *(f"--filter={each}" for each in filters or ["cuda"]), *options, env=env)


@pytest.mark.parametrize("device, in_smoke", [("cuda", CORE_CHECKS + 11), ("mps", CORE_CHECKS)])
def test_a_healthy_device_passes_and_runs_every_operator_only_when_named(build, device, in_smoke):
    env = {"STAND_IN": device}
    smoke = verify_with_both_bridges("--torch", build, "--filter", device, env=env)
    assert (
        smoke.code == 0 and len(smoke.ids("pass", f"{device}/*")) == len(smoke.report["checks"]) == in_smoke
    ), smoke
    assert f"most operators on the GPU (see --suite {device})" in smoke.out
    named = verify("--torch", build, "--suite", device, env=env)
    assert named.code == 0 and len(named.ids("pass", f"{device}/ops/*")) > 350 and not named.ids("warn"), (
        named
    )
    assert "GPU" not in named.out.splitlines()[-1]


def test_every_check_fails_if_the_device_does(build):
    run = on_cuda(
        build, fault("!(aten::empty*|aten::as_strided)", "scaled", "1.5"), options=("--suite", "cuda")
    )
    sound = {name.removeprefix("cuda/") for name in run.ids("pass") if "/ops/" not in name}
    assert sound == {"empty", "compare", "cudnn-version"}  # their results hold no number that can be scaled
    assert len(run.ids("fail") + run.ids("blocked")) > 400 and run.code == 1
    assert on_cuda(build, fault("aten::neg", "throws", "lost"), "cuda/empty").code == 1
    assert on_cuda(build, fault("aten::gt", "throws", "lost"), "cuda/compare").code == 1


@pytest.mark.parametrize(
    "operator, check, dtype, factor, status",
    [
        ("aten::exp", "exp", "Double", "1.00002", "fail"),
        ("aten::mm", "mm", "Float", "1.01", "fail"),
        ("aten::convolution", "conv2d", "Float", "1.002", "pass"),  # as TF32 may
        ("aten::convolution", "conv2d", "Float", "1.2", "fail"),
        ("aten::convolution", "conv2d", "Double", "1.002", "fail"),
        ("aten::hardswish", "hardswish", "Double", "1.00000003", "pass"),  # as a constant of float32 does
        ("aten::hardswish", "hardswish", "Double", "1.01", "fail"),
        ("aten::tanh_", "tanh", "Half", "1.5", "fail"),
    ],
)
def test_each_dtype_keeps_its_limits(build, operator, check, dtype, factor, status):
    run = on_cuda(build, fault(operator, "scaled", factor, STAND_IN_DTYPE=dtype), f"cuda/ops/{check}")
    assert run.check(f"cuda/ops/{check}")["status"] == status, run
    assert ("differs from the CPU's float64" in run.out) == (status == "fail") and "probably" not in run.out


@pytest.mark.parametrize(
    "text, status",
    [
        ("\"exp_cuda\" not implemented for 'Half'", "skip"),
        ("MPS device does not support exp for non-float inputs", "skip"),
        ("Calling torch.exp on a CUDA tensor requires compiling PyTorch with MAGMA.", "skip"),
        ("CUDA error: no kernel image is available for execution on the device", "fail"),
        ("Could not run 'aten::_part_of_exp' with arguments from the 'CUDA' backend.", "skip"),
        ("Could not run 'aten::exp.out' with arguments from the 'CUDA' backend.", "fail"),
        ("CUDA error: operation not supported", "fail"),
        ("CUDA driver error: invalid argument", "fail"),
        ("CUDA NVRTC error: NVRTC_ERROR_BUILTIN_OPERATION_FAILURE", "fail"),
        ("cuDNN error: CUDNN_STATUS_NOT_SUPPORTED. This error may appear if you passed in", "fail"),
        ("cuDNN Frontend error: No execution plans support the graph.", "fail"),
        ("cuFFT error: CUFFT_INTERNAL_ERROR", "fail"),
        ("cusolver error: CUSOLVER_STATUS_NOT_SUPPORTED, when calling", "fail"),
        ("Error in dlopen: libcusolver.so.12: ELF file ABI version not supported", "fail"),
        ("HIP error: invalid device function", "fail"),
        ("false INTERNAL ASSERT FAILED at Loops.cuh, unsupported", "fail"),
        ("Failed to created pipeline state object, error: not supported", "fail"),
        (
            "CUDA out of memory. Tried to allocate 131072.00 GiB",
            "fail",
        ),  # since there is room for any sane size
    ],
)
def test_an_error_fails_unless_it_means_not_offered(build, text, status):
    run = on_cuda(build, fault("aten::exp?(_)", "throws", text), "cuda/ops/exp", "cuda/sum")
    assert run.check("cuda/ops/exp")["status"] == status and text in run.check("cuda/ops/exp")["message"], run
    assert run.check("cuda/sum")["status"] == "pass"


def test_what_pytorch_does_not_promise_is_not_called_absent(build):
    run = on_cuda(build, {}, "cuda/ops/rrelu", "cuda/sum")
    assert "PyTorch's own tests do not compare it" in run.check("cuda/ops/rrelu")["message"], run


def test_no_device_may_lack_a_core_operator(build):
    run = on_cuda(build, fault("aten::_softmax", "throws", "\"softmax\" not implemented for 'Float'"))
    assert "cuda/softmax" in run.ids("fail") and run.code == 1, run


@pytest.mark.parametrize(
    "operators, text, check, words",
    [
        ("aten::addmv*", "CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling", "cublas", "needs cuBLAS"),
        (
            "aten::convolution_backward",
            "cuDNN error: CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED",
            "cudnn",
            "needs cuDNN",
        ),
        ("aten::_fft_*", "cuFFT error: CUFFT_INTERNAL_ERROR", "cufft", "needs cuFFT"),
        (
            "aten::*linalg*",
            "Error in dlopen: libtorch_cuda_linalg.so: cannot open",
            "cusolver",
            "needs cuSOLVER",
        ),
        (
            "aten::*sparse*",
            "CUDA error: initialization error when calling cusparseCreate",
            "cusparse",
            "needs cuSPARSE",
        ),
        (
            "aten::i0",
            "\n" + "__global__ source\n" * 300 + "nvrtc: error: failed to open builtins",
            "nvrtc",
            "to open builtins",
        ),
        ("attention/flash", "CUDA error: no kernel image is available", "attention/flash", "no kernel image"),
        (
            "attention/efficient",
            "cutlassF: no kernel found to launch!",
            "attention/efficient",
            "no kernel found",
        ),
        (
            "attention/cudnn",
            "cuDNN Frontend error: No valid engine configs",
            "attention/cudnn",
            "No valid engine",
        ),
        ("nccl", "1", "nccl", "unhandled cuda error"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_each_late_library_has_a_check_that_names_it(build, operators, text, check, words):
    run = on_cuda(build, fault(operators, "throws", text))
    assert run.ids("fail") == [f"cuda/{check}"] and words in run.out and not run.ids("blocked"), run


def test_a_backend_of_attention_that_libtorch_declines_is_a_skip(build):
    run = on_cuda(build, fault("attention/flash", "throws", "No available kernel. Aborting execution."))
    assert run.code == 0 and run.ids("skip") == ["cuda/attention/flash"], run
    assert "some of the GPU's attention backends" in run.out


def test_nccl_with_a_wrong_result_or_no_network(build):
    assert on_cuda(build, fault("nccl", "scaled"), "cuda/nccl").code == 1
    run = on_cuda(build, fault("nccl", "throws", "2"), "cuda/nccl")
    assert run.code == 2 and "network interface" in run.text, run


@pytest.mark.parametrize(
    "loaded, code", [("90800", 1), ("8907", 1), ("100100", 1), ("91000", 0), ("91301", 0)]
)
def test_cudnn_must_be_of_the_same_major_version_and_no_older(build, loaded, code):
    run = on_cuda(build, {"STAND_IN_CUDNN": loaded}, "cuda/cudnn-version")
    assert run.code == code and "compiled for cuDNN 9.10" in run.check("cuda/cudnn-version")["message"], run


@pytest.mark.parametrize("how", ["sticky", "abort"])
def test_after_a_spoilt_context_or_a_crash_a_new_worker_runs_the_rest(build, how):
    run = on_cuda(build, fault("aten::sort", how, "CUDA error: an illegal memory access was encountered"))
    assert run.ids("fail") == ["cuda/sort"] and len(run.ids("pass")) == CORE_CHECKS + 10, run


def test_a_device_that_cannot_even_copy_is_tried_once(build):
    run = on_cuda(build, fault("aten::copy_", "sticky", "CUDA error: unspecified launch failure"))
    assert run.ids("fail") == ["cuda/copy"] and len(run.ids("blocked")) > CORE_CHECKS, run
    assert "left the device unusable" in run.check("cuda/cufft")["message"]


@pytest.mark.parametrize(
    "text",
    [
        "CUDA out of memory. Tried to allocate 2.00 MiB",
        "HIP out of memory. Tried to allocate 2.00 MiB",
        "CUDA error: CUDA-capable device(s) is/are busy or unavailable",
        "CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`",
    ],
)
def test_a_full_or_busy_gpu_is_the_machines_fault(build, text):
    run = on_cuda(build, fault("aten::mm", "full", text))
    assert run.code == 2 and "cuda/matmul" in run.ids("blocked") and "the GPU is busy" in run.out, run


def test_an_mps_device_with_no_memory_at_all_is_absent(build):
    env = fault("aten::empty*", "full", "MPS backend out of memory (MPS allocated: 0 bytes)", STAND_IN="mps")
    run = verify("--torch", build, env=env)
    assert run.code == 0 and len(run.ids("skip", "mps/*")) == CORE_CHECKS and "GPU code" in run.out, run
    assert verify("--torch", build, "--filter", "mps", "--require", "mps", env=env).code == 1


@pytest.mark.thorough
def test_a_slow_first_call_is_no_hang(build):
    assert on_cuda(build, fault("aten::sort", "slow", "25"), "cuda/sort").code == 0


def test_a_hang_on_the_device(build):
    run = on_cuda(
        build, fault("aten::sort", "slow", "600"), "cuda/sort", "cuda/cufft", options=("--timeout", 8)
    )
    assert run.ids("fail") == ["cuda/sort"] and run.ids("pass") == ["cuda/cufft"], run


def test_a_reproducer_uses_the_device(build, tmp_path):
    run = on_cuda(
        build, fault("aten::exp", "scaled", "1.5"), "cuda/maths", options=("--reproducer", tmp_path)
    )
    files = list(tmp_path.glob("*.py")) + list(tmp_path.glob("*.cpp"))
    assert len(files) == 2 and all("cuda" in file.read_text().split("exp")[0].lower() for file in files), run


@pytest.fixture
def own_cases(build, tmp_path):
    def check(text, env=None):
        (tmp_path / "my.cases").write_text("format 1\n" + text)
        return verify("--torch", build, "--cases", tmp_path / "my.cases", "--filter", "custom/cuda", env=env)

    return check


def test_a_users_cases_run_on_the_device(own_cases):
    cases = "float32: exp(rand[9])\nfloat32: mm(rand[4,9], rand[9,3]) -- recorded=2.13 recorded-on=cuda"
    run = own_cases(cases)
    assert run.code == 0 and run.ids("pass") == ["custom/cuda/exp", "custom/cuda/mm"], run
    assert "custom cuda  2 passed" in run.out and "GPU code besides your own checks" in run.out
    run = own_cases(cases, fault("aten::mm", "scaled", "1.1"))
    assert run.ids("fail") == ["custom/cuda/mm"] and "my.cases:3" in run.out, run


@pytest.mark.parametrize(
    "recorded_on, text, status",
    [
        ("cpu", "Could not run 'aten::exp' with arguments from the 'CUDA' backend.", "skip"),
        ("cpu", "expected scalar type BFloat16 but found Float", "skip"),
        ("cpu", "Expected X.is_contiguous(memory_format) to be true, but got false.", "skip"),
        ("cpu", "CUDA error: an illegal memory access was encountered, as expected of it", "fail"),
        ("cpu", "something else", "fail"),
        ("cuda", "Could not run 'aten::exp' with arguments from the 'CUDA' backend.", "fail"),
        ("cuda", "expected scalar type BFloat16 but found Float", "fail"),
    ],
)
def test_a_device_may_refuse_only_what_was_recorded_on_another(own_cases, recorded_on, text, status):
    options = f"-- recorded=2.13 recorded-on={recorded_on}\n"
    run = own_cases(
        f"float32: exp(rand[9]) {options}float32: sin(rand[9])", fault("aten::exp", "throws", text)
    )
    assert run.check("custom/cuda/exp")["status"] == status, run
    assert ("some of your calls on the GPU" in run.out) == (status == "skip")


def test_a_result_that_only_one_side_keeps_for_its_backward_pass_is_not_compared(own_cases):
    case = "float32: log_sigmoid_forward(rand[9]) -- no-grad"
    assert own_cases(case, fault("aten::log_sigmoid_forward", "emptied", "1")).code == 0
    assert own_cases(case, fault("aten::log_sigmoid_forward", "emptied", "0")).code == 1


def test_tf32_is_allowed_for_a_convolution_anywhere_in_a_case(own_cases):
    case = "float32: y = conv2d(rand[1,3,8,8], rand[4,3,3,3]); neg(y)"
    assert own_cases(case, fault("aten::convolution", "scaled", "1.01")).code == 0
    assert own_cases(case, fault("aten::convolution", "scaled", "1.2")).code == 1


def test_tf32_is_not_allowed_for_a_convolution_that_cudnn_never_gets(own_cases):
    case = "float32: thnn_conv2d(rand[1,3,8,8], rand[4,3,3,3], [3,3]) -- no-grad"
    assert own_cases(case).code == 0
    assert own_cases(case, fault("aten::_slow_conv2d_forward", "scaled", "1.01")).code == 1
