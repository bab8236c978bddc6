import torch
import torch.nn.functional as F


def attend(q, k, v, past):
    keys, values = past or (k[:, :, :0], v[:, :, :0])
    rows = []
    for t in range(q.shape[2]):
        keys = torch.cat((keys, k[:, :, t : t + 1]), dim=-2)
        values = torch.cat((values, v[:, :, t : t + 1]), dim=-2)
        rows.append(F.scaled_dot_product_attention(q[:, :, t : t + 1], keys, values))
    return torch.cat(rows, dim=-2), (keys, values)


@torch.inference_mode()
def forward(model, ids, cache):
    if cache is None:
        cache = [None] * len(model.blocks)
    logits = []
    for column in ids.T:
        place = 0 if cache[-1] is None else cache[-1][1].shape[-2]
        x = model.tokens.weight[column][:, None]
        x += model.positions.weight[place]
        for n, block in enumerate(model.blocks):
            q, k, v = block.qkv(x)
            y, cache[n] = attend(q, k, v, cache[n])
            x = block.finish(x, y)
        logits.append(model.head(x))
    return torch.cat(logits, 1), cache


def generate(model, ids, new_tokens):
    rows = []
    for text in ids.tolist():
        logits, cache = forward(model, torch.tensor([text]), None)
        for _ in range(new_tokens):
            text.append(int(logits[0, -1].argmax()))
            logits, cache = forward(model, torch.tensor([text[-1:]]), cache)
        print("row", text)
        rows.append(text)
    return torch.tensor(rows)
