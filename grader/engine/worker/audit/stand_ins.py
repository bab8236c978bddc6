"""What takes the place of packages, configs and tokenizers that the model mentions and the audit does not have."""

import inspect
import pkgutil
import re
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch
from torch import nn

from .sizes import Sizing


class NeedsPackage(Exception):
    pass


def is_installed(dotted: str) -> bool:
    package = dotted.partition(".")[0]
    if package in sys.modules:
        return sys.modules[package] is not None
    return bool(package) and find_spec(package) is not None


class Settings(dict[str, Any]):
    """A config that can be read by attribute or by key."""

    __setattr__ = dict.__setitem__  # type: ignore[assignment]

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the config has no `{name}`")
        return self[name]


class GuessedSettings(Settings):
    """Has whatever it is asked for."""

    def __init__(self, guess: Callable[[str], Any]) -> None:
        vars(self)["_guess"] = guess

    def __missing__(self, name: str) -> Any:
        is_section = re.fullmatch(r"(?i)model|gpt|arch\w*|data|train\w*|\w*(config|params)", name)
        return self.setdefault(name, self if is_section else self._guess(name))

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) if name.startswith("_") else self[name]


class Tokenizer:
    """For a tokenizer, or a table of characters, that would come from data. Each character is one token."""

    def __init__(self, size: int) -> None:
        self.vocab_size = self.n_vocab = size
        self.pad_token_id = self.pad_id = self.eos_token_id = self.bos_token_id = 0
        self.eos_token = self.eos_id = self.eot_token = -1  # so that sampling does not stop early
        self.vocab = self.stoi = self.itos = self

    def __len__(self) -> int:
        return self.vocab_size

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return "a"
        return ord(key) % self.vocab_size if len(key) == 1 else 0

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key]

    def encode(self, text: str, *args: Any, return_tensors: str = "", **options: Any) -> Any:
        ids = [self[character] for character in text]
        return torch.tensor([ids]) if return_tensors else ids

    def __call__(self, text: str, **options: Any) -> Settings:
        return Settings(input_ids=self.encode(text, **options))

    def decode(self, ids: Any, **options: Any) -> str:
        return "a" * len(ids)

    get_vocab_size = get_piece_size = __len__
    __iter__ = None  # which __getitem__ would otherwise make endless


class _KeywordConfig:
    def __init__(self, **settings: Any) -> None:
        vars(self).update(settings)


class _FrameworkModule(nn.Module):
    """As much of a Lightning or Hugging Face base class as a constructor and a forward pass use."""

    device, dtype = torch.device("cpu"), torch.float32

    def __init__(self, config: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__()
        if config is not None:
            self.config = config

    def save_hyperparameters(self, *args: Any, **kwargs: Any) -> None:
        given = inspect.getargvalues(sys._getframe(1))
        settings = Settings({name: given.locals[name] for name in given.args[1:]})
        for value in [given.locals.get(given.keywords or "", {}), *args]:
            settings.update(value if isinstance(value, dict) else getattr(value, "__dict__", {}))
        self.hparams = settings

    def post_init(self) -> None:
        self.apply(self._init_weights)

    def log(self, *args: Any, **kwargs: Any) -> None:
        pass

    init_weights, log_dict, _init_weights = post_init, log, log


class StandIn:
    """A name from another package. If that is installed, it is imported only once the name is really used."""

    __all__: list[str] = []

    def __init__(self, dotted: str, sizing: Sizing, missed: list[str]) -> None:
        self._dotted, self._sizing, self._missed = dotted, sizing, missed

    def _real(self) -> Any:
        return pkgutil.resolve_name(self._dotted) if is_installed(self._dotted) else None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if (
            not is_installed(self._dotted)
            and (name.islower() or name.isupper())
            and not re.search("^get_|_$|func", name)
        ):
            try:
                return self._sizing.guess(name)  # as from a config.py that did not come along
            except KeyError:
                pass
        return StandIn(f"{self._dotted}.{name}", self._sizing, self._missed)

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type, ...]:
        name = self._dotted.rpartition(".")[2]
        if re.search(r"LightningModule|PreTrainedModel", name):
            return (_FrameworkModule,)
        if name.endswith("Mixin"):
            return (type(name, (), {"__init_subclass__": classmethod(lambda cls, **options: None)}),)
        if not self._dotted.startswith("transformers") and (real := self._real()):
            return (real,)
        self._missed.append(self._dotted)
        return (_KeywordConfig,) if re.search(r"Config|Settings|Output|pydantic", self._dotted) else (_FrameworkModule,)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if re.search(r"tqdm$|\.track$|progress_bar$", self._dotted) and args:
            return args[0]
        if self._dotted.endswith("trange"):
            return range(*args)
        if "Output" in self._dotted:
            return Settings(kwargs)
        if not re.search(r"(?i)log|wandb|tqdm|token", self._dotted) and (real := self._real()):
            return real(*args, **kwargs)
        if len(args) == 1 and (inspect.isfunction(args[0]) or inspect.isclass(args[0])):
            return args[0]  # a decorator
        if not re.search(r"(?i)log|wandb|print", self._dotted):
            self._missed.append(self._dotted)
            if any(type(value) is torch.Tensor for value in (*args, *kwargs.values())):
                raise NeedsPackage(self._dotted)
        return StandIn(f".{self._dotted}", self._sizing, self._missed)  # the dot: a result, with nothing to import

    def __getitem__(self, key: Any) -> Any:
        if real := self._real():
            return real[key]
        return getattr(self, key) if isinstance(key, str) else self

    def __iter__(self) -> Any:
        raise NeedsPackage(self._dotted)

    def __len__(self) -> int:
        return int(self._sizing.guess("vocab_size"))
