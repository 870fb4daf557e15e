"""Debian's own libtorch, which any contributor can have: its real fault, and planted ones."""

import pytest
from faults.copies import compile_fault

from harness import DEBIAN, OLD_CONVOLUTIONS, published, verify, verify_with_both_bridges

pytestmark = pytest.mark.quick


def test_smoke_finds_the_real_fault_and_no_other(tmp_path):
    run = verify_with_both_bridges("--torch", published(DEBIAN), "--reproducer", tmp_path)
    assert run.code == 1 and run.failures_besides(OLD_CONVOLUTIONS) == [
        "blas/dot/complex64",
        "blas/dot/complex128",
    ], run
    assert len(run.ids("pass", "vec/default/*")) > 250 and len(run.ids("pass", "tensor/*")) > 30
    assert "got 0+0i" in run.check("blas/dot/complex64")["message"] and "CBLAS" in run.out
    assert "torch.ops.aten.dot.default(x0, x1)" in (tmp_path / "blas-dot-complex64.py").read_text()


def test_reference_blas_and_an_upstream_bug_are_warnings():
    run = verify("--torch", published(DEBIAN), "--filter", "build/blas", "--filter", "blas/dot/bfloat16")
    assert run.code == 0 and run.ids("warn") == ["build/blas", "blas/dot/bfloat16"], run
    assert "reference" in run.out and "pytorch/pytorch#" in run.out


@pytest.mark.parametrize(
    "body, words",
    [
        ("CALL_GEMM(dgemm_); EACH_OF_C c[i] = (float)c[i];", "ULP"),
        ("__builtin_trap();", "illegal instruction"),
        ("exit(0);", "exited with status 0"),
    ],
)
def test_a_planted_fault_is_caught_and_the_other_checks_run(tmp_path, body, words):
    compile_fault(f"GEMM(dgemm_, double) {{ {body} }}", tmp_path / "libfault.so")
    run = verify_with_both_bridges(
        "--torch", published(DEBIAN), "--filter", "blas/gemm", env={"LD_PRELOAD": tmp_path / "libfault.so"}
    )
    assert run.ids("fail") == ["blas/gemm/float64"] and words in run.check("blas/gemm/float64")["message"], (
        run
    )
    assert run.check("blas/gemm/complex128")["status"] == "pass"
