"""Edits a file's syntax tree so that it runs small, in float32 and on the CPU. Line numbers stay as they are."""

import ast
import re

from .sizes import role_of

SIZE, GUESS = "__audit_size__", "__audit_guess__"
VOCABULARY_NAME = re.compile(
    r"(?i)(chars|characters|alphabet|stoi|itos|vocab(ulary)?|tokeni[sz]er|(2|_to_)(id|idx|ix|index|int|char|token|word))$"
)
_ACCELERATOR = re.compile(r"(cuda|mps|xpu)(:\d*)?")
_GPT2_VOCABULARIES = (50257, 50304)
_TORCH_NAMES = {"bfloat16": "float32", "float16": "float32", "half": "float32", "empty": "zeros"}
_METHODS = {"cuda": "cpu", "half": "float", "bfloat16": "float", "pin_memory": "cpu"}


def last_name(node: ast.AST | None) -> str:
    """`c` for `a.b.c`, `a["c"]` and `"c"`."""
    if isinstance(node, ast.Subscript):
        return last_name(node.slice) if isinstance(node.slice, ast.Constant) else ""
    name = getattr(node, "attr", None) or getattr(node, "id", None) or getattr(node, "value", None)
    return name if isinstance(name, str) else ""


def _is_literal(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_literal(node.left) and _is_literal(node.right)
    return isinstance(node, ast.Constant) and type(node.value) is int


def _comes_from_data(node: ast.AST) -> bool:
    return any(
        isinstance(part, ast.Call)
        or isinstance(part, ast.Attribute)
        and re.search(r"(?i)tok|enc|data", last_name(part.value))
        for part in ast.walk(node)
    )


def parameter_names(definition: ast.ClassDef) -> list[str]:
    for node in definition.body:
        if isinstance(node, ast.FunctionDef) and node.name == "__init__":
            return [argument.arg for argument in node.args.args[1:]]
    return [last_name(node.target) for node in definition.body if isinstance(node, ast.AnnAssign)]


class Rewriter(ast.NodeTransformer):
    def __init__(self, classes: dict[str, ast.ClassDef]) -> None:
        self.classes = classes
        self.in_class = self.in_method = False

    def _sized(self, name: str, value: ast.expr) -> ast.expr:
        """`value`, which is given to something called `name`, visited."""
        role = role_of(name) if name else ""
        if role and _is_literal(value):
            return self._call(SIZE, value, ast.Constant(name), value)
        if (
            role == "vocab"
            and not self.in_method
            and re.search(r"(?i)size|len|^n|^v$", name)
            and _comes_from_data(value)
        ):
            return self._call(GUESS, value, ast.Constant(name))
        visited: ast.expr = self.visit(value)
        return visited

    @staticmethod
    def _call(function: str, place: ast.expr, *arguments: ast.expr) -> ast.expr:
        call = ast.Call(ast.Name(function, ast.Load()), list(arguments), [])
        return ast.fix_missing_locations(ast.copy_location(call, place))

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        outer, self.in_class = self.in_class, True
        self.generic_visit(node)
        self.in_class = outer
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self.in_method = self.in_method, self.in_class
        self.generic_visit(node)
        self.in_method = outer
        return node

    def visit_arguments(self, node: ast.arguments) -> ast.AST:
        named = [*node.posonlyargs, *node.args][::-1]
        node.defaults = [self._sized(arg.arg, value) for arg, value in zip(named, node.defaults[::-1], strict=False)][
            ::-1
        ]
        node.kw_defaults = [
            value and self._sized(arg.arg, value) for arg, value in zip(node.kwonlyargs, node.kw_defaults, strict=True)
        ]
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target, value = node.targets[0], node.value
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            value.elts = [self._sized(last_name(a), b) for a, b in zip(target.elts, value.elts, strict=True)]
        else:
            node.value = self._sized(last_name(target), value)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        value = node.value
        if isinstance(value, ast.Call) and last_name(value.func).lower() == "field":
            self._size_default(value, last_name(node.target))
            value.args = [self._sized(last_name(node.target), each) for each in value.args]
        elif value:
            node.value = self._sized(last_name(node.target), value)
        return node

    def _size_default(self, call: ast.Call, name: str) -> None:
        for keyword in call.keywords:
            keyword.value = self._sized(name if keyword.arg == "default" else "", keyword.value)

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        names = [last_name(key) if isinstance(key, ast.Constant) else "" for key in node.keys]
        node.values = [
            self._sized(name * (len(name) > 1), value) for name, value in zip(names, node.values, strict=True)
        ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called = last_name(node.func)
        if called == "len" and node.args and VOCABULARY_NAME.search(getattr(node.args[0], "id", "")):
            return self._call(GUESS, node, ast.Constant("vocab_size"))  # it comes from data that is not read
        if called == "add_argument":
            self._size_default(node, max(map(last_name, node.args), key=len, default="").lstrip("-").replace("-", "_"))
            return node
        if isinstance(node.func, ast.Attribute) and called in _METHODS:
            node.func.attr, node.args, node.keywords = _METHODS[called], [], []
        node.func = self.visit(node.func)
        names = parameter_names(self.classes[called]) if called in self.classes else []
        names = [name * (name not in ("n", "l")) for name in names]  # these could count anything
        if called in ("get", "getattr") and len(node.args) > 1:
            names = [""] * (len(node.args) - 1) + [last_name(node.args[-2])]
        node.args = [
            self._sized(name, value) for name, value in zip(names + [""] * len(node.args), node.args, strict=False)
        ]
        for keyword in node.keywords:
            keyword.value = self._sized(keyword.arg or "", keyword.value)
        return node

    def _visit_repeated(self, node: ast.ListComp | ast.GeneratorExp) -> ast.AST:
        """The 12 in `[Block() for _ in range(12)]` counts layers."""
        self.generic_visit(node)
        counter = node.generators[0].iter
        if re.search(r"Block|Layer$", last_name(getattr(node.elt, "func", None))) and isinstance(counter, ast.Call):
            if last_name(counter.func) == "range" and len(counter.args) == 1 and _is_literal(counter.args[0]):
                counter.args = [self._sized("layers", counter.args[0])]
        return node

    visit_ListComp = visit_GeneratorExp = _visit_repeated

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """`assert x.dtype == torch.bfloat16` must go on holding."""
        node.test = self.generic_visit(node.test) if isinstance(node.test, ast.Compare) else self.visit(node.test)  # type: ignore[assignment]
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        return node  # `device == "cuda"` must come out false

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str) and _ACCELERATOR.fullmatch(node.value):
            node.value = "cpu"
        return self._sized("vocab_size", node) if node.value in _GPT2_VOCABULARIES else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        is_device = node.values and last_name(node.values[0]) == "cuda:"
        return ast.copy_location(ast.Constant("cpu"), node) if is_device else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if last_name(node.value) == "torch":
            node.attr = _TORCH_NAMES.get(node.attr, node.attr)
        return self.generic_visit(node)
