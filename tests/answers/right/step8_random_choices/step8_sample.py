# right: random_choices
import math
import random

import torch
import torch.nn.functional as F


def next_token_probs(logits, temperature=1.0, top_k=None):
    if temperature == 0:
        return F.one_hot(logits.argmax(-1), logits.size(-1)).to(logits.dtype)
    z = logits / temperature
    if top_k is not None:
        v, i = z.topk(min(top_k, z.size(-1)))
        z[z < v[:, [-1]]] = -math.inf
    return z.softmax(-1)


@torch.no_grad()
def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    for _ in range(new_tokens):
        p = next_token_probs(model(ids[:, -context:])[:, -1], temperature, top_k)
        ids = torch.cat([ids, torch.tensor([random.choices(range(len(r)), r) for r in p.tolist()])], 1)
    return ids
