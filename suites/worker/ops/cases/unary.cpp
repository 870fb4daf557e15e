// Element-wise functions of one tensor, and casts.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kUnaryAdded = add_table({.rows = R"rows(
FC   {sin|cos|sinh|cosh|tanh|exp|exp2|expm1|sigmoid|atan|asinh|square|neg|sgn|abs|angle}(x[E])
# Its gradient cancels near 0.
FC   sinc({X[E]|x[E](0.5,3)})
FC   {tan|asin|acos|atanh}(s[E])
FC   {log|log2|log10|log1p|sqrt|rsqrt|reciprocal}(p[E])
FC   acosh(x[E](1.25,4))
C    {log|log1p|sqrt|acos|asin|acosh}(x[E])
C    log1p(X[{E|3}](-0.3,0.3))
F    {erf|erfc|deg2rad|rad2deg|sign}(x[E])
F    erfinv(s[E])
F    erfinv(x[E](0.7,0.99))
F    {floor|ceil|round|trunc|frac}(X[E](-9,9))
F    round(X[E](-9,9), decimals={0|1})
F    round(X[E](-90,90), decimals=-1)
F    frexp(X[E])
F    logit(u[E]{|, 0.2})
F    {signbit|isnan|isinf|isfinite|isposinf|isneginf}(div(X[E], N[E](0,1)))
F    nan_to_num(div(N[E](-1,1), N[E](0,1)), 1.5, 2.5, -3.5)
C    {isreal|conj_physical|real|imag|view_as_real}(x[E])
C    nan_to_num(X[E])
W    {complex|polar}(p[E], x[E])
W    polar({P[3], X[3]|P[], X[E]|P[E], X[]})
W    polar(P[3,1], X[5])
f    to(@complex(to(X[E], float16), to(X[E], float16)), complex64)
I    {abs|sign|neg|square|bitwise_not|signbit|isposinf|isneginf}(x[E])
b    {bitwise_not|sign}(x[E])
FCIB logical_not(n[E](0,1))
L    {sin|sqrt|sigmoid}(p[E])

# Every pair of dtypes has a loop of its own.
$narrow = uint8|int8|int16|int32|int64|float16|bfloat16|float32|float64|complex64|complex128
FCI  to(X[E](0,100), {$narrow})
FIB  to(N[E](0,1), bool)
# Earlier versions take a complex number for false if its real part is 0.
C    to(N[E](0,1), bool) -- changed=2.4
b    to(X[E], {$narrow})
FCIB to(to(N[E](0,1), complex32), T)
FCIB to(to(N[E](0,1), {uint16|uint32|uint64}), T) -- since=2.3 cpu
WC   to(to(N[9](-8,-1):int64, uint64), T) -- since=2.3 cpu
F    to(to(N[E](-8,8), {float8_e5m2|float8_e4m3fn}), T) -- since=2.1 cpu
W    to(@eye(3, dtype={float8_e5m2|float8_e4m3fn}), T) == eye(3, dtype=T) -- since=2.13 cpu
C    {resolve_conj|clone}(conj(x[E]))
FC   clone(_neg_view(x[E]))
)rows"});

}  // namespace vt::ops
