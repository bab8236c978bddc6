from functools import partial
from itertools import islice

import torch
from torch.distributions import Categorical
from utils import evaluating


def keep_top(logits, k):
    threshold = logits.kthvalue(max(1, logits.size(-1) - k + 1), dim=-1, keepdim=True).values
    return logits.masked_fill(logits < threshold, -torch.inf)


def build_processors(temperature, top_k):
    if temperature < 0:
        raise ValueError("temperature must not be negative")
    if temperature == 0:
        yield partial(keep_top, k=1)
        return
    if top_k is not None:
        yield partial(keep_top, k=top_k)
    yield lambda logits: (logits - logits.amax(-1, keepdim=True)) / temperature


def next_token_probs(logits, temperature=1.0, top_k=None):
    for process in build_processors(temperature, top_k):
        logits = process(logits)
    return logits.softmax(-1)


def stream(model, ids, context, **options):
    window = ids[:, -context:]
    while True:
        token = Categorical(probs=next_token_probs(model(window)[:, -1], **options)).sample()[:, None]
        yield token
        window = torch.cat([window, token], 1)[:, -context:]


def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    with evaluating(model), torch.inference_mode():
        tokens = list(islice(stream(model, ids, context, temperature=temperature, top_k=top_k), new_tokens))
    return torch.cat([ids, *tokens], 1)
