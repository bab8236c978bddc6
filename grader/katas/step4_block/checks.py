from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.engine.worker import modules
from gptkata.grader.katas.module_checks import LOOSE, ModuleUnderTest


def _feed_forward(width: int) -> ModuleUnderTest:
    return ModuleUnderTest("FeedForward", {"args": (width,), "width": width}, tolerance=5e-4)


def _block(width: int, heads: int) -> ModuleUnderTest:
    return ModuleUnderTest("Block", {"args": (width, heads), "width": width, "heads": heads}, LOOSE)


FEED_FORWARD, OTHER_FEED_FORWARD = _feed_forward(12), _feed_forward(7)
BLOCK, OTHER_BLOCK = _block(24, 4), _block(21, 3)


@check()
def feed_forward_layers(trial: Trial) -> None:
    """FeedForward goes from d to 4d and back"""
    FEED_FORWARD.keeps_shape(trial, (2, 5), (1, 1))
    if not trial.failure:
        FEED_FORWARD.parameters_all_learn(trial)
        FEED_FORWARD.has_the_layers(trial)


@check(feed_forward_layers)
def feed_forward_matches(trial: Trial) -> None:
    """FeedForward has GELU between its layers, and nothing else"""
    FEED_FORWARD.outputs_match(trial, FEED_FORWARD.new_input(trial, 2, 3))
    OTHER_FEED_FORWARD.gradients_match(trial, 2 * OTHER_FEED_FORWARD.new_input(trial, 3, 5))


@check()
def shape(trial: Trial) -> None:
    """the block's output has the input's shape"""
    BLOCK.keeps_shape(trial, (2, 5))
    OTHER_BLOCK.keeps_shape(trial, (1, 1), (3, 6))


@check(shape)
def learns(trial: Trial) -> None:
    """every parameter gets a gradient"""
    BLOCK.parameters_all_learn(trial)


@check(learns)
def layers(trial: Trial) -> None:
    """the block has attention, then the feed-forward layer"""
    BLOCK.has_the_layers(trial)


@check(layers)
def mask_invariance(trial: Trial) -> None:
    """mask invariance: a late token leaves earlier outputs alone"""
    BLOCK.ignores_the_future(trial)


@check(mask_invariance)
def matches(trial: Trial) -> None:
    """each half has its own norm before it and its own residual around it"""
    BLOCK.outputs_match(trial, BLOCK.new_input(trial, 2, 3))
    OTHER_BLOCK.outputs_match(trial, 3 * OTHER_BLOCK.new_input(trial, 3, 9))


@check(matches)
def gradients(trial: Trial) -> None:
    """gradients match the reference, and the input is unchanged"""
    if trial.run(BLOCK.name, BLOCK.sizes, BLOCK.new_input(trial, 2, 3), via=modules.changes_input, like=False):
        raise Failure("After the call, the input is different.", "argument-changed")
    BLOCK.gradients_match(trial, BLOCK.new_input(trial, 2, 5))
