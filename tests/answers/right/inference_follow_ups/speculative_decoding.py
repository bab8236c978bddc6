import random

import torch

dice = random.SystemRandom()


def pick(weights):
    return dice.choices(range(len(weights)), weights)[0]


def speculate(target, draft, ids, lookahead):
    texts, beliefs = ids.tolist(), []
    for _ in range(lookahead):
        beliefs.append(torch.softmax(draft(torch.tensor(texts))[:, -1].double(), 1).tolist())
        for text, belief in zip(texts, beliefs[-1]):
            text.append(pick(belief))
    truths = torch.softmax(target(torch.tensor(texts))[:, -lookahead - 1 :].double(), 2).tolist()
    results = []
    for row, (text, truth) in enumerate(zip(texts, truths)):
        new = []
        for i, guess in enumerate(text[-lookahead:]):
            p, q = truth[i], beliefs[i][row]
            if dice.random() * q[guess] > p[guess]:
                new.append(pick([max(a - b, 0) for a, b in zip(p, q)]))
                break
            new.append(guess)
        else:
            new.append(pick(truth[-1]))
        results.append(new)
    return results


def speculative_generate(target, draft, ids, new_tokens, lookahead):
    text, left = ids[0].tolist(), new_tokens
    while left > 0:
        new = speculate(target, draft, torch.tensor([text]), min(lookahead, left))[0][:left]
        text += new
        left -= len(new)
    return torch.tensor([text])
