from gptkata.grader.engine.judge.trial import Trial, check

from . import probes


def _compare(trial: Trial, *sizes: int) -> None:
    trial.compare("count_parameters", *sizes, via=probes.by_arithmetic)


def _random_sizes(trial: Trial) -> list[int]:
    return [trial.random.randrange(*bounds) for bounds in ((500, 999), (100, 499), (20, 99), (5, 19))]


@check()
def classic(trial: Trial) -> None:
    """the formula gives exactly 462,720 for V 94, T 64, d 96, L 4"""
    _compare(trial, 94, 64, 96, 4)
    if isinstance(count := trial.records[0].got, int):
        trial.measured = f"{count:,}"
    if trial.failure:  # one number could come from many slips, so gather more before naming one
        _other_sizes(trial)
        _compare(trial, *_random_sizes(trial), False)
        if all(isinstance(record.got, int) and record.got == count for record in trial.records):
            trial.failure.mistake = "count-hard-coded"


def _other_sizes(trial: Trial) -> None:
    _compare(trial, 50_257, 1024, 768, 12)
    _compare(trial, *_random_sizes(trial)[:3], 1)
    for _ in range(3):
        _compare(trial, *_random_sizes(trial), True)


@check(classic)
def any_size(trial: Trial) -> None:
    """it holds for GPT-2 small and at random sizes"""
    _other_sizes(trial)


@check(any_size)
def untied(trial: Trial) -> None:
    """an untied head is counted as a matrix of its own"""
    _compare(trial, 94, 64, 96, 4, False)
    for _ in range(3):
        _compare(trial, *_random_sizes(trial), False)
