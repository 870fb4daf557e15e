"""Operators whose inputs cannot be any numbers in a range, or whose results cannot all be compared."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

ATTENTION = "({query}, {key}, {value}, {dropout_p}, {is_causal}, attn_mask={attn_mask}, scale={scale})"
POOL = "_with_indices({self}, {kernel_size}, {stride}, {padding}, {dilation}, {ceil_mode})"
# A backward operator, its forward call, and which results of that it takes.
SAVED: dict[str, tuple[str, dict[str, int]]] = {
    "_scaled_dot_product_flash_attention_for_cpu_backward": (
        "_scaled_dot_product_flash_attention_for_cpu" + ATTENTION,
        {"out": 0, "logsumexp": 1},
    ),
    "max_pool2d_with_indices_backward": ("max_pool2d" + POOL, {"indices": 1}),
    "max_pool3d_with_indices_backward": ("max_pool3d" + POOL, {"indices": 1}),
    "log_sigmoid_backward": ("log_sigmoid_forward({self})", {"buffer": 1}),
    "multilabel_margin_loss_backward": (
        "multilabel_margin_loss_forward({self}, {target}, {reduction})",
        {"is_target": 1},
    ),
    "_ctc_loss_backward": (
        "_ctc_loss({log_probs}, {targets}, {input_lengths}, {target_lengths}, {blank}, {zero_infinity})",
        {"neg_log_likelihood": 0, "log_alpha": 1},
    ),
    "mkldnn_rnn_layer_backward": (
        "mkldnn_rnn_layer({input}, {weight1}, {weight2}, {weight3}, {weight4}, {hx_}, {cx_tmp}, {reverse}, "
        "{batch_sizes}, {mode}, {hidden_size}, {num_layers}, {has_biases}, {bidirectional}, {batch_first}, {train})",
        {"output": 0, "hy_": 1, "cy_": 2, "workspace": 3},
    ),
}

# The others depend on how a tie is broken, have a free sign, or are a workspace.
RESULTS: dict[str, str] = {
    **dict.fromkeys(
        ("topk", "sort", "kthvalue", "mode", "_linalg_eigh", "_linalg_det", "_linalg_solve_ex"), "[0]"
    ),
    **dict.fromkeys(("_ctc_loss", "_embedding_bag", "_embedding_bag_forward_only", "_unique2"), "[0]"),
    "nll_loss2d_forward": "[0]",
    "_linalg_svd": "[1]",
    "_linalg_slogdet": "[:2]",
    "mkldnn_rnn_layer": "[:3]",
}

# In 16 bits they round their coordinates, and so sample other places.
SAMPLING = {f"grid_sampler_{rank}d{end}" for rank in (2, 3) for end in ("", "_backward")}

# The word for an input, by operator and parameter.
KINDS: dict[tuple[str, str], str] = {
    **dict.fromkeys(
        (("linalg_cholesky_ex", "self"), ("cholesky", "self"), ("_linalg_eigh", "A")), "hermitian"
    ),
    **dict.fromkeys((("linalg_solve_triangular", "self"), ("cholesky_solve", "input2")), "matrix"),
    ("cholesky_inverse", "self"): "matrix",
    **{(name, "grid"): "grid" for name in SAMPLING},
    **{
        (name, "A"): "matrix"
        for name in ("linalg_inv_ex", "_linalg_solve_ex", "linalg_lu_factor_ex", "linalg_qr")
    },
    **{
        (name, "A"): "matrix"
        for name in ("_linalg_det", "_linalg_slogdet", "_linalg_svd", "triangular_solve")
    },
}

# They round after each term, so in 16 bits only whole numbers give a sum to compare.
ACCUMULATING = {"embedding_dense_backward", "index_add", "scatter_add", "index_put", "_index_put_impl"}
# Where one score of attention stands out, its gradient is a difference that 16 bits cannot hold.
SCORED = {"query", "key"}
# Which of two equal indices wins is not defined.
OVERWRITING = {"scatter", "index_copy", "index_put", "_index_put_impl", "_unsafe_index_put"}
# Their made-up indices repeat, and only the CPU takes them in order.
RACING_ON_A_GPU = {"put", "put_", "adaptive_max_pool3d_backward"}
# What `self` holds has no effect, and may never have been written.
IGNORING_SELF = {"copy", "fill", "zero", "bernoulli", "uniform", "normal"}

# Parameters that take no gradient.
WITHOUT_GRADIENT = {"running_mean", "running_var", "attn_mask"}

# Their sizes, or their safety, depend on the very numbers in an input.
NEEDING_DATA = {
    *("masked_scatter", "masked_scatter_backward", "max_unpool2d", "max_unpool3d", "linalg_eig"),
}
# So do whole numbers under such a name, in any library's operators.
STRUCTURED = re.compile("length|offset|pivot|batch_sizes|ptr|crow|seq")
DIVIDING = {"div", "remainder", "fmod", "floor_divide"}

# The mean and the standard deviation of a random operator's numbers, from its arguments.
DISTRIBUTIONS: dict[str, Callable[[Callable[[str], Any]], tuple[float, float]]] = {
    "bernoulli_": lambda value_of: (value_of("p"), 0.5),
    "normal_": lambda value_of: (value_of("mean"), value_of("std")),
    "uniform_": lambda value_of: (
        (value_of("from") + value_of("to")) / 2,
        (value_of("to") - value_of("from")) / 3,
    ),
    **dict.fromkeys(("randn", "randn_like"), lambda _: (0, 1)),
    **dict.fromkeys(("rand", "rand_like"), lambda _: (0.5, 0.3)),
}
