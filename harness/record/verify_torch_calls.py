"""Operators, and their calls as the dispatcher makes them."""

from __future__ import annotations

import importlib
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

torch: Any = importlib.import_module("torch")

# Views are known by their schemas.
IDLE = {
    *("empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"),
    *("resize_", "set_", "_unsafe_view", "unsafe_split", "unsafe_split_with_sizes", "_pin_memory"),
    *("_local_scalar_dense", "is_same_size", "is_pinned", "record_stream", "_has_same_storage_numel"),
    *("_assert_async", "_assert_scalar", "_assert_tensor_metadata", "_linalg_check_errors"),
    *("_efficientzerotensor", "_fused_sdp_choice", "scalar_tensor", "lift_fresh_copy"),
}
# They say where a result goes or its numbers come from.
DROPPED = {"device", "layout", "pin_memory", "non_blocking", "generator"}
DEVICES = ("CPU", "CUDA", "MPS", "XPU")


class Operator:
    def __init__(self, func: Any) -> None:
        schema = getattr(func, "_schema", None)  # one such as torch.cond has none
        self.func = func
        self.name: str = schema.name.replace("aten::", "") if schema else func.name()
        self.parameters: dict[str, Any] = {each.name: each for each in schema.arguments} if schema else {}
        self.returns: list[Any] = schema.returns if schema else []
        self.tags = {str(tag).rpartition(".")[2] for tag in getattr(func, "tags", [])}
        self.is_dispatched = bool(schema) and torch._C._dispatch_has_kernel(func.name())
        is_view = any(each.alias_info and not each.alias_info.is_write for each in self.returns)
        self.has_formula = self.has_kernel("CompositeImplicitAutograd")
        self.devices_with_kernels = {key.lower() for key in DEVICES if self.has_kernel(key)}
        self.computes_nothing = (
            is_view
            or self.name in IDLE
            or "inplace_view" in self.tags
            or self.name.startswith(("profiler::", "prim::", "sym_"))
        )

    def has_kernel(self, key: str) -> bool:
        return self.is_dispatched and bool(
            torch._C._dispatch_has_kernel_for_dispatch_key(self.func.name(), key)
        )

    def is_made_of_others(self, args: Any) -> bool:
        return self.has_formula and device_of(args, "cpu") not in self.devices_with_kernels

    def writes_to(self, parameter: str) -> bool:
        alias = self.parameters[parameter].alias_info
        return bool(alias and alias.is_write)

    def drops(self, parameter: str) -> bool:
        is_out = self.parameters[parameter].kwarg_only and self.writes_to(parameter)
        return (
            is_out or parameter in DROPPED or (self.name, parameter) == ("repeat_interleave", "output_size")
        )


operator_of = lru_cache(maxsize=None)(Operator)


def is_tensor(value: object) -> bool:
    return isinstance(value, torch.Tensor)


def device_of(values: Iterable[Any], otherwise: object) -> str:
    """That of the first tensor."""
    firsts = (value[0] if isinstance(value, (list, tuple)) and value else value for value in values)
    return str(next((each.device for each in firsts if is_tensor(each)), otherwise)).partition(":")[0]


def is_plain(tensor: Any) -> bool:
    return tensor.layout == torch.strided and not (tensor.is_quantized or tensor.is_nested)


def form_of(value: Any, reals: list[complex]) -> Hashable:
    """All that makes a call distinct. Its real numbers go to `reals`, since some change at every step."""
    if is_tensor(value):
        return (value.shape, value.stride(), value.dtype) if is_plain(value) else "special"
    if isinstance(value, (list, tuple)):
        return tuple([form_of(item, reals) for item in value])
    if isinstance(value, (float, complex)):
        reals.append(value)
    return value if isinstance(value, (int, str, torch.dtype, torch.memory_format)) else repr(type(value))


class Call(NamedTuple):
    operator: Operator
    arguments: dict[str, Any]
    has_gradients: bool = False

    @staticmethod
    def of(operator: Operator, args: Any, kwargs: dict[str, Any]) -> Call:
        return Call(operator, {**dict(zip(operator.parameters, args)), **kwargs})

    def parts(self) -> Iterator[Call]:
        """An optimiser's call on lists of tensors is one for each tensor. A call on the meta device is none."""
        if str(self.arguments.get("device")) == "meta" or getattr(
            self.arguments.get("self"), "is_meta", False
        ):
            return
        if not self.operator.name.startswith(("_foreach_", "_fused_adam", "_fused_sgd", "_fused_adagrad")):
            yield self
            return
        for index in range(len(self.arguments["self"])):
            yield Call(self.operator, {name: part_of(value, index) for name, value in self.arguments.items()})

    def device(self) -> str:
        return device_of(self.arguments.values(), self.arguments.get("device") or "cpu")

    def value_of(self, parameter: str) -> Any:
        return self.arguments.get(parameter, self.operator.parameters[parameter].default_value)


def part_of(value: Any, index: int) -> Any:
    if not isinstance(value, list) or not value:
        return value
    return [value[index]] if is_tensor(value[index]) else value[index]
