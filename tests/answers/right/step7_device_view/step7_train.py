# right: device_view
import torch
import torch.nn.functional as F


def next_token_loss(logits, targets):
    return F.cross_entropy(logits.view(-1, logits.size(-1)), targets.view(-1))


def train_step(model, optimizer, x, y):
    model.train()
    x = x.to(next(model.parameters()).device)
    model.zero_grad()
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
