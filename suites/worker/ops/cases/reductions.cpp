// Reductions, scans, sorting and searching. Inner, outer and whole reductions have loops of their own.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kReductionsAdded = add_table({.rows = R"rows(
$ways = {x[3,127], [1]|x[19,127], [0]|x[5,3,7], [0,2]}
FCIB sum($ways) -- strided
FCIB {sum|prod|all|any|count_nonzero}(n[255](1,1))
FC   {sum|mean|var|std}(x[{1023|7}]) -- strided
F    nansum({x[1023]|x[3,127], [1]|x[19,127], [0]}) -- strided
FC   sum(X[{300,5|70,70}], [0])
W    sum(X[260,33], [0])
W    sum(X[40000](0,1)) -- threads
W    {max|std}(X[40000]) -- threads
FC   mean($ways)
FC   logsumexp(x[3,37], [1])
F    nanmean(div(N[5,127](0,1), N[127](1,1)), [1])
FC   var_mean(x[{3,37], [1|37,5], [0}], correction=2)
FC   std_mean(x[3,37], [1], correction=0)
FC   prod(x[{3,63|63,3|5,63}](0.8,1.2), {0|1}) -- strided
I    prod(x[{5,127|127,5}](-1,1), {0|1})
I    prod(x[3,127](1,3), 0)
FIB  {amax|amin}($ways)
FIB  {aminmax|max|min}(X[255]) -- strided
F    {aminmax|max|min}(D[{3|7|15|47}])
# The extreme passes through each accumulator and tail in turn.
F    {aminmax|max|min}(roll(cat([t[9,-9]:T, S[125]]), [{0|9|21|45|100|116|125}]))
W    {aminmax|max|min}(roll(cat([t[9,-9]:T, S[5]]), [{0|1|2|3|4|5}]))
FI   {max|min|argmax|argmin|median|nanmedian}(d[7,17], {0|1})
b    {max|min}(X[7,17], 1)[0]
FI   {argmax|argmin|median|nanmedian}(D[127])
F    {median|nanmedian}(D[{2|3|6|9|20|37}])
h    median(N[{5|37}](-2,2))
FIB  aminmax(X[7,37], dim={0|1})
FIB  {all|any}(n[{127,3|3,127}](0,{1|9}), {0|1})
# Earlier versions take a complex number for false if its real part is 0.
C    {all|any}(n[{127,3|3,127}](0,{1|9}), {0|1}) -- changed=2.4
FCIB count_nonzero(n[3,127](0,1), [1])
FC   linalg_vector_norm(x[{3,127|19,5}], {0|1|2|3|inf|-inf|-1.5}, [{1|0}])
FC   linalg_vector_norm(x[{127|5}], 2) -- strided
K    linalg_vector_norm(X[3,5], {0|1|2|3}, [1])
W    norm(x[5,37], {1|2|2.5}, [1])
W    dist(x[E], x[E], {1|2|3})
FC   renorm(x[7,19], {1|2}, 0, {19|5})
FIB  to(@hash_tensor(N[3,37](0,0), [1]), float64) -- cpu
FCI  trace(x[7,7])
FCI  cumsum(x[5,19], {0|1})
FCI  cumprod(x[7,7](-1.5,1.5), {0|1})
FC   {cumsum|cumprod|logcumsumexp}(S[2,5,3], 1)
FC   prod(X[{2,3|3,2,5}](0.5,1.5), 1) -- strided
# Without a dtype, integers are widened first.
I    {cumsum|cumprod}(x[5,19](-1,2), 1, dtype=T)
IB   {sum|prod}(x[{3,127|127,3}](1,1), dtype=T)
I    sum(x[{3,255], [1|19,255], [0}], dtype=T)
W    cumprod(mul(x[7,7], N[7,7](0,3)), 1)
FC   logcumsumexp(s[5,19], {0|1})
FC   prod(x[{5|37}](0.8,1.2))
FIB  {cummax|cummin}(x[5,19], 1)
h    {cummax|cummin}(N[9,5](-1,2), {0|1})[0]
FCI  diff(x[5,19], 2)
WC   {trapezoid|cumulative_trapezoid}(x[3,19], {dx=0.5|x[3,19]})
W    v = x[19]; select(@cumulative_trapezoid(v, dx=0.75), 0, 17) == trapezoid(v, mul(arange(19, dtype=T), 0.75))
W    v = x[19]; @trapezoid(v, dx=0.75) == trapezoid(v, mul(arange(19, dtype=T), 0.75))
WC   gradient(x[5,7], spacing=0.5, dim=1, edge_order={1|2})
WC   {cov|corrcoef}(x[4,19])
W    cov(x[4,19], correction=2, fweights=i[19](1,3), aweights=P[19])

FIB  sort(x[{3,37|37,3}], stable=True, dim={0|1}, descending={False|True})
FIB  sort(X[300], 0, {False|True})[0]
FI   topk(d[3,37], {2|19}, 1, {True|False})
FI   topk(X[300], 2, 0, {True|False})[0]
FI   sort(@topk(X[3,37], 9, 1, {True|False}, False)[0])[0]
FI   kthvalue(d[3,37], 9)
FIB  mode(n[5,37](0,3))[0]
W    {quantile|nanquantile}(d[3,37], {0.3|U[4]}, 1, interpolation={'linear'|'midpoint'|'nearest'})
W    v = D[101]; @quantile(v, 0.255) == mean(narrow(sort(v)[0], 0, 25, 2))
FIB  _unique2(n[127](0,9), True, True, True)
FIB  _unique(n[37](0,9), True, True)
FIB  unique_dim(n[37,2](0,2), 0, True, True, True)
FIB  unique_consecutive(n[37,2](0,1), True, True{|, 0})
F    unique_consecutive(n[37](0,1){|, True|, False, True})
F    unique_dim(n[{2,19](0,2), 1|19](0,3), 0|3,2](0,2), 0}, True)
h    unique_dim(N[{5|70},3](0,1), 0, True)
FI   isin(n[37](0,20), n[{3|60}](0,20), invert={False|True})
FI   isin(D[37], D[60], assume_unique=True)
FI   bucketize(X[37], sort(X[9])[0], out_int32={False|True}, right={False|True})
FI   searchsorted(sort(X[3,19])[0], X[3,9], out_int32={False|True}, right={False|True})
F    v = D[19]; @searchsorted(v, X[9], out_int32={False|True}, right={False|True}, sorter=argsort(v))
F    histc(N[127](0,15), 8, {0, 16|0, 0})
# Equal bounds are moved apart.
F    histc(N[9](2,2), 5)
W    @histogram(N[9](2,2), 4)[1] == linspace(1.5, 2.5, 5, dtype=T)
W    histogram(X[127], {8, range=[-2.0,2.0]|7}, weight={None|P[127]}, density={False|True})
W    histogram(X[127], t[-2,-1.3,0.3,0.7,2]:T, weight=P[127], density={False|True})
W    histogramdd(X[63,2], [4,2], [-2.0,2.0,-2.0,2.0], P[63], True)
W    v = X[127]; @histogram(v, 4, range=[-2.0,2.0], density=True)[0] == div(histc(v, 4, -2, 2), 127)
I    bincount(x[127](0,9){|, P[127]:float32|, P[127]:float64})
F    segment_reduce(x[12,5], {'sum'|'mean'|'max'|'min'|'prod'}, {lengths=t[3,4,5]|offsets=t[0,3,7,12]})
)rows"});

}  // namespace vt::ops
