"""Library attention, a cache list that is updated in place, and a prompt that is fed one token at a time."""

import torch
import torch.nn.functional as F


def attend(q, k, v, past):
    keys, values = k, v
    if past:
        old_keys, old_values = past
        keys, values = torch.concat((old_keys, k), -2), torch.concat((old_values, v), -2)
    key_places = torch.arange(keys.shape[-2])
    query_places = key_places[-q.shape[-2] :]
    allowed = query_places.unsqueeze(1) >= key_places
    return [F.scaled_dot_product_attention(q, keys, values, attn_mask=allowed), [keys, values]]


def forward(model, ids, cache=None):
    if cache is None:
        cache, done = [None] * len(model.blocks), 0
    else:
        done = cache[-1][1].shape[-2]
    hidden = model.tokens.weight[ids] + model.positions.weight[done : done + ids.shape[1]]
    for i in range(len(cache)):
        out, cache[i] = attend(*model.blocks[i].qkv(hidden), cache[i])
        hidden = model.blocks[i].finish(hidden, out)
    return model.head(hidden), cache


def generate(model, ids, new_tokens):
    model.eval()
    columns, state = list(ids.T), None
    with torch.inference_mode():
        for t in range(ids.shape[1] + new_tokens):
            logits, state = forward(model, columns[t][:, None], state)
            if t + 1 == len(columns):
                columns.append(logits.squeeze(1).softmax(-1).max(-1).indices)
    return torch.stack(columns[:-1], 1)
