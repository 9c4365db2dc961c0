"""Britz's network in PyTorch, with Conv1d and fused Adam."""

from collections.abc import Callable

import torch
from torch import nn


def trainer(work: dict, _: str) -> Callable[[list], object]:
    config = work["config"]
    size, count, widths = config["embedding_size"], config["num_filters"], config["filter_sizes"]
    embedding = nn.Embedding(config["vocab_size"], size)
    convs = nn.ModuleList(nn.Conv1d(size, count, k) for k in widths)
    dropout = nn.Dropout(1 - config["keep_prob"])
    output = nn.Linear(count * len(widths), config["num_classes"])
    weights = nn.ModuleList([embedding, convs, output]).parameters()
    optimizer = torch.optim.Adam(weights, config["learning_rate"], fused=True)

    def run(batches: list) -> None:
        for ids, targets in batches:
            embedded = embedding(torch.from_numpy(ids)).transpose(1, 2).contiguous()
            features = torch.cat([conv(embedded).max(2).values.relu() for conv in convs], 1)
            loss = nn.functional.cross_entropy(output(dropout(features)), torch.from_numpy(targets))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            loss.item()

    return run
