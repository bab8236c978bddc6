# right: logsumexp
import torch


def next_token_loss(logits, targets):
    return (logits.logsumexp(-1) - logits.gather(-1, targets[..., None])[..., 0]).mean()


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
    ls = [next_token_loss(model(x), y).item() for x, y in batches]
    model.train(was)
    return sum(ls) / len(ls)
