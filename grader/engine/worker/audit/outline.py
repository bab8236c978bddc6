"""What can be told about the files without running them."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import FrameType

from .rewriting import GUESS, SIZE, Rewriter, last_name, parameter_names
from .sizes import SMALL, role_of
from .slicing import names_read, simple_statements, unguarded

Place = tuple[str, int]  # file and line
CONFIG_NAME = re.compile(r"(?i)conf|cfg|args$|param|^hp|^opts?$|options|settings|^c$")
_ATTENTION = re.compile(r"(?i)attention|attn|Transformer(En|De)coder|\bq\b|query|qkv")
_MODEL_NAME = re.compile(r"(?i)gpt|lm|language|llama|transformer|model|decoder")
_OTHER_TASK = re.compile(r"(?i)classif|question|doubleheads|reward|critic|encoder|bert|vision|vit$|embed|bigram")
_MODEL_VARIABLE = re.compile(r"(?i)^(self|m|net|lm|forward)$|model|gpt|transformer")


@dataclass(frozen=True)
class Site:
    """A place where the file calls a class."""

    file: str
    call: ast.Call
    function: ast.FunctionDef | None


def _is_model_class(node: ast.stmt) -> bool:
    return isinstance(node, ast.ClassDef) and any(getattr(each, "name", "") == "forward" for each in node.body)


class Outline:
    def __init__(self, files: dict[str, str], main: str) -> None:
        self.main, self.folder = main, os.getcwd() + os.sep
        self.lines = {name: text.split("\n") for name, text in files.items()}
        self.text = "\n".join(files.values())
        # The main file comes last, so that its classes win over others of the same name.
        self.trees = {name: ast.parse(files[name], self.folder + name) for name in sorted(files, key=main.__eq__)}
        self.classes: dict[str, ast.ClassDef] = {}
        self.home: dict[str, str] = {}
        for file in self.trees:
            for node in simple_statements(self.statements(file)):
                if isinstance(node, ast.ClassDef):
                    self.classes[node.name], self.home[node.name] = node, file
        for tree in self.trees.values():
            Rewriter(self.classes).visit(tree)
        self.nodes = {name: list(ast.walk(tree)) for name, tree in self.trees.items()}

    def statements(self, file: str) -> list[ast.stmt]:
        """The top level. If all the classes are inside a function such as `main`, its body counts too."""
        top = list(unguarded(self.trees[file].body))
        if any(map(_is_model_class, simple_statements(top))):
            return top
        functions = [each for each in top if isinstance(each, ast.FunctionDef) and any(map(_is_model_class, each.body))]
        return top + [statement for function in functions for statement in function.body]

    def every(self, kind: type) -> list:
        return [node for nodes in self.nodes.values() for node in nodes if isinstance(node, kind)]

    def place(self, frame: FrameType | None = None) -> Place | None:
        """The innermost of the user's lines that is running now."""
        frame = frame or sys._getframe(1)
        while frame and not frame.f_code.co_filename.startswith(self.folder):
            frame = frame.f_back
        return (frame.f_code.co_filename.removeprefix(self.folder), frame.f_lineno) if frame else None

    def source_of(self, name: str) -> str:
        node = self.classes.get(name)
        return "\n".join(self.lines[self.home[name]][node.lineno - 1 : node.end_lineno]) if node else ""

    @cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        statements = (node for file in self.trees for node in simple_statements(self.statements(file)))
        return {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}

    @cached_property
    def trainers(self) -> set[str]:
        """The functions that train, directly or not."""
        found = {name for name, node in self.functions.items() if "backward" in map(last_name, ast.walk(node))}
        while more := {name for name, node in self.functions.items() if names_read(node) & found} - found:
            found |= more
        return found

    def is_module(self, name: str, depth: int = 0) -> bool:
        bases = [last_name(base) for base in self.classes[name].bases]
        if any(
            base in self.classes and base != name and depth < 9 and self.is_module(base, depth + 1) for base in bases
        ):
            return True
        foreign = [base for base in bases if base not in self.classes or base == name]
        return any(re.search(r"(?<!Data)Module|Sequential|PreTrainedModel", base) for base in foreign) or (
            bool(foreign) and "def forward(self" in self.source_of(name)
        )

    @cached_property
    def _mentions(self) -> dict[str, set[str]]:
        known = self.classes | self.functions
        return {name: set(map(last_name, ast.walk(node))) & set(known) for name, node in known.items()}

    def parts_of(self, name: str) -> list[str]:
        """The class, and the classes and functions that it mentions, directly or not."""
        reached = [name]
        for each in reached:
            reached += sorted(self._mentions.get(each, set()) - set(reached))
        return reached

    def has_attention(self, name: str) -> bool:
        return any(_ATTENTION.search(self.source_of(part)) for part in self.parts_of(name))

    def candidates(self) -> list[str]:
        """The classes that could be a language model, the likeliest first."""
        modules = [name for name in self.classes if self.is_module(name)]
        sources = {name: "".join(map(self.source_of, self.parts_of(name))) for name in modules}
        fitting = [name for name in modules if re.search(r"(?i)embed|vocab|wte|one_hot", sources[name])]
        inner = {part for name in fitting for part in self.parts_of(name)[1:] if name not in self.parts_of(part)}

        def rank(name: str) -> tuple[int, ...]:
            built = [site.call.lineno for site in self.sites(name) if site.file == self.main and name not in inner]
            return (
                bool(re.search(r"Embedding\b|(?i:vocab)", sources[name])),
                self.has_attention(name),
                not _OTHER_TASK.search(name) or "generate" in self.source_of(name),
                name not in inner,
                self.home[name] == self.main or bool(built),
                bool(built),
                bool(_MODEL_NAME.search(name)),
                max(built, default=self.classes[name].lineno),
            )

        return sorted(fitting, key=rank, reverse=True)

    @cached_property
    def _calls(self) -> list[Site]:
        def calls(node: ast.AST, file: str, function: ast.FunctionDef | None) -> Iterator[Site]:
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.Call):
                    yield Site(file, child, function)
                yield from calls(child, file, child if isinstance(child, ast.FunctionDef) else function)

        return [site for file, tree in self.trees.items() for site in calls(tree, file, None)]

    def sites(self, name: str) -> list[Site]:
        """Where the class is built, the main file's last place first. A call of an earlier version does not count."""
        node, home = self.classes[name], self.home[name]
        return [
            site
            for site in reversed(self._calls)
            if last_name(site.call.func) == name
            and (
                site.file != home
                or site.call.lineno > (node.end_lineno or 0)
                or site.function
                and site.call.lineno < node.lineno
            )
        ]

    def example_call(self, name: str) -> str:
        """A call of the class for the user to adapt."""

        def value(parameter: str) -> object:
            config = next((each for each in self.classes if CONFIG_NAME.search(each)), None)
            return f"{config}()" if config and CONFIG_NAME.search(parameter) else SMALL.get(role_of(parameter), "...")

        names = parameter_names(self.classes[name]) if name in self.classes else []
        methods = self.classes[name].body if names else []
        optional = sum(
            len(each.args.defaults) for each in methods if isinstance(each, ast.FunctionDef) and each.name == "__init__"
        )
        names = [each for at, each in enumerate(names) if at < len(names) - optional or value(each) != "..."]
        return f"{name}({', '.join(f'{each}={value(each)}' for each in names[:8])})"

    def model_calls(self, name: str) -> list[ast.Call]:
        """Where the file seems to run the model of this class."""
        own = set(ast.walk(self.classes[name])) if name in self.classes else set()
        in_modules = {node for each in self.classes if self.is_module(each) for node in ast.walk(self.classes[each])}
        return [
            call
            for call in self.every(ast.Call)
            if _MODEL_VARIABLE.search(called := last_name(call.func))
            and called not in self.classes | self.functions
            and call.args
            and (call in own if called in ("self", "forward") and call in in_modules else call not in own)
            and not re.search(r"_(model|gpt)|model_|^[A-Z]", called)
        ]

    def settings_read(self, name: str, parameter: str) -> set[str]:
        """The attributes and keys that the class and its parts read from a config."""
        known = self.classes | self.functions
        nodes = [node for part in self.parts_of(name) for node in ast.walk(known[part])]
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        return {
            last_name(node)
            for node in nodes
            if isinstance(node, (ast.Attribute, ast.Subscript))
            and isinstance(node.ctx, ast.Load)
            and node not in called
            if (owner := last_name(node.value)) == parameter or CONFIG_NAME.search(owner)
        } - {"", "__dict__"}

    def first_choice(self, setting: str) -> str | None:
        """For a setting that picks among named variants: the first name that the code compares it with."""
        for node in self.every(ast.Compare):
            if last_name(node.left) == setting and not re.search(r"device|model_?type", setting):
                words = [each.value for each in ast.walk(node.comparators[0]) if isinstance(each, ast.Constant)]
                if word := next((each for each in words if isinstance(each, str) and each != "none"), None):
                    return word
        return None

    def is_number(self, setting: str) -> bool:
        """Whether the code declares it as one, computes with it, or sizes a layer by it."""
        declared = [(each.arg, each.annotation) for each in self.every(ast.arg)]
        declared += [(last_name(each.target), each.annotation) for each in self.every(ast.AnnAssign)]
        if any(name == setting and last_name(kind) in ("int", "float") for name, kind in declared):
            return True
        uses = [side for each in self.every(ast.BinOp) for side in (each.left, each.right)]
        for call in self.every(ast.Call):
            uses += call.args[:2] if last_name(call.func) in ("Linear", "Embedding", "LayerNorm", "range") else []
        return any(last_name(each) == setting for each in uses if not isinstance(each, ast.Constant))

    def role_by_use(self, name: str, parameter: str) -> str:
        """For a parameter whose name says little: what the constructor does with it."""
        calls = sorted(
            (node for node in ast.walk(self.classes[name]) if isinstance(node, ast.Call) and node.args),
            key=lambda call: (call.lineno, call.col_offset),
        )
        tables = [call for call in calls if last_name(call.func) == "Embedding"]
        uses = [("width", call.args[-1]) for call in tables if len(call.args) == 2]
        uses += [(role, call.args[0]) for role, call in zip(("vocab", "context"), tables, strict=False)]
        uses += [("layers", call.args[0]) for call in calls if last_name(call.func) == "range"]
        return next((role for role, value in uses if last_name(value) == parameter), "")

    def settings_in(self, file: str) -> set[str]:
        """The top-level names that hold a size or a config."""
        names = {name for name in self.classes if not self.is_module(name) and self.holds_sizes(name)}
        for node in simple_statements(self.statements(file)):
            if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
                name = last_name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
                read = names_read(node.value)
                is_plain = all(each in (SIZE, GUESS, "dict", "torch") or self._makes_settings(each) for each in read)
                if is_plain and (role_of(name) or SIZE in read):
                    names.add(name)
        return names

    def holds_sizes(self, name: str) -> bool:
        return bool(CONFIG_NAME.search(name) or {"dataclass", SIZE} & names_read(self.classes[name]))

    def _makes_settings(self, name: str) -> bool:
        if name in self.classes:
            return not self.is_module(name) and self.holds_sizes(name)
        return bool(re.search(r"Namespace|Dict$|^types$|^argparse$", name))
