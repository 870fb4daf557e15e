// Activations, softmax and losses.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kActivationsAdded = add_table({.rows = R"rows(
F    {gelu|silu|mish|hardswish|hardsigmoid|selu|relu6|log_sigmoid|hardtanh|relu}(x[E](-4,7))
F    gelu(x[E](-4,4), approximate='tanh')
F    gelu(x[1]{|, approximate='tanh'})
C    silu(X[E])
F    {elu|celu|leaky_relu|hardshrink|softshrink}(x[E], 0.75)
F    elu(x[E], 0.75, 1.5, 1.25)
F    elu_(clone(x[E]), 0.75, 1.5, 1.25)
F    softplus(x[E]{|, 2, 1.25})
FI   threshold(x[E], 1, 3)
I    {relu|relu6}(x[E])
F    prelu({x[2,3,31], s[3]|x[127], s[1]}) -- strided
F    glu(x[{2,254|127,2|3,10}]) -- strided
W    rrelu(x[E], 0.125, 0.375, False)
W    v = x[E]; @rrelu(v, 0.125, 0.375, False) == leaky_relu(v, 0.25)
W    v = x[E]; @celu(v, 0.5) == mul(elu(mul(v, 2)), 0.5)
# The gradient of a sum is one number for all elements, which takes another loop. 1000 keeps the sum from cancelling.
F    add(sum(@{gelu|silu|mish|hardswish|hardsigmoid|elu|log_sigmoid|hardtanh|relu|leaky_relu|softplus|softshrink|sigmoid|tanh}(x[63](-4,4))), 1000)
F    add(sum(@{gelu(x[63], approximate='tanh'|logit(u[63]|glu(x[126]|mse_loss(x[63], X[63], 0|huber_loss(x[63], X[63], 0})), 1000)

F    {softmax|log_softmax}(x[3,{127|15|7|3}], 1) -- threads
F    {softmax|log_softmax}(x[2,{5,63|19,3|3,5}], 1)
H    {softmax|log_softmax}(x[3,37], 1, float32)
W    _safe_softmax(x[3,37], 1)
W    _masked_softmax(x[3,37], gt(i[3,37](4), 2), 1, 2)

$reduce = {0|1|2}
F    {mse_loss|l1_loss|soft_margin_loss}(x[E], X[E], $reduce)
F    {smooth_l1_loss|huber_loss}(x[E], x[E], {0|1}, 0.75)
F    {mse_loss|smooth_l1_loss|huber_loss}({expand(x[], [63]), x[63]|x[63], expand(x[], [63])}, 0)
F    binary_cross_entropy(u[E], u[E], {None|P[E]}, {0|1})
F    binary_cross_entropy_with_logits(x[E], u[E], {None, None|P[E], P[E]}, {0|1})
W    kl_div(x[E], u[E], 0, log_target={False|True})
W    poisson_nll_loss(p[E], P[E], {False|True}, True, 0.125, 0)
F    nll_loss(x[19,7], i[19](7), {None|P[7]}, $reduce, 2) -- threads
F    nll_loss(x[7], i[](7), P[7], {0|2})
F    nll_loss(x[5,7], i[5](7), {None|P[7]}, 1)
F    nll_loss2d(x[2,5,3,6], i[2,3,6](5), {None|P[5]}, $reduce, 2)
F    cross_entropy_loss(x[9,19], i[9](19), {None|P[19]}, 1, 2, {0.0|0.25})
W    cross_entropy_loss(x[3,5,7], u[3,5,7], P[5], $reduce, -100, 0.25)
W    l = x[7,5]; y = i[7](5); @cross_entropy_loss(l, y, None, 1, -100, 0.25) == \
       sub(mul(nll_loss(log_softmax(l, 1), y), 0.75), mul(mean(log_softmax(l, 1)), 0.25))
W    multi_margin_loss(x[9,7], i[9](7), {1|2}, 0.75, {None|P[7]}, {0|1})
W    multi_margin_loss(x[7], i[1](7), 1, 0.75, None, 2)
W    multilabel_margin_loss(x[5,7], sub(j[5,7](7), 1), $reduce)
W    {margin_ranking_loss|cosine_embedding_loss}(x[9,9], x[9,9], sign(X[9]), 0.25, 0)
W    hinge_embedding_loss(x[E], sign(X[E]), 0.75, 0)
W    triplet_margin_loss(x[9,5], x[9,5], x[9,5], 0.75, 2.0, 0.001, True, 0)
W    ctc_loss(log_softmax(x[9,3,5], 2), i[3,4](1,4){|:int32}, [9,8,9], [4,3,2], 0, {0|1}) -- threads
)rows"});

}  // namespace vt::ops
