import torch


def attend(q, k, v, past):
    if past is not None:
        k, v = torch.cat([past[0], k], 2), torch.cat([past[1], v], 2)
    T, total = q.size(2), k.size(2)
    seen = torch.ones(T, total, dtype=torch.bool).tril(total - T)
    scores = q @ k.mT / q.size(-1) ** 0.5
    return scores.masked_fill(~seen, -torch.inf).softmax(-1) @ v, (k, v)


def forward(model, ids, cache):
    start = cache[0][0].size(2) if cache else 0
    x = model.tokens(ids) + model.positions(torch.arange(start, start + ids.size(1)))
    updated = []
    for i, block in enumerate(model.blocks):
        mixed, past = attend(*block.qkv(x), cache[i] if cache else None)
        x = block.finish(x, mixed)
        updated.append(past)
    return model.head(x), updated


@torch.no_grad()
def generate(model, ids, new_tokens):
    pieces, cache = [ids], None
    for _ in range(new_tokens):
        logits, cache = forward(model, pieces[-1], cache)
        pieces.append(logits[:, -1:].argmax(-1))
    return torch.cat(pieces, 1)
