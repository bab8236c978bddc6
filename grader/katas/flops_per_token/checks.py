from gptkata.grader.engine.judge.trial import Trial, check


def _compare(trial: Trial, *options: bool) -> None:
    """One number could come from many slips, so there are several, at sizes that all differ."""
    for sizes in ((94, 64, 96, 4), (50_257, 1024, 768, 12)):
        trial.compare("flops_per_token", *sizes, *options)
    for layers in (1, trial.random.randrange(5, 19), trial.random.randrange(20, 99)):
        ranges = ((9000, 99_000), (1000, 8999), (100, 999))
        vocab_size, context, width = (trial.random.randrange(*bounds) for bounds in ranges)
        trial.compare("flops_per_token", vocab_size, context, width, layers, *options)


@check()
def forward(trial: Trial) -> None:
    """the forward pass is counted, for GPT-2 small and at random sizes"""
    _compare(trial)
    trial.compare("flops_per_token", 50_257, 1, 768, 12, False)


@check(forward)
def training(trial: Trial) -> None:
    """training adds the backward pass"""
    _compare(trial, True)
