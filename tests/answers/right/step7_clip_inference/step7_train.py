# right: clip_inference
import torch
import torch.nn.functional as F
from torch import nn


def next_token_loss(logits, targets):
    return F.cross_entropy(logits.flatten(0, 1), targets.flatten())


def train_step(model, optimizer, x, y):
    optimizer.zero_grad()
    loss = next_token_loss(model(x), y)
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    return loss.item()


@torch.inference_mode()
def evaluate(model, batches):
    was = model.training
    model.eval()
    ls = [next_token_loss(model(x), y).item() for x, y in batches]
    model.train(was)
    return sum(ls) / len(ls)
