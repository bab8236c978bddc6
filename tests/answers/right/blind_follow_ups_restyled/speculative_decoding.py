import random

import torch


def draw(weights):
    return random.choices(range(len(weights)), weights)[0]


def probabilities(model, texts):
    with torch.inference_mode():
        return model(torch.tensor(texts)).double().softmax(-1)


def speculate(target, draft, ids, lookahead):
    texts, n = ids.tolist(), ids.shape[1]
    for _ in range(lookahead):
        drafted = probabilities(draft, texts)
        for text, weights in zip(texts, drafted[:, -1].tolist()):
            text.append(draw(weights))
    # The draft is causal, so its last call holds the probabilities of every guess.
    qs, ps = drafted[:, n - 1 :].tolist(), probabilities(target, texts)[:, n - 1 :].tolist()
    result = []
    for text, p, q in zip(texts, ps, qs):
        new = []
        for i, guess in enumerate(text[n:]):
            if random.random() >= min(1, p[i][guess] / q[i][guess]):
                new.append(draw([max(a - b, 0) for a, b in zip(p[i], q[i])]))
                break
            new.append(guess)
        else:
            new.append(draw(p[-1]))
        result.append(new)
    return result


def speculative_generate(target, draft, ids, new_tokens, lookahead):
    text, left = ids[0].tolist(), new_tokens
    while left:
        new = speculate(target, draft, torch.tensor([text]), max(1, min(lookahead, left - 1)))[0][:left]
        print("kept", new)
        text += new
        left -= len(new)
    return torch.tensor([text])
