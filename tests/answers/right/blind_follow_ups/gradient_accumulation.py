from torch.nn import functional as F


def accumulated_step(model, optimizer, micro_batches):
    count = sum(int((y != -100).sum()) for _, y in micro_batches)
    optimizer.zero_grad()
    total = 0.0
    for x, y in micro_batches:
        loss = F.cross_entropy(model(x).flatten(0, 1), y.flatten(), reduction="sum") / count
        loss.backward()
        total += loss.item()
    optimizer.step()
    return total
