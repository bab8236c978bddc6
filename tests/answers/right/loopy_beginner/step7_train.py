import torch


def next_token_loss(logits, targets):
    total = 0
    for b in range(logits.shape[0]):
        log_probs = torch.log_softmax(logits[b], dim=1)
        for t in range(logits.shape[1]):
            total = total - log_probs[t][int(targets[b][t])]
    return total / (logits.shape[0] * logits.shape[1])


def train_step(model, optimizer, x, y):
    model.train()
    model.zero_grad()
    loss = next_token_loss(model(x), y)
    number = loss.item()
    print("loss:", number)
    loss.backward()
    optimizer.step()
    return number


def evaluate(model, batches):
    old_mode = model.training
    model.eval()
    total = 0
    for batch in batches:
        with torch.no_grad():
            total += next_token_loss(model(batch[0]), batch[1]).item()
    if old_mode == True:
        model.train()
    else:
        model.eval()
    return total / len(batches)
