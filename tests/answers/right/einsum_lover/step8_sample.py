import torch


def next_token_probs(logits, temperature=1.0, top_k=None):
    rank = logits.argsort(-1, descending=True).argsort(-1)
    if temperature == 0:
        return (rank == 0).to(logits.dtype)
    w = ((logits - logits.amax(-1, keepdim=True)) / temperature).exp()
    if top_k is not None:
        w = w * (rank < top_k)
    return torch.einsum("bv,b->bv", w, 1 / w.sum(-1))


@torch.no_grad()
def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    for _ in range(new_tokens):
        p = next_token_probs(model(ids[:, -context:])[:, -1], temperature, top_k)
        gumbel = -(-torch.rand(p.shape, dtype=torch.float64).clamp_min(1e-300).log()).log()
        ids = torch.column_stack([ids, (p.log() + gumbel).argmax(-1)])
    return ids
