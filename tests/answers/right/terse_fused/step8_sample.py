import torch


def next_token_probs(logits, temperature=1.0, top_k=None):
    v, i = logits.topk(min(top_k or 1 << 30, logits.size(-1)) if temperature else 1)
    return torch.zeros_like(logits).scatter(-1, i, (v / (temperature or 1)).softmax(-1))


def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    for _ in range(new_tokens):
        ids = torch.hstack([ids, next_token_probs(model(ids[:, -context:])[:, -1], temperature, top_k).multinomial(1)])
    return ids
