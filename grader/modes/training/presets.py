"""The presets, and the plan of one run. No torch."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from gptkata.grader.modes.training.shape import Shape, training_bytes
from gptkata.grader.results import UsageProblem

Level = Literal["character", "word"]
MAX_TRAINING_GB = 16


@dataclass(frozen=True)
class Recipe:
    """With no weight decay, AdamW is Adam."""

    steps: int
    batch_size: int
    learning_rate: float
    beta2: float = 0.999
    weight_decay: float = 0.0
    clip: float | None = None
    warm_up: float = 0.0  # the share of the steps over which the rate rises from nothing
    cool_down: float = 0.0  # and over which it falls to nothing at the end

    def rate_at(self, step: int) -> float:
        """For the update that follows `step` earlier ones."""
        rising = (step + 1) / max(self.warm_up * self.steps, 1)
        falling = (self.steps - step) / max(self.cool_down * self.steps, 1)
        return self.learning_rate * min(rising, 1, falling)


@dataclass(frozen=True)
class Plan:
    preset: str
    level: Level
    shape: Shape
    recipe: Recipe
    held_out: float
    opening: str  # what a sample starts from when there is no prompt
    seed: int = 0
    text_file: str | None = None

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Plan:
        """The inverse of `dataclasses.asdict`."""
        nested: dict[str, Any] = {"shape": Shape(**data["shape"]), "recipe": Recipe(**data["recipe"])}
        return cls(**data | nested)

    def check_size(self) -> None:
        gigabytes = training_bytes(self.shape, self.recipe.batch_size) / 1e9
        if gigabytes > MAX_TRAINING_GB:
            raise UsageProblem(
                f"Training at these sizes would take about {gigabytes:,.0f} GB, past the limit of {MAX_TRAINING_GB} GB."
                " Lower --batch-size, --context, --width or --layers."
            )


PRESETS = {
    "docs": Plan(
        "docs",
        "character",
        Shape(94, 64, 96, 4, 4),
        Recipe(600, 32, 3e-3, beta2=0.95, weight_decay=0.01, clip=1.0, warm_up=0.1, cool_down=0.3),
        held_out=0.1,
        opening="Return the",
    ),
    "phrase": Plan(
        "phrase",
        "character",
        Shape(13, 24, 32, 2, 2, qkv_bias=False, output_bias=False, tied=False, default_init=True),
        Recipe(600, 16, 3e-3),
        held_out=0,
        opening="attention",
    ),
    "words": Plan(
        "words",
        "word",
        Shape(64, 32, 64, 4, 3, qkv_bias=False, tied=False, head_bias=True, relu=True),
        Recipe(500, 32, 1e-3),
        held_out=0,
        opening="the",
    ),
}
SHAPES = {name: plan.shape for name, plan in PRESETS.items()} | {"gpt2": Shape(50_257, 1024, 768, 12, 12)}


@dataclass(frozen=True)
class Wishes:
    """What was asked for, where None leaves it to the preset or to the run that is resumed."""

    preset: str | None = None
    text_file: str | None = None
    seed: int | None = None
    sizes: dict[str, int | None] = field(default_factory=dict)  # fields of Shape
    recipe: dict[str, Any] = field(default_factory=dict)  # fields of Recipe

    def applied_to(self, plan: Plan) -> Plan:
        recipe = replace(plan.recipe, **{name: value for name, value in self.recipe.items() if value is not None})
        if not 0 < recipe.learning_rate < 1e38:  # the end of float32
            raise UsageProblem(f"The learning rate must be above 0 and below 1e38, not {recipe.learning_rate:g}.")
        return replace(
            plan,
            shape=plan.shape.changed(**self.sizes),
            recipe=recipe,
            seed=plan.seed if self.seed is None else self.seed,
            text_file=self.text_file or plan.text_file,
        )

    def new_plan(self) -> Plan:
        plan = self.applied_to(PRESETS[self.preset or "docs"])
        return replace(plan, held_out=0.1) if plan.text_file else plan

    def resumed_plan(self, stored: Plan) -> Plan:
        """Only the number of steps may change, and the place of the text."""
        plan = replace(self.applied_to(stored), preset=self.preset or stored.preset)
        old, new = ({"preset": p.preset, "seed": p.seed} | asdict(p.shape) | asdict(p.recipe) for p in (stored, plan))
        for name in old:
            if name != "steps" and old[name] != new[name]:
                raise UsageProblem(
                    f"That run has --{name.replace('_', '-')} {old[name]}, and can't go on with {new[name]}."
                    " Leave out the option, or leave out --resume to start a new run."
                )
        return plan
