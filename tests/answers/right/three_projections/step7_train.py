import torch
import torch.nn.functional as F


def next_token_loss(logits, targets):
    B, T, V = logits.shape
    flat = logits.reshape(B * T, V)
    answers = targets.reshape(B * T)
    return F.cross_entropy(flat, answers)


def train_step(model, optimizer, x, y):
    optimizer.zero_grad()
    loss = next_token_loss(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


def evaluate(model, batches):
    was_training = model.training
    model.eval()
    total = 0.0
    with torch.no_grad():
        for xb, yb in batches:
            total += next_token_loss(model(xb), yb).item()
    model.train(was_training)
    return total / len(batches)
