"""The build refuses an include that points the wrong way."""

import subprocess

import pytest

from harness import ROOT

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "file, header, allowed",
    [
        ("probes/binary/a.cpp", '"harness/os/files.h"', True),
        ("probes/binary/a.cpp", '"suites/audit/audit.h"', False),
        ("probes/binary/a.cpp", "<unistd.h>", False),
        ("harness/os/posix/a.cpp", "<unistd.h>", True),
        ("harness/model/a.h", '"../os/files.h"', False),
        ("suites/worker/vec/a.cpp", "<harness/model/plan.h>", False),
        ("suites/worker/vec/a.cpp", "<ATen/ATen.h>", False),
    ],
)
def test_an_include(tmp_path, file, header, allowed):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {header}\n")
    command = ["cmake", f"-DROOT={tmp_path}", "-P", ROOT / "cmake/CheckIncludes.cmake"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode == 0, file in done.stderr) == (allowed, not allowed), done.stderr
