import torch


@torch.no_grad()
def beam_search(model, prompt, new_tokens, beams, end=None):
    ids, scores, done = prompt[None], torch.zeros(1), torch.tensor([False])
    for _ in range(new_tokens):
        logp = model(ids)[:, -1].log_softmax(-1)
        V = logp.size(1)
        if end is not None:
            logp[done] = -torch.inf
            logp[done, end] = 0
        count = int((~done).sum()) * V + int(done.sum())
        scores, best = (scores[:, None] + logp).flatten().topk(min(beams, count))
        parent, token = best // V, best % V
        ids = torch.cat([ids[parent], token[:, None]], 1)
        done = done[parent] if end is None else token == end
    return ids, scores
