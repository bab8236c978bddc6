import torch


@torch.no_grad()
def speculate(target, draft, ids, lookahead):
    B, n = ids.shape
    qs = []
    for _ in range(lookahead):
        qs.append(draft(ids)[:, -1].softmax(-1))
        ids = torch.cat([ids, torch.multinomial(qs[-1], 1)], 1)
    q = torch.stack(qs + [torch.zeros_like(qs[0])], 1)
    p = target(ids)[:, n - 1 :].softmax(-1)
    guesses = ids[:, n:, None]
    accepted = torch.rand(B, lookahead) * q.gather(2, guesses)[..., 0] < p.gather(2, guesses)[..., 0]
    kept = accepted.long().cumprod(1).sum(1)
    last = torch.multinomial((p - q)[torch.arange(B), kept].clamp(min=0), 1)
    return [row[:m] + tail for row, m, tail in zip(ids[:, n:].tolist(), kept.tolist(), last.tolist())]


def speculative_generate(target, draft, ids, new_tokens, lookahead):
    goal = ids.size(1) + new_tokens
    while ids.size(1) < goal:
        ids = torch.cat([ids, torch.tensor(speculate(target, draft, ids, lookahead))], 1)
    return ids[:, :goal]
