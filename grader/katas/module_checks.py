"""What every nn.Module kata is checked for. A kata's own checks call these and give them their names."""

from typing import Any

import torch

from gptkata.grader.engine.judge import properties
from gptkata.grader.engine.judge.trial import TOLERANCE, Failure, Trial
from gptkata.grader.engine.worker import modules
from gptkata.grader.engine.worker.anatomy import Sizes

# Where GELU is involved its two forms must both pass. In 400 trials they differed by a quarter of this at most.
LOOSE = 1e-2


class ModuleUnderTest:
    """One class, built with one set of sizes."""

    def __init__(self, name: str, sizes: Sizes, tolerance: float = TOLERANCE) -> None:
        self.name, self.sizes, self.tolerance = name, sizes, tolerance
        self.witness: ModuleUnderTest | None = None  # other sizes, to tell apart mistakes that coincide at these
        self.built = f"{name}({', '.join(map(str, sizes['args']))})"

    def new_input(self, trial: Trial, batch: int, length: int) -> torch.Tensor:
        if "vocab" in self.sizes:
            return trial.randint(self.sizes["vocab"], batch, length)
        return trial.randn(batch, length, self.sizes["width"])

    def _about(self, *inputs: torch.Tensor) -> str:
        return f"{self.built} on an input " + ", then ".join(str(tuple(x.shape)) for x in inputs)

    def keeps_shape(self, trial: Trial, *shapes: tuple[int, int]) -> None:
        """Feed one instance an input of each (B, T) in turn."""
        inputs = [self.new_input(trial, *shape) for shape in shapes]
        if "vocab" in self.sizes:  # leave ids that don't fit some table to the checks that can tell which
            inputs = [ids % self.sizes["context"] for ids in inputs]
        trial.compare(self.name, self.sizes, inputs, via=modules.shapes, about=self._about(*inputs))

    def outputs(self, trial: Trial, *inputs: torch.Tensor, training: bool = False) -> list[torch.Tensor]:
        arguments = (self.sizes, list(inputs), trial.seed(), training)
        about = self._about(inputs[0]) + (" in training mode" if training else "")
        options: dict[str, Any] = {"about": about, "tolerance": self.tolerance, "evidence": not training}
        return list(trial.run(self.name, *arguments, via=modules.outputs, **options).values())

    def outputs_match(self, trial: Trial, x: torch.Tensor) -> None:
        arguments = (self.sizes, [x], trial.seed())
        trial.compare(self.name, *arguments, via=modules.outputs, about=self._about(x), tolerance=self.tolerance)

    def gradients_match(self, trial: Trial, x: torch.Tensor) -> None:
        arguments = (self.sizes, x, trial.seed())
        trial.compare(self.name, *arguments, via=modules.with_gradients, about=self._about(x), tolerance=self.tolerance)

    def survey(self, trial: Trial) -> dict[str, Any]:
        """What the answer is made of, with the solution's layers under `expected`."""
        return trial.once(self._survey)

    def _survey(self, trial: Trial) -> dict[str, Any]:
        found = trial.run(self.name, self.sizes, trial.seed(), via=modules.survey, about=self.built, evidence=False)
        return found | {"expected": trial.expected["linear layers"]}

    def failure(self, trial: Trial, message: str, mistake: str | None = None) -> Failure:
        """A failure of structure, with the module's behaviour on record in case that says more."""
        try:
            for module in filter(None, (self, self.witness)):
                module.outputs(trial, module.new_input(trial, 2, 5))
        except Failure:
            pass  # the structure is what the learner should hear about first
        return Failure(message, mistake)

    def parameters_all_learn(self, trial: Trial) -> None:
        found = self.survey(trial)
        if found["_rebuilt"]:
            raise Failure(f"{self.built} uses different weights in each forward pass.", "layer-built-in-forward")
        if found["_unregistered"]:
            raise Failure(f"{self.built} uses weights that are not among its parameters().", "unregistered-layers")
        if not found["_steady"]:
            raise Failure(f"{self.built} gives two outputs for one input in eval mode.", "dropout-in-eval")
        width, first = self.sizes["width"], found["linear layers"][:1]
        if not found["_idle"] or found["_idle rows"] % width:  # stray rows are an activation's doing
            return
        part = "part of " if found["_idle rows"] else ""
        message = f"In {self.built}, no gradient reaches {part}{', '.join(found['_idle'][:4])[:200]}."
        if found["_idle matter"]:
            raise self.failure(trial, message, "gradient-cut")
        if "heads" in self.sizes and first and first[0][1] - found["_idle rows"] == 2 * width:
            raise self.failure(trial, message, "projection-reused")
        raise self.failure(trial, message, None if found["_idle rows"] else "unused-layer")

    def has_the_layers(self, trial: Trial) -> None:
        found = self.survey(trial)
        if found["_foreign"]:
            tables = ", and the two tables are (V, d) and (context, d)" if "vocab" in self.sizes else ""
            raise Failure(
                f"{self.built} has a parameter that the checks can't place: {found['_foreign'][0][:200]}. "
                f"Projections must be nn.Linear and norms nn.LayerNorm{tables}."
            )
        if not found["_plain norms"]:
            raise Failure(f"{self.built} has a LayerNorm with no gain, no bias or a large eps.", "bare-norm")
        have, want = ([tuple(layer[:2]) for layer in found[key]] for key in ("linear layers", "expected"))
        if have != want:
            message = f"The linear layers of {self.built}, counting those side by side as one, go {_widths(have)}."
            raise self.failure(trial, f"{message} They should go {_widths(want)}.", self._layout_mistake(have, want))
        if bare := [tuple(layer[:2]) for layer in found["linear layers"] if not layer[2]]:
            raise Failure(f"In {self.built}, there is no bias on the layer that goes {_widths(bare[:1])}.", "no-bias")

    def _layout_mistake(self, have: list[Any], want: list[Any]) -> str | None:
        d = self.sizes["width"]
        if have == [layer for layer in want if layer != (d, d)]:
            return "no-output-projection"
        if (d, 3 * d) in want and have[:1] and have[0][0] == d // self.sizes["heads"] and len(want) == 2:
            return "one-projection-for-all-heads"
        if "heads" in self.sizes and have[:1] == [(d, 3 * d // self.sizes["heads"])]:
            return "head-repeated" if self.name == "CausalSelfAttention" else None
        if have == [(d, 2 * d) if layer == (d, 3 * d) else layer for layer in want]:
            return "projection-reused"
        if len(have) == len(want) and want[-1] == (4 * d, d):
            hidden = have[-1][0]
            if have == [tuple(hidden if size == 4 * d else size for size in layer) for layer in want]:
                return "feed-forward-width"
        return None

    def _changed(self, trial: Trial, x: torch.Tensor, place: Any) -> torch.Tensor:
        other = x.clone()
        if x.is_floating_point():
            other[place] = 2 * trial.randn(*x[place].shape)
        else:
            other[place] = (x[place] + 1) % self.sizes["vocab"]
        return other

    def ignores_the_future(self, trial: Trial) -> None:
        x = self.new_input(trial, 2, 5)
        for training in (False, True):
            before, after = self.outputs(trial, x, self._changed(trial, x, (slice(None), -1)), training=training)
            trial.measured = f"moved by {float((after - before)[:, :-1].abs().max()):.2g}"
            if (position := properties.leaks_to(before, after, changed=4)) is not None:
                mode = " in training mode" if training else ""
                raise Failure(
                    f"In {self.built}{mode}, changing the token at position 4 moves the output at position {position}."
                )

    def keeps_rows_apart(self, trial: Trial) -> None:
        x = self.new_input(trial, 3, 5)
        before, after = self.outputs(trial, x, self._changed(trial, x, 1))
        if properties.other_rows_move(before, after, changed=1):
            raise Failure(f"In {self.built}, changing row 1 of the batch moves the output of another row.")


def _widths(layers: list[Any]) -> str:
    return ", ".join(f"{inputs}→{outputs}" for inputs, outputs in layers[:12]) or "nowhere"
