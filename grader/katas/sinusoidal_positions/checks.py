from gptkata.grader.engine.judge.trial import Trial, check
from gptkata.grader.katas.function_checks import blame_look_alike, blame_short_table, is_differentiable_and_pure


@check()
def table(trial: Trial) -> None:
    """each pair of channels is the sine and cosine of one angle"""
    for length, width in ((3, 4), (7, 10), (1, 6), (5, 2), (trial.random.randrange(33, 60), 32)):
        trial.compare("sinusoidal_table", length, width)
    if trial.failure:
        growing = trial.reference("sinusoidal_table", 3, 4, 1e-4)
        blame_look_alike(trial, trial.records[0], growing, "sinusoid-frequencies-grow")


@check(table)
def base(trial: Trial) -> None:
    """the base sets the frequencies"""
    for value in (100.0, trial.random.uniform(20, 80)):  # at the same sizes, so that a stored table goes stale
        trial.compare("sinusoidal_table", 5, 8, value)


@check(base)
def odd_width(trial: Trial) -> None:
    """an odd width ends with a sine"""
    trial.compare("sinusoidal_table", 4, 5, 100.0)
    trial.compare("sinusoidal_table", 6, 3)
    trial.compare("sinusoidal_table", 3, 1)


@check(odd_width)
def added(trial: Trial) -> None:
    """every sequence of a batch gets the same positions added"""
    for shape in ((1, 3, 4), (2, 5, 6), (4, 4, 7), (3, 1, 8)):
        trial.compare("add_positions", trial.randn(*shape))


@check(added)
def offset(trial: Trial) -> None:
    """the offset is the position of the first token"""
    trial.compare("add_positions", trial.randn(1, 1, 4), 3)
    trial.compare("add_positions", trial.randn(2, 5, 6), trial.random.randrange(7, 40))
    # Out here float32 rounds an angle by up to 1e-3.
    trial.compare("add_positions", trial.randn(2, 5, 6), trial.random.randrange(4900, 4996), tolerance=5e-3)
    blame_short_table(trial, "sinusoid-table-too-short")


@check(offset)
def gradients(trial: Trial) -> None:
    """gradients flow back to x, which is left unchanged"""
    is_differentiable_and_pure(trial, "add_positions", trial.randn(2, 5, 6), 3)
