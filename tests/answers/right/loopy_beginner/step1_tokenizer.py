import random

import torch


class CharTokenizer:
    def __init__(self, text):
        self.letters = []
        for letter in text:
            if letter not in self.letters:
                self.letters.append(letter)
        self.letters.sort()
        self.vocab_size = len(self.letters)
        print("found", self.vocab_size, "letters")

    def encode(self, text):
        result = []
        for letter in text:
            result.append(self.letters.index(letter))
        return result

    def decode(self, ids):
        result = ""
        for i in ids:
            result = result + self.letters[i]
        return result


class WordTokenizer:
    def __init__(self, text):
        self.words = list(set(text.lower().split()))
        self.words.sort()
        self.vocab_size = len(self.words)

    def encode(self, text):
        result = []
        for word in text.split():
            result.append(self.words.index(word.lower()))
        return result

    def decode(self, ids):
        result = ""
        for i in ids:
            result += self.words[i] + " "
        return result.strip()


def split_ids(ids, held_out):
    cut = len(ids) - int(len(ids) * held_out)
    print("cutting at", cut)
    return ids[0:cut].clone(), ids[cut : len(ids)].clone()


def get_batch(ids, batch_size, context):
    xs = []
    ys = []
    for row in range(batch_size):
        start = random.randint(0, len(ids) - context - 1)
        xs.append(ids[start : start + context].tolist())
        ys.append(ids[start + 1 : start + context + 1].tolist())
    return torch.LongTensor(xs), torch.LongTensor(ys)


if __name__ == "__main__":
    t = CharTokenizer("hello")
    print(t.encode(input("type something: ")))
