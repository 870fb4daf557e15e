// Random operators, with a fixed seed.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kRandomAdded = add_table({.is_cpu_only = true, .rows = R"rows(
# Mean and standard deviation. 16% is over five standard errors of either, for 4,095 numbers.
$moments = ; w = to(v, float64); mean(w), std(w) ==
$limit = -- seeded within=8
F    v = @uniform_(empty([4095], dtype=T), 1, 3) $moments t[2]:float64, t[0.57735]:float64 $limit
F    v = @normal_(X[4095], 2, 1.5) $moments t[2]:float64, t[1.5]:float64 $limit strided
F    v = @normal_(empty([4080], dtype=T), 6, 3) $moments t[6]:float64, t[3]:float64 $limit
# The last numbers are drawn by other code, and are too few to move a moment.
F    @normal_(empty([31], dtype=T), 64, 0.001) == full([31], 64, dtype=T) -- seeded within=1
F    v = @normal(full([4095], 2, dtype=T), full([4095], 1.5, dtype=T)) $moments t[2]:float64, t[1.5]:float64 $limit
C    v = add(view_as_real(@randn([2047], dtype=T)), 1) $moments t[1]:float64, t[0.70711]:float64 $limit
F    v = @log_normal_(empty([4095], dtype=T), 0.5, 0.25) $moments t[1.70106]:float64, t[0.43199]:float64 $limit
F    v = @exponential_(empty([4095], dtype=T), 2) $moments t[0.5]:float64, t[0.5]:float64 $limit
F    v = add(atan(div(sub(@cauchy_(empty([4095], dtype=T), 1, 2), 1), 2)), 2) $moments t[2]:float64, t[0.9069]:float64 $limit
FI   v = @geometric_(empty([4095], dtype=T), 0.25) $moments t[4]:float64, t[3.4641]:float64 $limit
FI   v = @random_(empty([4095], dtype=T), 2, 12) $moments t[6.5]:float64, t[2.8723]:float64 $limit
FIB  v = @bernoulli_(empty([4095], dtype=T), 0.75) $moments t[0.75]:float64, t[0.43301]:float64 $limit
F    v = @bernoulli(full([4095], 0.75, dtype=T)) $moments t[0.75]:float64, t[0.43301]:float64 $limit
W    v = @poisson(full([4095], 4, dtype=T)) $moments t[4]:float64, t[2]:float64 $limit
W    v = @poisson(full([4095], 25, dtype=T)) $moments t[25]:float64, t[5]:float64 $limit
W    v = @binomial(full([4095], 100, dtype=T), full([4095], 0.25, dtype=T)) $moments t[25]:float64, t[4.3301]:float64 $limit
W    v = @_standard_gamma(full([4095], 4, dtype=T)) $moments t[4]:float64, t[2]:float64 $limit
W    v = @_sample_dirichlet(full([2047,2], 2, dtype=T)) $moments t[0.5]:float64, t[0.22361]:float64 $limit
F    v = @multinomial(t[{1,2,1,4|2,4,2,8,0,0,0,0,0,0,0,0,0,0,0}]:T, 4095, True) $moments t[2]:float64, t[1.118]:float64 $limit
F    v = eq(@multinomial(t[1,0,0,0,0,0,{3]:T, 4095, True), 6|0,0,0,0,0,0,0,0,3]:T, 4095, True), 14}) $moments t[0.75]:float64, t[0.43301]:float64 $limit
W    v = @multinomial(repeat(t[1,2,1,4]:T, [2047,1]), 1) $moments t[2]:float64, t[1.118]:float64 $limit
W    v = @dropout(ones([4095], dtype=T), 0.25, True) $moments t[1]:float64, t[0.57735]:float64 $limit
W    v = add(@alpha_dropout(randn([4095], dtype=T), {0.25|0.625}, True), 1) $moments t[1]:float64, t[1]:float64 $limit
W    v = add(@feature_alpha_dropout(randn([1,4095,1], dtype=T), {0.25|0.625}, True), 1) $moments t[1]:float64, t[1]:float64 $limit
F    v = neg(@rrelu(full([4095], -1, dtype=T), 0.125, 0.375, True)) $moments t[0.25]:float64, t[0.07217]:float64 $limit
L    sort(@randperm(127, dtype=T))[0] == arange(127, dtype=T) -- seeded

# These draw the same numbers in every dtype.
F    {dropout|feature_dropout|alpha_dropout|feature_alpha_dropout}(x[5,7,3], 0.25, True) -- seeded
F    native_dropout(x[127], 0.25, True) -- seeded
F    {log_normal_|cauchy_}(empty([127], dtype=T), 0.5, 0.25) -- seeded
b    random_(empty([127], dtype=T), 0, 1) -- seeded
W    _standard_gamma_grad(P[E], P[E]) -- cpu
)rows"});

}  // namespace vt::ops
