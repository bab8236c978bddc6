"""Works out what to give a model's constructor: what the file gives it, and a guess for the rest."""

import ast
import contextlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

import torch

from .outline import CONFIG_NAME, Site
from .program import Program
from .rewriting import last_name
from .sizes import ESSENTIAL, is_size, role_of
from .slicing import names_read, needed
from .stand_ins import GuessedSettings, Settings, StandIn, Tokenizer

_UNKNOWN = object()
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class CannotGuess(Exception):
    """The argument is the parameter's name."""


def parameters_of(function: Any) -> list[inspect.Parameter]:
    return [each for each in inspect.signature(function).parameters.values() if each.kind not in _VARIADIC]


def settings_of(config: Any) -> dict[str, Any]:
    if isinstance(config, dict):
        return {key: value for key, value in config.items() if isinstance(key, str)}
    if isinstance(config, (int, float, str, list, torch.Tensor, torch.nn.Module, StandIn)) or config is None:
        return {}
    return {name: getattr(config, name, None) for name in dir(config) if not name.startswith(("_", "model_"))}


class Arguments:
    """The keyword arguments for one class, and how to show them."""

    def __init__(self, program: Program, name: str, model_class: type) -> None:
        self.program, self.outline, self.sizing, self.name = program, program.outline, program.sizing, name
        self.parameters = parameters_of(model_class)
        self.catch_all = inspect.getfullargspec(model_class.__init__).varkw  # type: ignore[misc]
        self.globals = program.namespace(self.outline.home[name])
        self.values: dict[str, Any] = {}
        self.labels: dict[str, str] = {}

    def __str__(self) -> str:
        def shown(name: str, value: Any) -> str:
            plain = value is None or isinstance(value, (int, float, str, torch.device))
            return f"{name}={value!r}" if plain else self.labels.get(name, name)

        return f"{self.name}({', '.join(shown(name, value) for name, value in self.values.items())})"

    def take_from(self, site: Site) -> None:
        scope = self._scope_at(site)
        given = [(each.name, value) for each, value in zip(self.parameters, site.call.args, strict=False)]
        for name, expression in [*given, *((keyword.arg, keyword.value) for keyword in site.call.keywords)]:
            value = self._evaluate(expression, site.file, scope)
            if name is None:
                self.values |= value if isinstance(value, dict) else {}
            elif value is not _UNKNOWN and not isinstance(value, (StandIn, GuessedSettings)):
                self.values[name] = value
                self.labels[name] = (
                    f"{last_name(expression.func)}(...)"
                    if isinstance(expression, ast.Call)
                    else last_name(expression) or name
                )
            elif not CONFIG_NAME.search(name):
                with contextlib.suppress(KeyError):
                    self.values[name] = self.sizing.guess(name, self._role(name) or role_of(last_name(expression)))

    def _scope_at(self, site: Site) -> dict[str, Any]:
        """The file's names, and within a function those that it has set by the time of the call."""
        scope = dict(self.program.namespace(site.file))
        if function := site.function:
            for argument, default in zip(function.args.args[::-1], function.args.defaults[::-1], strict=False):
                if (value := self._evaluate(default, site.file, scope)) not in (_UNKNOWN, None):
                    scope[argument.arg] = value
            before = [statement for statement in function.body if statement.lineno < site.call.lineno]
            self.program.run(needed(before, names_read(site.call), self.program.never_call), site.file, scope)
        return scope

    def _evaluate(self, expression: ast.expr, file: str, scope: dict[str, Any]) -> Any:
        assignment = ast.copy_location(ast.Assign([ast.Name("__value__", ast.Store())], expression), expression)
        self.program.run([ast.fix_missing_locations(assignment)], file, scope)
        return scope.pop("__value__", _UNKNOWN)

    def _role(self, name: str) -> str:
        by_name = role_of(name)
        return by_name if by_name and len(name) > 1 else self.outline.role_by_use(self.name, name) or by_name

    def complete(self, with_own_configs: bool) -> None:
        """Fill in what has no value yet."""
        for parameter in self.parameters:
            if parameter.name not in self.values:
                self._note(parameter.name, parameter.default)
        for name, value in self.values.items():
            self._note(name, value)
        from_file = bool(self.values)
        if self.catch_all and not from_file:
            for key in re.findall(
                rf"\b{self.catch_all}(?:\[|\.\w+\()[\"'](\w+)[\"'][\])]", self.outline.source_of(self.name)
            ):
                self.values[key] = self.program.guess_setting(key)
        for parameter in self.parameters:
            name, value = parameter.name, self.values.get(parameter.name, parameter.default)
            if value is parameter.empty or value is None and self._role(name) == "vocab":
                self.values[name] = self._guess(parameter, with_own_configs)
            elif value is False and not from_file and re.search("causal|mask", name):
                self.values[name] = True
        for name, value in self.values.items():
            if self._is_config(name) and not isinstance(value, (int, float, str, Settings)):
                self._fill_gaps(value, name)
            self._note(name, value)
        if not from_file:
            settings = {each.name: self.values.get(each.name, each.default) for each in self.parameters}
            for value in self.values.values():
                settings |= settings_of(value)
            self.sizing.left_off = {name for name, value in settings.items() if value is False}

    def _note(self, name: str, value: Any) -> None:
        for key, setting in (
            ({name: value} | settings_of(value)).items() if value is not inspect.Parameter.empty else ()
        ):
            self.sizing.note(key, setting)

    def _is_config(self, name: str) -> bool:
        return bool(self._read_from(name)) and not self.outline.role_by_use(self.name, name)

    def _read_from(self, name: str) -> set[str]:
        if CONFIG_NAME.search(name) or re.search(rf"\b{name}(\.|\[[\"'])", self.outline.source_of(self.name)):
            return self.outline.settings_read(self.name, name)
        return set()

    def _guess(self, parameter: inspect.Parameter, with_own_configs: bool) -> Any:
        name = parameter.name
        if re.search(r"(?i)tokeni[sz]er", name) or f"len({name})" in self.outline.source_of(self.name):
            return Tokenizer(self.sizing.guess("vocab_size"))
        if self._is_config(name):
            for label, config in self._own_configs(parameter) if with_own_configs else ():
                self.labels[name] = label
                return config
            guessed = GuessedSettings(self.program.guess_setting)
            guessed.update({key: guessed[key] for key in sorted(self._read_from(name))})
            return guessed
        for known in (name, name.upper()):
            if isinstance(self.globals.get(known), (int, float, str)) and len(name) > 1:
                return self.globals[known]
        taken = {self._role(each.name) for each in self.parameters if each is not parameter}
        role = self._role(name)
        if (
            len(name) <= 2
            and not self.outline.role_by_use(self.name, name)
            and (role in taken or not role and name != "p")
        ):
            role = next((role for role in ESSENTIAL if role not in taken), "inner width")
        try:
            return self.sizing.guess(name, role)
        except KeyError:
            if (choice := self.outline.first_choice(name)) is not None or "Optional" in str(parameter.annotation):
                return self.sizing.guesses.setdefault(name, choice)
            if "bool" in str(parameter.annotation):
                return self.sizing.guesses.setdefault(name, False)
            if "heads" not in taken and "heads" not in self.sizing.stated:
                return self.sizing.guess(name, "heads")
            if self.outline.is_number(name):
                return self.sizing.guess_number(name)
            if not re.search(rf"\b{name}\b.*\b{name}\b", self.outline.source_of(self.name), re.DOTALL):
                return None  # it is never used
            raise CannotGuess(name) from None

    def _own_configs(self, parameter: inspect.Parameter) -> Iterator[tuple[str, Any]]:
        """The file's config objects, dicts and classes, those that have most of what the model reads first."""
        read = self._read_from(parameter.name)
        known = {name: value for module in self.program.modules.values() for name, value in vars(module).items()}
        ranked: list[tuple[bool, int, bool, int, str]] = []
        for name, value in known.items():
            is_own_class = isinstance(value, type) and name in self.outline.classes and not self.outline.is_module(name)
            if name.startswith("__") or not (is_own_class or isinstance(value, dict) or CONFIG_NAME.search(name)):
                continue
            has = set(re.findall(r"\w+", self.outline.source_of(name))) if is_own_class else set(settings_of(value))
            if 2 * len(has & read) >= len(read) or name == parameter.annotation:
                ranked.append((name == parameter.annotation, len(has & read), not is_own_class, -len(ranked), name))
        for *_, name in sorted(ranked, reverse=True):
            if not isinstance(known[name], type):
                yield name, known[name]
                continue
            with contextlib.suppress(Exception):
                unset = [
                    each.name
                    for each in parameters_of(known[name])
                    if each.default is each.empty or role_of(each.name) == "vocab" and not is_size(each.default)
                ]
                for each in parameters_of(known[name]):
                    self.sizing.note(each.name, each.default)
                yield (
                    f"{name}(...)" if unset else f"{name}()",
                    known[name](**{key: self.program.guess_setting(key) for key in unset}),
                )

    def _fill_gaps(self, config: Any, parameter: str) -> None:
        """A script often sets the vocabulary's size on its config only once it has read the data."""
        has = settings_of(config)
        for key in sorted(self._read_from(parameter)):
            role = role_of(key)
            given_otherwise = any(role_of(other) == role and is_size(value) for other, value in has.items())
            if role in ESSENTIAL and not given_otherwise and has.get(key) in (None, -1, 0):
                with contextlib.suppress(AttributeError, TypeError):
                    setter = (
                        dict.__setitem__
                        if isinstance(config, dict)
                        else setattr
                        if isinstance(config, type)
                        else object.__setattr__
                    )
                    setter(config, key, self.sizing.guess(key))  # type: ignore[operator]
