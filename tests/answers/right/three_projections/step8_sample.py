import torch
import torch.nn.functional as F


def next_token_probs(logits, temperature=1.0, top_k=None):
    V = logits.size(-1)
    if temperature == 0:
        return F.one_hot(logits.argmax(dim=-1), V).to(logits.dtype)
    z = logits / temperature
    if top_k is not None:
        k = min(top_k, V)
        floor = torch.topk(z, k, dim=-1).values[:, -1:]
        z = z.masked_fill(z < floor, float("-inf"))
    return torch.softmax(z, dim=-1)


@torch.no_grad()
def generate(model, ids, new_tokens, context, temperature=1.0, top_k=None):
    out = ids
    for _ in range(new_tokens):
        window = out[:, -context:]
        last = model(window)[:, -1, :]
        probs = next_token_probs(last, temperature, top_k)
        nxt = torch.multinomial(probs, num_samples=1)
        out = torch.cat([out, nxt], dim=1)
    return out
