#pragma once

// What loading and running libtorch has done to this process.

#include <string>
#include <vector>

namespace vt {

// Says how the floating-point state differs from IEEE's default ("" if it does not), and puts the
// default back, so that one such fault does not fail every later check.
std::string restore_float_state();

// False where long double's logarithm or arc tangent is too inexact to judge a double by, as under
// some emulators of the x87 unit.
bool references_are_exact();

// The loaded file whose definition of the symbol is in force, or "".
std::string library_defining(const char* symbol);
// Every loaded file that is an OpenMP runtime, whatever it is called.
std::vector<std::string> openmp_runtimes();
// "serial", "pthreads" or "openmp" for a loaded OpenBLAS, else "".
std::string openblas_threading();
// The BLAS's own name for the kernels that it chose on this CPU, or "".
std::string blas_kernels();
// LAPACK before 3.2.2 leaves iwork unset in a workspace query of dgelsd, and PyTorch trusts the answer.
bool dgelsd_hides_its_workspace();

}  // namespace vt
