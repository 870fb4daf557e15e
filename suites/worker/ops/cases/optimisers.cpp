// Fused optimisers, against the formulas that they fuse.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kOptimisersAdded = add_table({.rows = R"rows(
$state = w = X[127]; g = X[127]; m = X[127]; v = P[127]; a = clone(w); b = clone(m); c = clone(v); n = t[3]:float32;
$adam = [a], [g], [b], [c], [], [n], lr=0.5, beta1=0.75, beta2=0.5, eps=0.125, amsgrad=False, maximize=False
F    $state @_fused_adam_($adam, weight_decay=0.0); a, b, c == \
       sub(w, div(mul(lerp(g, m, 0.75), 0.8648648649), add(sqrt(div(lerp(square(g), v, 0.5), 0.875)), 0.125))), lerp(g, m, 0.75)
F    $state e = P[127]; @_fused_{adam|adamw}_([a], [g], [b], [c], [e], [n], lr=0.5, beta1=0.25, beta2=0.5, weight_decay=0.25, \
       eps=0.125, amsgrad=True, maximize={False|True}, grad_scale=t[2]:float32); a, b, c, e
# PyTorch's 16-bit SGD does not update the weights in its vector loop.
W    $state @_fused_sgd_([a], [g], [b], weight_decay=0.25, momentum=0.75, lr=0.5, dampening=0.25, nesterov={False|True}, \
       maximize={False|True}, is_first_step=False); a, b
W    $state @_fused_sgd_([a], [g], [], weight_decay=0.0, momentum=0.0, lr=0.5, dampening=0.0, nesterov=False, maximize=False, \
       is_first_step=False); a == sub(w, g, alpha=0.5)
F    $state @_fused_adagrad_([a], [g], [c], [n], lr=0.5, lr_decay=0.25, weight_decay=0.25, eps=0.125, maximize={False|True}); a, c
H    g = X[127]; @_amp_foreach_non_finite_check_and_unscale_([g], t[0]:float32, t[0.5]:float32); g
)rows"});

}  // namespace vt::ops
