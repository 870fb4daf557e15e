// torch.special. Each range of arguments takes another series.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kSpecialAdded = add_table({.rows = R"rows(
F    {lgamma|digamma}(x[E]({0.25,3|3,20}))
F    digamma(N[E](1,12))
F    {lgamma|digamma}(x[E]({-0.75,-0.25|-4.75,-4.25}))
F    polygamma({1|2|3}, x[E]({1,2|4,12}))
W    polygamma(1, add(N[E](-7,-1), x[E](0.375,0.625)))
W    polygamma(1, x[E](0.25,0.5))
F    mvlgamma(x[E](2,9), 3)
W    v = x[E](2,9); @mvlgamma(v, 3) == add(add(lgamma(v), lgamma(sub(v, 0.5))), add(lgamma(sub(v, 1)), 1.7170948288))
F    i0(x[E]({-3,3|6,10}))
F    special_i0e(x[E]({-14,14|-7,7|9,14}))
W    special_i1(x[E]({-3,3|6,10}))
W    special_i1e(x[E]({-14,14|-7,7}))
H    special_i1(X[E]({-3,3|6,10}))
H    special_i1e(X[E](-14,14))
F    {igamma|igammac}(X[E]({0.1,1.5|1,9}), X[E]({0.1,1.5|1,9}))
W    {igamma|igammac}(X[E]({22,30|210,230}), X[E]({22,30|210,230}))
F    {special_entr|special_ndtr|special_expit}(p[E])
W    special_ndtri(x[E]({0.04,0.96|0.85,0.995}))
W    special_ndtri(mul(U[E], {0.001|0.000000000000001}))
W    special_log_ndtr(x[E]({-2,3|-9,-1}))
W    special_erfcx(x[E]({-1,1|0,9|-4,-3|-7,-6.5|40,90}))
W    special_zeta(X[E]({1.5,3|3,9}), {P[E]|X[E](1,1.5)})
W    special_zeta({X[5](1.5,3), P[5]|X[3,1](1.5,3), P[5]|X[](1.5,3), P[E]|X[E](1.5,3), P[]|N[E](2,4), X[E](-2.75,-2.25)})
W    {special_bessel_j0|special_bessel_j1|special_spherical_bessel_j0}(X[E]({-9,9|-1,1}))
W    {special_bessel_y0|special_bessel_y1}(X[E](0.5,10))
W    {special_modified_bessel_i0|special_modified_bessel_i1}(X[E]({-3,3|7,9}))
W    {special_modified_bessel_k0|special_modified_bessel_k1}(X[E]({0.25,3|3,6}))
W    {special_scaled_modified_bessel_k0|special_scaled_modified_bessel_k1}(X[E](0.25,5))
W    special_airy_ai(X[E]({-9,2|2,3.5|8,9}))
W    special_chebyshev_polynomial_{t|u|v|w}(S[E], N[E](0,12))
W    special_shifted_chebyshev_polynomial_{t|u|v|w}(U[E], N[E](0,12))
W    special_{|shifted_}chebyshev_polynomial_{t|u|v|w}(X[E](1,1.25), N[E](0,4))
W    special_{legendre_polynomial_p|laguerre_polynomial_l}(S[E], N[E](0,9))
W    special_hermite_polynomial_{h|he}(S[E], N[E](0,4))
)rows"});

}  // namespace vt::ops
