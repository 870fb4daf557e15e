"""Python runs this as it starts, since `verify-torch record` puts this folder on PYTHONPATH."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any


class AfterTorchImport:
    """The program must import torch itself: it may set variables first, or never need it."""

    def __init__(self) -> None:
        self.is_searching = False

    def find_spec(self, name: str, *_: object) -> Any:
        if name != "torch" or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_watch(module: ModuleType) -> None:
            del spec.loader.exec_module
            load(module)
            sys.meta_path.remove(self)
            sys.path.append(FOLDER)  # the program may have set its own path
            importlib.import_module("verify_torch_watch").start()
            sys.path.pop()

        spec.loader.exec_module = load_and_watch
        return spec


def run_the_file_that_this_one_hides() -> None:
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != FOLDER])
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


FOLDER = os.path.dirname(__file__)
sys.meta_path.insert(0, AfterTorchImport())
run_the_file_that_this_one_hides()
