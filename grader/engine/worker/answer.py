"""A learner's files, loaded into this process and ready to be called."""

import importlib
import linecache
import os
import sys
import traceback
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import torch

from gptkata.grader.engine.worker import forbid
from gptkata.grader.engine.worker.calls import Call, perform

LENT_FOLDER = "_lent"
SHOWN_FRAMES = 4


class Answer:
    def __init__(self, job: dict[str, Any], own_folder: Path, scratch: Path) -> None:
        """`own_folder` holds the learner's files; the steps that the kit lends are written under `scratch`."""
        self.job = job
        self.own_folder = own_folder
        self.lent_folder = scratch / LENT_FOLDER
        self.probes = ModuleType("probes")

    def load(self) -> None:
        write_files(self.lent_folder, {f"{name}c": code for name, code in self.job["lent"].items()})
        exec(compile(self.job["probes"], "<probes>", "exec"), vars(self.probes))
        forbid.forbid(self.job["forbidden"])
        sys.dont_write_bytecode = True
        sys.argv = [f"{self.job['module']}.py"]
        sys.path[:0] = [str(self.lent_folder), str(self.own_folder)]
        for name in self.job["lent"]:
            self._keep_extras(importlib.import_module(name.removesuffix(".py")), self.own_folder / name)
        importlib.import_module(self.job["module"])

    @staticmethod
    def _keep_extras(lent: ModuleType, own_file: Path) -> None:
        """A later step may import a helper that only the learner's version of a lent step has."""
        own: dict[str, Any] = {}

        def from_own_file(name: str) -> Any:
            if not own and own_file.exists() and not name.startswith("__"):
                own.update(__name__=lent.__name__, __file__=str(own_file))
                exec(compile(own_file.read_bytes(), own_file, "exec"), own)
            if name not in own:
                raise AttributeError(f"module {lent.__name__!r} has no attribute {name!r}")
            return own[name]

        vars(lent)["__getattr__"] = from_own_file

    def run(self, order: dict[str, Any]) -> Any:
        module, name = order["probe"]
        probe = getattr(sys.modules[module] if module else self.probes, name)
        call = Call(order["target"], order["args"], order["seed"])
        return perform(call, probe, self.job["module"], importlib.import_module)

    def _own_name(self, filename: str | None) -> str | None:
        path = Path(filename or "")
        if path.is_relative_to(self.own_folder) and not path.is_relative_to(self.lent_folder):
            return path.relative_to(self.own_folder).as_posix()
        return None

    def describe(self, error: BaseException) -> dict[str, Any]:
        """An exception as plain values, with the learner's frames and no others."""
        frames = list(traceback.walk_tb(error.__traceback__))
        own = [(frame, line, name) for frame, line in frames if (name := self._own_name(frame.f_code.co_filename))]
        places = [(name, line, frame.f_code.co_name) for frame, line, name in own]
        text = str(error)
        if isinstance(error, SyntaxError) and (name := self._own_name(error.filename)):
            places.append((name, error.lineno or 1, "<module>"))
            text = error.msg
        raised_here = bool(own) and own[-1][0] is frames[-1][0]
        last_line = linecache.getline(own[-1][0].f_code.co_filename, own[-1][1]) if own else ""
        return {
            "type": type(error).__name__,
            "text": text.replace(f"{self.lent_folder}{os.sep}", "").replace(f"{self.own_folder}{os.sep}", "")[:600],
            "places": list(dict.fromkeys(places))[-SHOWN_FRAMES:],
            "shapes": _tensor_shapes(own[-1][0]) if own else "",
            "unwritten": isinstance(error, NotImplementedError) and raised_here and "NotImplementedError" in last_line,
        }


def _tensor_shapes(frame: FrameType) -> str:
    tensors = [(name, value) for name, value in frame.f_locals.items() if isinstance(value, torch.Tensor)]
    return ", ".join(f"{name} {tuple(value.shape)}" for name, value in tensors[:10])


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(source)
