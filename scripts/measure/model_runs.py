"""Runs of published models, most cut to a few layers, as workloads for oracle.py. They need the Hugging Face hub.

As a program, it runs the model of the group "recorded" that has its argument in its name.
"""

from __future__ import annotations

import copy
import importlib
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

torch: Any = importlib.import_module("torch")
transformers: Any = importlib.import_module("transformers")
LEAST_CHANGE = 0.1
TWO_LAYERS = {"num_hidden_layers": 2}
Inputs = Callable[[], dict[str, Any]]


def text(count: int, batch: int = 1, with_decoder: bool = False) -> Inputs:
    def inputs() -> dict[str, Any]:
        ids, mask = torch.randint(1000, 9000, (batch, count)), torch.ones(batch, count, dtype=torch.int64)
        mask[1:, count // 2 :] = 0
        return {"input_ids": ids, "attention_mask": mask} | (
            {"decoder_input_ids": ids[:, :5]} if with_decoder else {}
        )

    return inputs


def images(side: int, batch: int = 1) -> Inputs:
    return lambda: {"pixel_values": torch.randn(batch, 3, side, side)}


def waveform() -> dict[str, Any]:
    return {"input_values": torch.randn(1, 12000)}


def spectrogram() -> dict[str, Any]:
    power = (
        torch.stft(torch.randn(1, 480000), 400, 160, window=torch.hann_window(400), return_complex=True).abs()
        ** 2
    )
    features = (torch.rand(80, 201) @ power[..., :-1]).clamp(min=1e-10).log10()
    return {
        "input_features": features - features.mean(),
        "decoder_input_ids": torch.tensor([[50258, 50259, 50359]]),
    }


# A model, the changes to its configuration, its inputs, and the ways to run it.
MODELS: dict[str, list[tuple[str, dict[str, Any], Inputs, str]]] = {
    "tuning": [
        ("microsoft/resnet-50", {"depths": [1, 1, 1, 1]}, images(96, 2), "plain channels-last SGD"),
        (
            "distilbert/distilbert-base-uncased",
            {"n_layers": 1},
            text(24, 2),
            "plain int8 float16-weights AdamW",
        ),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", TWO_LAYERS, text(20), "plain bfloat16"),
        ("openai/whisper-tiny", {"encoder_layers": 1, "decoder_layers": 1}, spectrogram, "plain"),
        ("facebook/wav2vec2-base-960h", {"num_hidden_layers": 1}, waveform, "plain"),
        ("microsoft/resnet-18", {}, images(128, 2), "plain channels-last SGD"),
        ("facebook/dinov2-small", TWO_LAYERS, images(168), "plain bfloat16 AdamW"),
        (
            "sentence-transformers/all-MiniLM-L6-v2",
            TWO_LAYERS,
            text(45, 3),
            "plain int8 float16-weights Adam",
        ),
        ("distilbert/distilgpt2", {"n_layer": 1}, text(33), "plain float16"),
        ("google-t5/t5-small", {"num_layers": 1, "num_decoder_layers": 1}, text(17, 2, True), "plain int8"),
    ],
    "fresh": [
        ("openai/whisper-base", {"encoder_layers": 1, "decoder_layers": 1}, spectrogram, "plain"),
        ("google/vit-base-patch16-224", {"num_hidden_layers": 1}, images(224), "plain bfloat16 AdamW"),
        (
            "sentence-transformers/all-mpnet-base-v2",
            {"num_hidden_layers": 1},
            text(29, 2),
            "plain int8 float16-weights Adam",
        ),
        ("FacebookAI/roberta-base", {"num_hidden_layers": 1}, text(51), "plain float16"),
        (
            "google/flan-t5-small",
            {"num_layers": 1, "num_decoder_layers": 1},
            text(21, 2, True),
            "plain int8 bfloat16",
        ),
    ],
    "recorded": [
        ("microsoft/resnet-50", {}, images(224), "plain"),
        ("sentence-transformers/all-MiniLM-L6-v2", {}, text(64, 2), "AdamW"),
        ("facebook/dinov2-small", {}, images(224), "plain"),
        ("facebook/wav2vec2-base-960h", {}, waveform, "plain"),
        ("google-t5/t5-small", {}, text(32, 2, True), "bfloat16"),
    ],
}


def run(model: Any, inputs: Inputs, way: str) -> list[Any]:
    """Every conversion is made here, so that a miscompile meets it too."""
    torch.manual_seed(0)
    given = inputs()
    if way != "plain":
        model = copy.deepcopy(model)
    if way in ("int8", "float16-weights"):
        dtype = torch.qint8 if way == "int8" else torch.float16
        model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, dtype, inplace=True)
    elif way in ("bfloat16", "float16", "channels-last"):
        form = (
            {"memory_format": torch.channels_last}
            if way == "channels-last"
            else {"dtype": getattr(torch, way)}
        )
        model = model.to(**form)
        given = {name: each.to(**form) if each.is_floating_point() else each for name, each in given.items()}
    if not hasattr(torch.optim, way):
        with torch.no_grad():
            return [model(**given)[0]]
    weights = [each for each in model.train().parameters() if each.numel() < 5_000_000]
    before = [each.detach().clone() for each in weights]
    output = model(**given)[0].flatten(1)
    torch.nn.functional.cross_entropy(output, torch.arange(len(output))).backward(inputs=weights)
    getattr(torch.optim, way)(weights, lr=0.01).step()
    steps = [(now.detach() - then).flatten()[:50_000] for now, then in zip(weights, before, strict=True)]
    return [output.detach(), torch.cat(steps)]


def differs(changed: Any, healthy: Any) -> bool:
    if changed.shape != healthy.shape:
        return True
    return not bool((changed.double() - healthy.double()).norm() <= LEAST_CHANGE * healthy.double().norm())


def workloads(group: str, only: str = "") -> dict[str, Callable[[], list[Any]]]:
    transformers.logging.set_verbosity_error()
    runs: dict[str, Callable[[], list[Any]]] = {}
    for name, changes, inputs, ways in MODELS[group]:
        if only not in name:
            continue
        model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32, **changes).eval()
        runs |= {f"{name.split('/')[1]}/{way}": partial(run, model, inputs, way) for way in ways.split()}
    return runs


if __name__ == "__main__":
    for workload in workloads("recorded", sys.argv[1]).values():
        workload()
