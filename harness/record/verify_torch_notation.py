"""Writes a call as a case."""

from __future__ import annotations

import math
import re
from typing import Any

import verify_torch_rules as rules
from verify_torch_calls import Call, is_plain, is_tensor, torch
from verify_torch_ranges import Range

FLOATS = {"float64", "float32", "float16", "bfloat16", "complex128", "complex64"}
DTYPES = {*FLOATS, "int64", "int32", "int16", "int8", "uint8", "bool"}


class InexpressibleError(Exception):
    """Its text is the reason."""


def dtype_name(dtype: Any) -> str:
    name = str(dtype).replace("torch.", "")
    if name not in DTYPES:
        raise InexpressibleError(f"it has the dtype {name}")
    return name


def sizes(numbers: Any) -> str:
    return "[" + ",".join(map(str, numbers)) + "]"


def tensors_in(call: Call) -> list[Any]:
    values = [each if isinstance(each, (list, tuple)) else [each] for each in call.arguments.values()]
    return [item for items in values for item in items if is_tensor(item)]


def is_written_in_python(func: Any) -> bool:
    kernels = torch._C._dispatch_dump(func.name())
    return bool(re.search(r"^(CPU|CompositeExplicit).*(\.py:|/dev/null|<\w+>)", kernels, re.MULTILINE))


def refuse_what_cannot_run(call: Call, tensors: list[Any]) -> None:
    operator = call.operator
    if not operator.is_dispatched or ("::" in operator.name and is_written_in_python(operator.func)):
        raise InexpressibleError("it is written in Python")
    if not all(map(is_plain, tensors)):
        raise InexpressibleError("it has a sparse, quantised, nested or oneDNN tensor")
    if not torch._C._dispatch_has_computed_kernel_for_dispatch_key(operator.func.name(), "CPU"):
        raise InexpressibleError("the CPU has no such operator to compare with")
    if operator.returns and not any("Tensor" in str(each.type) for each in operator.returns):
        raise InexpressibleError("it gives no tensor")
    if operator.name.rstrip("_") in rules.NEEDING_DATA:
        raise InexpressibleError("it needs the program's own data")
    if operator.name in rules.SAMPLING and tensors[0].element_size() == 2:
        raise InexpressibleError("it rounds too much in 16 bits to be compared")
    is_idle = call.value_of("dropout_p") == 0 if "dropout_p" in operator.parameters else False
    has_distribution = operator.name in rules.DISTRIBUTIONS and len(tensors) <= 1
    if "nondeterministic_seeded" in operator.tags and not (is_idle or has_distribution):
        raise InexpressibleError("it draws random numbers")


class Case:
    """`text` has a numbered field for each of `ranges`, which widen as the program goes on."""

    def __init__(self, call: Call) -> None:
        tensors = tensors_in(call)
        refuse_what_cannot_run(call, tensors)
        dtypes = [
            dtype_name(each) for each in [*(t.dtype for t in tensors), call.arguments.get("dtype")] if each
        ]
        self.dtype = next((name for name in dtypes if name in FLOATS), dtypes[0] if dtypes else "float32")
        self.ranges: list[Range] = []
        self.options = ""
        self.name = call.operator.name
        self.stem = self.name.rstrip("_")
        self.text = self.program(call)
        if self.name in rules.DISTRIBUTIONS:
            self.compare_mean(call, tensors[0].shape if tensors else call.arguments["size"])
        self.has_fixed_shape = not (
            re.search("::|^_foreach_|^_fused_|unique", self.name)
            or self.name in rules.RESULTS
            or self.options
            or call.has_gradients
            or "dynamic_output_shape" in call.operator.tags
        )

    def facts_of(self, result: Any) -> dict[str, str]:
        """The fields of the journal that only a first result can give."""
        first = result[0] if isinstance(result, (list, tuple)) and result else result
        if not is_tensor(first):
            return {}
        if not is_plain(first) or str(first.dtype).replace("torch.", "") not in DTYPES:
            return {"reason": "it gives a sparse, quantised or other special tensor"}
        return {"options": "gives=" + sizes(first.shape)} if self.has_fixed_shape else {}

    def program(self, call: Call) -> str:
        operator = call.operator
        forward, saved = rules.SAVED.get(self.name, ("", {}))
        texts = {
            name: f"part(saved, {saved[name]})" if name in saved else self.argument(call, name)
            for name in call.arguments
            if not operator.drops(name)
        }
        written = [] if operator.returns else [name for name in texts if operator.writes_to(name)]
        shared = [name for name in texts if f"{{{name}}}" in forward and is_tensor(call.arguments[name])]
        statements = []
        for name in [*written, *shared]:
            statements.append(f"{name.lstrip('_')} = {texts[name]}")
            texts[name] = name.lstrip("_")
        if forward:
            defaults = {
                name: self.constant(call.value_of(name))
                for name in re.findall(r"{(\w+)}", forward)
                if name not in texts
            }
            statements.append("saved = " + forward.format_map({**defaults, **texts}))
        arguments = [
            f"{name}={texts[name]}" if operator.parameters[name].kwarg_only else texts.get(name, "None")
            for name in call.arguments
            if name in texts or not operator.parameters[name].kwarg_only
        ]
        subject = f"{self.name}({', '.join(arguments)}){rules.RESULTS.get(self.name, '')}"
        if operator.returns:
            return "; ".join([*statements, subject])
        if not written:
            raise InexpressibleError("it gives no tensor")
        return "; ".join([*statements, "nothing = @" + subject, ", ".join(texts[name] for name in written)])

    def compare_mean(self, call: Call, shape: Any) -> None:
        """Another dtype or build may draw other numbers. Two means then differ by under six standard errors."""
        mean, deviation = rules.DISTRIBUTIONS[self.name](call.value_of)
        rounding = (abs(mean) + deviation) / 100 if self.dtype.endswith("float16") else 0
        error = 6 * deviation * math.sqrt(2 / max(math.prod(shape), 1)) + rounding
        if self.dtype.startswith("complex") or math.prod(shape) == 0 or not error < 1000:
            raise InexpressibleError("it draws random numbers")
        self.text = f"mean(@{self.text}, dtype=float64) == scalar_tensor({mean!r}, dtype=float64)"
        self.options = f"seeded off-by={math.floor(error * 1e6) + 1}/1000000"

    def argument(self, call: Call, name: str) -> str:
        value = call.arguments[name]
        if is_tensor(value):
            return self.tensor(call, name, None)
        if isinstance(value, (list, tuple)) and any(map(is_tensor, value)):
            items = ["None" if item is None else self.tensor(call, name, i) for i, item in enumerate(value)]
            return "[" + ", ".join(items) + "]"
        if isinstance(value, torch.dtype) and not name.endswith("dtype"):
            raise InexpressibleError("a case cannot hold one of its arguments")
        # A number stands for a tensor here. Arithmetic has overloads that take it as it is.
        is_wrapped = value is not None and str(call.operator.parameters[name].type) == "Tensor"
        if is_wrapped and (name != "other" or "Scalar" not in call.operator.func.overloadpacket.overloads()):
            return f"scalar_tensor({self.constant(value)}, dtype=T)"
        return self.constant(value)

    def constant(self, value: Any) -> str:
        if isinstance(value, (list, tuple)):
            return sizes(map(self.constant, value))
        if isinstance(value, torch.dtype):
            return "T" if dtype_name(value) == self.dtype else dtype_name(value)
        if isinstance(value, torch.memory_format):
            return str(value).replace("torch.", "")
        if isinstance(value, complex):
            return f"{value.real!r}+{value.imag!r}i"
        if value is None or isinstance(value, (int, float)):
            return repr(value)
        if isinstance(value, str) and re.fullmatch(r"[\w ,.>-]*", value, re.ASCII):
            return f"'{value}'"
        raise InexpressibleError("a case cannot hold one of its arguments")

    def tensor(self, call: Call, name: str, index: int | None) -> str:
        tensor = call.arguments[name] if index is None else call.arguments[name][index]
        dtype = dtype_name(tensor.dtype)
        suffix = "" if dtype == self.dtype and dtype in FLOATS else ":" + dtype
        if text := self.special_input(call, name, tensor, suffix):
            return text
        word, bounds = "rand" if dtype in FLOATS else "whole", ""
        if dtype == "bool":
            word, suffix = "mask", ""
        elif self.stem in rules.ACCUMULATING and dtype.endswith("float16"):
            word = "signs"
        elif (
            dtype.endswith("float16")
            and name in rules.SCORED
            and (call.has_gradients or "backward" in self.name)
        ):
            word = "small"
        elif name != "self" or self.stem not in rules.IGNORING_SELF:
            bounds = f"{{{len(self.ranges)}}}"
            self.ranges.append(Range(name, index, is_whole=dtype not in FLOATS))
        if call.has_gradients and word == "rand" and name in rules.WITHOUT_GRADIENT:
            word = "const rand"
        span = 1 + sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
        # Gaps have a gradient of 0, which would make the rounding of the rest look large.
        if tensor.is_contiguous() or (call.has_gradients and span > tensor.numel()):
            return f"{word}{sizes(tensor.shape)}{bounds}{suffix}"
        return f"as_strided({word}[{span}]{bounds}{suffix}, {sizes(tensor.shape)}, {sizes(tensor.stride())})"

    def special_input(self, call: Call, name: str, tensor: Any, suffix: str) -> str:
        if (self.name, name) in rules.KINDS and tensor.numel() > 0:
            return rules.KINDS[self.name, name] + sizes(tensor.shape) + suffix
        if name == "offsets" and self.name in ("_embedding_bag", "_embedding_bag_forward_only"):
            step = max(
                call.arguments["indices"].numel()
                // max(tensor.numel() - bool(call.value_of("include_last_offset")), 1),
                0,
            )
            return f"mul(arange({tensor.numel()}, dtype={dtype_name(tensor.dtype)}), {step})"
        if tensor.is_floating_point() or tensor.is_complex():
            return ""
        if rules.STRUCTURED.search(name):
            raise InexpressibleError("it needs the program's own data")
        if self.stem in rules.DIVIDING and name == "other":
            return "positive" + sizes(tensor.shape) + suffix
        if self.stem in rules.OVERWRITING and name in ("index", "indices"):
            return self.places_to_write(call, tensor)
        return ""

    @staticmethod
    def places_to_write(call: Call, index: Any) -> str:
        """Empty where any indices will do."""
        arguments = call.arguments
        source = next(arguments[name] for name in ("src", "source", "values", "value") if name in arguments)
        is_one_number = not is_tensor(source) or source.numel() == 1
        if index.dtype in (torch.bool, torch.uint8) and not is_one_number:
            raise InexpressibleError("it needs the program's own data")
        if is_one_number or index.numel() <= 1 or arguments.get("accumulate") or "reduce" in arguments:
            return ""
        dim = (
            arguments["dim"]
            if "dim" in arguments
            else [each is index for each in arguments["indices"]].index(True)
        )
        last, count = dim % index.dim(), arguments["self"].shape[dim]
        shape = list(index.shape)
        shape[last], shape[-1] = shape[-1], shape[last]
        if shape[-1] > count or (index.dim() > 1 and "dim" not in arguments):
            raise InexpressibleError("it needs the program's own data")
        text = f"unique_indices{sizes(shape)}({count})"
        return text if last == index.dim() - 1 else f"transpose({text}, {last}, -1)"
