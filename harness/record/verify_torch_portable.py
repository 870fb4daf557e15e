"""A device's own operator runs nowhere else. The public one that chose it does."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import verify_torch_rules as rules
from verify_torch_calls import Call, operator_of, torch


def attention(given: dict[str, Any]) -> dict[str, Any]:
    arguments = {name: given[name] for name in ("query", "key", "value")}
    arguments["attn_mask"] = given.get("attn_bias", given.get("attn_mask"))
    arguments["dropout_p"] = given.get("dropout_p", 0.0)
    arguments["is_causal"] = given.get("is_causal", False)
    if given.get("scale") is not None:
        arguments["scale"] = given["scale"]
    if given["key"].dim() > 2 and given["key"].shape[-3] != given["query"].shape[-3]:
        arguments["enable_gqa"] = True
    return arguments


def batch_norm(given: dict[str, Any]) -> dict[str, Any]:
    """Only training has this backward pass, which is given neither the bias nor the momentum."""
    return {
        "input": given["input"],
        "weight": given["weight"],
        "bias": given.get("bias", given["weight"]),
        "running_mean": given["running_mean"],
        "running_var": given["running_var"],
        "training": given.get("training", True),
        "momentum": given.get("exponential_average_factor", 0.1),
        "eps": given["epsilon"],
        "cudnn_enabled": True,
    }


def rms_norm(given: dict[str, Any]) -> dict[str, Any]:
    arguments = {name: given.get(name) for name in ("input", "normalized_shape", "weight")}
    return {**arguments, "eps": given.get("eps", 1e-6)}


PUBLIC: dict[str, tuple[str, Callable[[dict[str, Any]], dict[str, Any]]]] = {
    **dict.fromkeys(
        (
            "_scaled_dot_product_flash_attention",
            "_scaled_dot_product_flash_attention_for_cpu",
            "_scaled_dot_product_efficient_attention",
            "_scaled_dot_product_cudnn_attention",
            "_scaled_dot_product_attention_math_for_mps",
        ),
        ("scaled_dot_product_attention", attention),
    ),
    **dict.fromkeys(("cudnn_batch_norm", "miopen_batch_norm"), ("batch_norm", batch_norm)),
    "_fused_rms_norm": ("rms_norm", rms_norm),
}


def portable(call: Call) -> Call:
    """A backward pass that the CPU cannot run becomes the forward call with its gradients."""
    forward = call.operator.name.replace("_backward", "")
    if forward not in PUBLIC or call.operator.name in rules.SAVED:
        return call
    name, arguments_from = PUBLIC[forward]
    operator = operator_of(getattr(torch.ops.aten, name).default)
    return Call(operator, arguments_from(call.arguments), has_gradients=forward != call.operator.name)
