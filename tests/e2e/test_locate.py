"""--locate, on real miscompiles."""

import json
import os
import re
import shutil
import subprocess

import pytest

from harness import HAS_AVX2, verify

pytestmark = pytest.mark.skipif(not HAS_AVX2, reason="the faults are in AVX2 kernels")
# Of conda-forge's libtorch 2.13.0: an offset, and the byte that breaks it.
LAYER_NORM = (0x778FA0F, 0x4F)
ONEDNN_CONVOLUTION = (0xC4D287B, 0x29)


def miscompile(copy, offset, byte):
    if not list(copy.original.glob("conda-meta/libtorch-2.13.0-cpu_generic_hbc98363_5.json")):
        pytest.skip("the offsets are of another build of libtorch 2.13.0")
    library = copy.own("lib/libtorch_cpu.so")
    with open(library, "r+b") as file:
        os.pwrite(file.fileno(), bytes([byte]), offset)
    return library


def first_failure(path, pattern, *options):
    run = verify("--torch", path, "--filter", pattern, *options)
    assert run.code == 1, run
    return run.check(run.ids("fail")[0])


def test_a_kernels_source_file_is_named_with_its_level(copy):
    miscompile(copy, *LAYER_NORM)
    plain = first_failure(copy.path, "ops/*/*layer_norm*")
    assert "--locate" in plain["fix"] and plain["sources"] == []
    located = first_failure(copy.path, "ops/*/*layer_norm*", "--locate")
    assert located["sources"][0] == "layer_norm_kernel.cpp" and len(located["sources"]) <= 3
    assert "likeliest at fault: layer_norm_kernel.cpp (AVX2)" in located["message"]


def test_a_fault_in_onednn_is_put_on_it(copy):
    miscompile(copy, *ONEDNN_CONVOLUTION)
    located = first_failure(copy.path, "ops/avx2/conv*", "--locate")
    assert located["sources"][0] == "oneDNN" and "passes with oneDNN turned off" in located["message"]


@pytest.mark.parametrize("pattern", ["blas/gemm/float32", "ops/avx2/mm"])
def test_a_fault_in_another_library_is_put_on_it(copy, pattern):
    copy.inject("""GEMM(sgemm_, float) {
      CALL_GEMM(sgemm_);
      EACH_OF_C for (int again = 0; again < 50; ++again) c[i] *= 1.01f; }""")
    assert "libfault.so" in first_failure(copy.path, pattern, "--locate")["sources"]


def test_a_miscompiled_openblas_is_named(copy):
    library = copy.own("lib/" + next(copy.lib.glob("libopenblasp-*.so")).name)
    symbols = subprocess.check_output(["nm", "-DS", library], text=True)
    original = library.read_bytes()
    code = bytearray(original)
    # In the kernel for every CPU, vfmadd231ps becomes vfmsub231ps.
    multiply_add = re.compile(rb"(\xc4[\x42\x62\xc2\xe2].|\x62[\x02-\xf2].[\x40-\x5f])\xb8", re.DOTALL)
    for start, size in re.findall(r"(\w+) (\w+) T sgemm_(?:small_)?kernel_\w+", symbols):
        for found in multiply_add.finditer(original, int(start, 16), int(start, 16) + int(size, 16)):
            code[found.end() - 1] = 0xBA
    library.write_bytes(code)
    for pattern in ("blas/gemm/float32", "ops/avx2/mm"):
        assert first_failure(copy.path, pattern, "--locate")["sources"][0] == library.name
    # There only the other side of the case's == calls it.
    filters = (f"--filter=ops/avx2/{name}" for name in ("_weight_int8pack_mm", "mm", "bmm", "addmm"))
    run = verify("--torch", copy.path, "--locate", *filters)
    assert library.name in run.check("ops/avx2/_weight_int8pack_mm")["sources"], run


def test_without_symbols_it_names_the_library_until_there_is_a_debug_file(copy):
    library = miscompile(copy, *LAYER_NORM)
    subprocess.run(["objcopy", "--only-keep-debug", library, copy.path / "cpu.debug"], check=True)
    subprocess.run(
        ["objcopy", "--strip-all", f"--add-gnu-debuglink={copy.path}/cpu.debug", library], check=True
    )
    located = first_failure(copy.path, "ops/avx2/*layer_norm*", "--locate")
    assert located["sources"][0] == "libtorch_cpu.so" and "needs the symbol table" in located["message"]
    shutil.move(copy.path / "cpu.debug", copy.lib)
    assert (
        first_failure(copy.path, "ops/avx2/*layer_norm*", "--locate")["sources"][0] == "layer_norm_kernel.cpp"
    )


def test_in_a_checkout_it_gives_the_object_file_and_its_command(copy, tmp_path):
    miscompile(copy, *LAYER_NORM)
    checkout = tmp_path / "py torch"
    for folder in ("aten/src/ATen", "build"):
        (checkout / folder).mkdir(parents=True)
    copy.path.rename(checkout / "torch")
    entries = []
    for level in ("DEFAULT", "AVX2"):
        source = f"aten/src/ATen/native/cpu/layer_norm_kernel.cpp.{level}.cpp"
        command = f"c++ -DCPU_CAPABILITY={level} -o caffe2/CMakeFiles/torch_cpu.dir/__/{source}.o -c {source}"
        entries.append({"directory": str(checkout / "build"), "command": command, "file": source})
    (checkout / "build/compile_commands.json").write_text(json.dumps(entries))
    located = first_failure(checkout, "ops/avx2/*layer_norm*", "--locate")
    assert located["compile_command"] == f"cd '{checkout}/build' && {entries[1]['command']}"
    assert "layer_norm_kernel.cpp.AVX2.cpp.o" in located["message"]


def test_a_reproducer_is_short_and_comes_with_a_bug_report(copy, tmp_path):
    miscompile(copy, *LAYER_NORM)
    failure = first_failure(copy.path, "ops/avx2/*layer_norm*", "--locate", "--reproducer", tmp_path)
    with open(failure["reproducers"][0]) as script, open(failure["bug_report"]) as report:
        code, text = script.read(), report.read()
    assert len(code.splitlines()) < 80 and code.strip() in text
    for fact in (
        "version: 2.13.0",
        "compiler: GCC",
        "flags: ",
        "CPU and system: ",
        "BLAS: OpenBLAS",
        "layer_norm_kernel.cpp",
    ):
        assert fact in text.split("### To reproduce")[0]
