// Random operators, with a fixed seed.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kRandomAdded = add_table({.is_cpu_only = true, .rows = R"rows(
# Standardised by the mean m and the standard deviation s that they should have, the numbers have the moments 0
# and 1. For 4,095 numbers, an eighth is over five standard errors of either.
$moments = w = div(sub(to(v, float64), m), s); mean(w), std(w) == t[0]:float64, t[1]:float64 -- seeded off-by=1/8
F    v = @uniform_(empty([4095], dtype=T), 1, 3); m = t[2]:float64; s = t[0.57735]:float64; $moments
F    v = @normal_(X[4095], 2, 1.5); m = t[2]:float64; s = t[1.5]:float64; $moments strided
F    v = @normal_(empty([4080], dtype=T), 6, 3); m = t[6]:float64; s = t[3]:float64; $moments
# The last numbers are drawn by other code, and are too few to move a moment. They stay within ten deviations.
F    @normal_(empty([31], dtype=T), 64, 0.001) == full([31], 64, dtype=T) -- seeded off-by=1/100
F    v = @normal(full([4095], 2, dtype=T), full([4095], 1.5, dtype=T)); m = t[2]:float64; s = t[1.5]:float64; $moments
C    v = add(view_as_real(@randn([2047], dtype=T)), 1); m = t[1]:float64; s = t[0.70711]:float64; $moments
F    v = @log_normal_(empty([4095], dtype=T), 0.5, 0.25); m = t[1.70106]:float64; s = t[0.43199]:float64; $moments
F    v = @exponential_(empty([4095], dtype=T), 2); m = t[0.5]:float64; s = t[0.5]:float64; $moments
F    v = add(atan(div(sub(@cauchy_(empty([4095], dtype=T), 1, 2), 1), 2)), 2); m = t[2]:float64; s = t[0.9069]:float64; $moments
FI   v = @geometric_(empty([4095], dtype=T), 0.25); m = t[4]:float64; s = t[3.4641]:float64; $moments
FI   v = @random_(empty([4095], dtype=T), 2, 12); m = t[6.5]:float64; s = t[2.8723]:float64; $moments
FIB  v = @bernoulli_(empty([4095], dtype=T), 0.75); m = t[0.75]:float64; s = t[0.43301]:float64; $moments
F    v = @bernoulli(full([4095], 0.75, dtype=T)); m = t[0.75]:float64; s = t[0.43301]:float64; $moments
W    v = @poisson(full([4095], 4, dtype=T)); m = t[4]:float64; s = t[2]:float64; $moments
W    v = @poisson(full([4095], 25, dtype=T)); m = t[25]:float64; s = t[5]:float64; $moments
W    v = @binomial(full([4095], 100, dtype=T), full([4095], 0.25, dtype=T)); m = t[25]:float64; s = t[4.3301]:float64; $moments
W    v = @_standard_gamma(full([4095], 4, dtype=T)); m = t[4]:float64; s = t[2]:float64; $moments
W    v = @_sample_dirichlet(full([2047,2], 2, dtype=T)); m = t[0.5]:float64; s = t[0.22361]:float64; $moments
F    v = @multinomial(t[{1,2,1,4|2,4,2,8,0,0,0,0,0,0,0,0,0,0,0}]:T, 4095, True); m = t[2]:float64; s = t[1.118]:float64; $moments
F    v = eq(@multinomial(t[1,0,0,0,0,0,{3]:T, 4095, True), 6|0,0,0,0,0,0,0,0,3]:T, 4095, True), 14}); m = t[0.75]:float64; s = t[0.43301]:float64; $moments
W    v = @multinomial(repeat(t[1,2,1,4]:T, [2047,1]), 1); m = t[2]:float64; s = t[1.118]:float64; $moments
W    v = @dropout(ones([4095], dtype=T), 0.25, True); m = t[1]:float64; s = t[0.57735]:float64; $moments
W    v = add(@alpha_dropout(randn([4095], dtype=T), {0.25|0.625}, True), 1); m = t[1]:float64; s = t[1]:float64; $moments
W    v = add(@feature_alpha_dropout(randn([1,4095,1], dtype=T), {0.25|0.625}, True), 1); m = t[1]:float64; s = t[1]:float64; $moments
F    v = neg(@rrelu(full([4095], -1, dtype=T), 0.125, 0.375, True)); m = t[0.25]:float64; s = t[0.07217]:float64; $moments
L    sort(@randperm(127, dtype=T))[0] == arange(127, dtype=T) -- seeded

# These draw the same numbers in every dtype.
F    {dropout|feature_dropout|alpha_dropout|feature_alpha_dropout}(x[5,7,3], 0.25, True) -- seeded
F    native_dropout(x[127], 0.25, True) -- seeded
F    {log_normal_|cauchy_}(empty([127], dtype=T), 0.5, 0.25) -- seeded
b    random_(empty([127], dtype=T), 0, 1) -- seeded
W    _standard_gamma_grad(P[E], P[E]) -- cpu
)rows"});

}  // namespace vt::ops
