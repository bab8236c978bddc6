from typing import Any

from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.attention_checks import projection, qkv
from gptkata.grader.katas.function_checks import is_differentiable_and_pure


def _grouped(trial: Trial, batch: int, heads: int, kv_heads: int, length: int, size: int) -> list[Any]:
    return [trial.randn(batch, count, length, size) for count in (heads, kv_heads, kv_heads)]


def _layer(trial: Trial, batch: int, heads: int, kv_heads: int, length: int, size: int) -> list[Any]:
    width, narrow = heads * size, kv_heads * size
    weights = [projection(trial, width, outputs) for outputs in (width, narrow, narrow, width)]
    return [trial.randn(batch, length, width), *weights, heads, kv_heads]


@check()
def ungrouped(trial: Trial) -> None:
    """with g = h it is ordinary causal attention"""
    trial.compare("grouped_attention", *qkv(trial, 1, 1, 3, 5))
    trial.compare("grouped_attention", *qkv(trial, 2, 3, 7, 5))


@check(ungrouped)
def groups(trial: Trial) -> None:
    """neighbouring query heads share keys and values"""
    for sizes in ((1, 6, 2, 4, 5), (2, 12, 3, 7, 5), (3, 4, 1, 6, 2), (3, 8, 4, 1, 5), (1, 4, 2, 70, 3)):
        trial.compare("grouped_attention", *_grouped(trial, *sizes))


@check(groups)
def layer(trial: Trial) -> None:
    """the layer projects to fewer key-value heads, and merges all h"""
    for sizes in ((1, 6, 2, 4, 5), (2, 12, 3, 7, 5), (3, 4, 1, 6, 2), (2, 3, 3, 1, 5)):
        trial.compare("grouped_layer", *_layer(trial, *sizes))


@check(layer)
def gradients(trial: Trial) -> None:
    """gradients reach every argument, and none is changed"""
    is_differentiable_and_pure(trial, "grouped_attention", *_grouped(trial, 4, 6, 2, 7, 5))
    is_differentiable_and_pure(trial, "grouped_layer", *_layer(trial, 4, 6, 2, 7, 5))
