"""Trains small models that have most kinds of layer, in several ways, and prints what they give."""

import torch
from torch import nn
from torch.nn import functional


def train(model, loss_of, optimiser):
    for _ in range(3):
        optimiser.zero_grad()
        loss = loss_of(model)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    print(loss.item())


def images(model):
    pixels = torch.randn(4, 3, 12, 12).to(memory_format=torch.channels_last)
    return functional.cross_entropy(model(pixels), torch.tensor([1, -100, 7, 3]))


def text(model):
    return model(torch.randint(50, (9, 2))).float().square().mean()


def speech(model):
    odds = model(torch.randn(12, 2, 5))[0].log_softmax(2)
    return functional.ctc_loss(odds, torch.tensor([[1, 2, 3], [2, 2, 4]]), [12, 10], [3, 2])


torch.manual_seed(0)
vision = nn.Sequential(
    *(nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(inplace=True), nn.MaxPool2d(2)),
    *(nn.ConvTranspose2d(8, 8, 2, 2), nn.GroupNorm(2, 8), nn.AdaptiveAvgPool2d(2), nn.Flatten()),
    *(nn.Dropout(0.1), nn.Linear(32, 10)),
)
train(vision, images, torch.optim.SGD(vision.parameters(), 0.1, momentum=0.9))
language = nn.Sequential(nn.Embedding(50, 16), nn.TransformerEncoderLayer(16, 2, 32, 0.0, "gelu"))
train(language, text, torch.optim.AdamW(language.parameters(), foreach=True))
train(language, torch.autocast("cpu", torch.bfloat16)(text), torch.optim.Adam(language.parameters()))
recurrent = nn.LSTM(5, 6)
train(recurrent, speech, torch.optim.RMSprop(recurrent.parameters()))

table = torch.randn(6, 6)
table[torch.tensor([4, 0, 2])] = torch.randn(3, 6)
table[:, torch.tensor([5, 1])] = torch.randn(6, 2)
print(torch.linalg.cholesky(table @ table.T + torch.eye(6)).topk(2).values.sum().item())
print(functional.embedding_bag(torch.tensor([0, 5, 2, 2]), table, torch.tensor([0, 3])).sum().item())
