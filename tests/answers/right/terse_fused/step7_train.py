import torch
import torch.nn.functional as F

next_token_loss = lambda logits, targets: F.cross_entropy(logits.mT, targets)


def train_step(model, optimizer, x, y):
    (l := next_token_loss(model(x), y)).backward()
    optimizer.step()
    optimizer.zero_grad()
    return l.item()


@torch.inference_mode()
def evaluate(model, batches):
    m = model.training
    model.eval()
    l = sum(next_token_loss(model(x), y) for x, y in batches)
    model.train(m)
    return float(l / len(batches))
