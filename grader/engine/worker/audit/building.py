"""Chooses the class and its sizes, and builds it."""

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from .arguments import Arguments
from .conventions import discover
from .outline import Outline, Place, Site
from .program import Program
from .rewriting import Rewriter
from .sizes import Sizing, is_size
from .slicing import names_read
from .subject import NotALanguageModel, Subject

MAX_PARAMETERS = 40_000_000
_LIGHT = ("vocab", "context", "layers")
# What to shrink, and the most parameters at which to stop there. The file's own sizes are kept if they are small.
_ATTEMPTS = [
    ((), 250_000),
    (_LIGHT, 600_000),
    ((*_LIGHT, "width"), MAX_PARAMETERS),
    (_LIGHT, MAX_PARAMETERS),
    (("vocab", "layers"), MAX_PARAMETERS),
    (("context", "layers", "width"), MAX_PARAMETERS),
    (("vocab", "context", "width"), MAX_PARAMETERS),
    ((), MAX_PARAMETERS),
]
_MOST_AS_ASKED = 3_000_000  # up to this, the sizes in --build are left alone
_SHORT_CONTEXT = 128
_MOST_SITES = 3
GENERATOR_NAME = re.compile(r"(?i)^(generate|sample|gen$|gen_|greedy|complete|autoregress)")


class TooBig(BaseException):
    pass


@dataclass
class Births:
    """The lines at which parameters and submodules are made."""

    outline: Outline
    limit: int
    parameters: dict[torch.Tensor, Place | None] = field(default_factory=dict)
    attributes: dict[tuple[nn.Module, str], Place | None] = field(default_factory=dict)
    count: int = 0

    def _parameter(self, module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        self._module(module, name, None)
        if parameter not in self.parameters and not nn.parameter.is_lazy(parameter):
            self.parameters[parameter] = self.attributes[module, name]
            self.count += parameter.numel()
            if self.count > self.limit:  # its memory is not touched until it is initialised
                raise TooBig

    def _module(self, module: nn.Module, name: str, child: nn.Module | None) -> None:
        self.attributes[module, name] = self.outline.place()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with (
            nn.modules.module.register_module_parameter_registration_hook(self._parameter),
            nn.modules.module.register_module_module_registration_hook(self._module),
        ):
            yield


@dataclass
class Built:
    subject: Subject
    program: Program
    births: Births
    call: str
    own_call_failed: BaseException | None = None


class NotBuilt(Exception):
    def __init__(self, cause: BaseException, during: str, call: str, missed: list[str]) -> None:
        self.cause, self.during, self.call, self.missed = cause, during, call, missed


class Builder:
    def __init__(self, outline: Outline, imports: dict[str, dict[str, str]], seed: int) -> None:
        self.outline, self.imports, self.seed = outline, imports, seed
        self.candidates = outline.candidates()

    def build(self, name: str) -> Built:
        """The way the file does it, or failing that with guessed arguments."""
        ways: list[tuple[Site | None, bool]] = [(site, True) for site in self.outline.sites(name)[:_MOST_SITES]]
        failures: list[NotBuilt] = []
        for site, with_own_configs in [*ways, (None, True), (None, False)]:
            try:
                built = self._at_some_size(name, site, with_own_configs)
            except NotBuilt as failure:
                if isinstance(failure.cause, (TooBig, NotALanguageModel)):
                    raise
                failures.append(failure)
                continue
            built.own_call_failed = failures[0].cause if failures and ways and not site else None
            return built
        raise next((failure for failure in failures if failure.during == "forward"), failures[0])

    def build_from(self, expression: str) -> Built:
        tree = Rewriter(self.outline.classes).visit(ast.parse(expression.strip(), mode="eval"))
        return self._at_some_size(expression, tree, False)

    def _at_some_size(self, name: str, how: Site | ast.Expression | None, with_own_configs: bool) -> Built:
        original: dict[str, int] = {}
        failures: list[NotBuilt] = []
        tried: list[Any] = []  # the changes with which it has failed, other than for its size
        as_asked = [((), _MOST_AS_ASKED)] if isinstance(how, ast.Expression) else []
        for shrunk, limit in [*as_asked, *_ATTEMPTS]:
            sizing = Sizing(shrunk, original)
            try:
                return self._attempt(name, how, with_own_configs, sizing, limit, tried)
            except NotBuilt as failure:
                original = original or sizing.stated
                if isinstance(failure.cause, NotALanguageModel):
                    raise
                failures.append(failure)
                if not isinstance(failure.cause, TooBig):
                    tried.append(sizing.changes)
        raise next((failure for failure in failures if not isinstance(failure.cause, TooBig)), failures[-1])

    def _wanted(self, name: str, how: Site | ast.Expression | None) -> set[str]:
        wanted = {"batch_size", "BATCH_SIZE", *filter(GENERATOR_NAME.search, self.outline.functions)}
        if isinstance(how, ast.Expression):
            return wanted | names_read(how)
        if how:
            wanted |= names_read(how.function or how.call) - set(self.outline.functions) | names_read(how.call)
        return wanted | {name}

    def _attempt(
        self,
        name: str,
        how: Site | ast.Expression | None,
        with_own_configs: bool,
        sizing: Sizing,
        limit: int,
        tried: list[Any],
    ) -> Built:
        outline, births = self.outline, Births(self.outline, limit)
        models = [each for each in self.candidates if each not in outline.parts_of(name)[1:]]
        program = Program(
            outline, self.imports, sizing, self._wanted(name, how), self.candidates[:1] + [name] if how else models
        )
        during, call = "constructor", name
        torch.manual_seed(self.seed)
        try:
            with births.watching():
                namespace = program.namespace(outline.main)
                torch.set_grad_enabled(True)
                if isinstance(how, ast.Expression):
                    model = eval(compile(how, "<--build>", "eval"), namespace)
                else:
                    model_class = eval(name, program.namespace(outline.home[name]))
                    arguments = Arguments(program, name, model_class)
                    if how:
                        arguments.take_from(how)
                    arguments.complete(with_own_configs)
                    call, births.count = str(arguments), 0
                    if (
                        sizing.changes in tried
                        or limit < MAX_PARAMETERS
                        and sizing.stated.get("context", 0) > _SHORT_CONTEXT
                    ):
                        raise TooBig
                    model = model_class(**arguments.values)
            if not isinstance(model, nn.Module):
                raise NotALanguageModel(f"It is {type(model).__name__}, and not an nn.Module.")
            during = "forward"
            sizing.batch_sizes = [namespace[key] for key in ("batch_size", "BATCH_SIZE") if is_size(namespace.get(key))]
            subject = Subject(model.float())
            discover(subject, sizing, outline)
        except BaseException as error:
            cause = (
                program.failures.get(getattr(error, "name", None) or "", error)
                if isinstance(error, NameError)
                else error
            )
            if isinstance(cause, MemoryError) or "allocate memory" in str(cause):
                cause = TooBig()
            if isinstance(cause, TooBig):
                cause = TooBig()  # with no traceback, which would keep the half-built model alive
            raise NotBuilt(cause, during, call, program.missed) from None
        return Built(subject, program, births, call)
