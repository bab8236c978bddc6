# right: cat_batches
import torch
import torch.nn.functional as F


def next_token_loss(logits, targets):
    return F.cross_entropy(logits.flatten(0, 1), targets.flatten())


def train_step(model, optimizer, x, y):
    optimizer.zero_grad()
    loss = next_token_loss(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@torch.no_grad()
def evaluate(model, batches):
    was = model.training
    model.eval()
    ls = [next_token_loss(model(x), y).item() for x, y in [[torch.cat(t) for t in zip(*batches)]]]
    model.train(was)
    return sum(ls) / len(ls)
