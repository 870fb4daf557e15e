"""What macOS does differently, imitated on Linux or read from real Mach-O files."""

import pytest
from faults.copies import compile_fault

from harness import QUICK, verify


@pytest.mark.parametrize("instruction, name", [("ud2", "SIGILL"), ("int3", "SIGTRAP")])
def test_a_kernel_that_does_not_reset_the_handler(copy, tmp_path, instruction, name):
    compile_fault(
        """EXPORT int sigaction(int number, const struct sigaction* action, struct sigaction* old) noexcept {
             if (!action || (number != SIGILL && number != SIGTRAP)) return REAL(sigaction)(number, action, old);
             struct sigaction lasting = *action;
             lasting.sa_flags &= ~SA_RESETHAND;
             return REAL(sigaction)(number, &lasting, old); }""",
        tmp_path / "xnu.so",
    )
    copy.inject(f'EXPORT void cblas_sdot() {{ asm("{instruction}"); }}')
    run = verify(
        "--torch", copy.path, *QUICK, "--launcher", f"env LD_PRELOAD={tmp_path}/xnu.so", "--timeout", "20"
    )
    assert name in run.check(QUICK[1])["message"], run
