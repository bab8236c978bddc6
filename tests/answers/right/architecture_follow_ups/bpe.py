"""Ids are kept as the characters of a string, so that str.replace does the merging."""


def _as_symbols(text):
    return text.encode().decode("latin-1")


def train(text, vocab_size):
    symbols, learned = _as_symbols(text), []
    while len(symbols) > 1 and 256 + len(learned) < vocab_size:
        seen = {}
        for at in range(len(symbols) - 1):
            seen[symbols[at : at + 2]] = seen.get(symbols[at : at + 2], 0) + 1
        winner = max(sorted(seen), key=seen.get)
        symbols = symbols.replace(winner, chr(256 + len(learned)))
        learned.append([ord(winner[0]), ord(winner[1])])
    return learned


def encode(text, merges):
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    ids = [byte for byte in text.encode()]
    while True:
        found = [(ranks[pair], at) for at, pair in enumerate(zip(ids, ids[1:])) if pair in ranks]
        if not found:
            return ids
        rank, at = min(found)
        ids[at : at + 2] = [rank + 256]


def decode(ids, merges):
    data, stack = bytearray(), ids[::-1]
    while stack:
        top = stack.pop()
        if top < 256:
            data.append(top)
        else:
            stack += reversed(merges[top - 256])
    return str(data, "utf8", "replace")
