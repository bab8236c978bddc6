from gptkata.grader.engine.judge.trial import Trial, check


@check()
def cache(trial: Trial) -> None:
    """the cache holds a key and a value for each token, layer and KV head"""
    trial.compare("kv_cache_bytes", 1, 1024, 12, 768, 12, 12, 2)
    for heads, kv_heads, number_bytes in ((32, 8, 2), (12, 1, 4), (20, 20, 1), (21, 3, 4)):
        batch, tokens, layers = (trial.random.randrange(*bounds) for bounds in ((5, 8), (500, 9000), (33, 48)))
        width = heads * trial.random.choice((48, 80, 96, 128))
        trial.compare("kv_cache_bytes", batch, tokens, layers, width, heads, kv_heads, number_bytes)


def _train(trial: Trial, frozen: bool) -> None:
    for number_bytes, optimizer_states in ((4, 2), (2, 2), (4, 0), (2, 0), (2, 1), (4, 1)):
        parameters = trial.random.randrange(10**8, 10**10)
        trainable = trial.random.randrange(10**5, 10**7) if frozen else parameters
        trial.compare("training_bytes", parameters, trainable, number_bytes, optimizer_states)


@check()
def full_training(trial: Trial) -> None:
    """training counts weights, gradients, states and any master copy"""
    _train(trial, frozen=False)


@check(full_training)
def frozen_weights(trial: Trial) -> None:
    """a frozen weight costs only its own bytes"""
    _train(trial, frozen=True)
    trial.compare("training_bytes", 124_439_808, 0, 2, 2)
