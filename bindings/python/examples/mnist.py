#!/usr/bin/env python3
"""Trains a classifier on Fashion-MNIST, or on any folder in its format."""

import argparse
import gzip
import time
from pathlib import Path
from typing import Any

import numpy as np

import unigrad as ug

BATCH, CLASSES = 64, 10
Layers = list[dict[str, ug.Tensor]]
optimizer = ug.Adam(1e-3)


def read_idx(path: Path) -> ug.Tensor:
    """An IDX file of bytes, which may be compressed."""
    data = path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes())
    shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
    return ug.asarray(np.frombuffer(data, np.uint8, offset=4 + shape.nbytes).reshape(shape))


def read_dataset(folder: Path, part: str) -> tuple[ug.Tensor, ug.Tensor]:
    images = read_idx(folder / f"{part}-images-idx3-ubyte")
    return images, read_idx(folder / f"{part}-labels-idx1-ubyte")


def init_layers(model: str, height: int, width: int) -> Layers:
    """784-128-10, or two blocks of 3x3 convolution and 2x2 pooling and then a dense layer."""
    shapes: list[tuple[int, ...]] = [(height * width, 128), (128, CLASSES)]
    if model == "cnn":
        shapes = [(3, 3, 1, 32), (3, 3, 32, 64), (height // 4 * (width // 4) * 64, CLASSES)]
    return [
        {"w": ug.init.glorot_uniform(seed, shape), "b": ug.zeros(shape[-1], ug.float32)}
        for seed, shape in enumerate(shapes)
    ]


def logits(layers: Layers, images: ug.Tensor) -> ug.Tensor:
    x = images[..., None].astype(ug.float32) / 255
    for layer in layers:
        if layer["w"].ndim == 4:
            x = ug.max_pool(ug.relu(ug.conv2d(x, layer["w"], padding="SAME") + layer["b"]), 2)
        else:
            x = x.reshape(-1, len(layer["w"])) @ layer["w"] + layer["b"]
            x = x if layer is layers[-1] else ug.relu(x)
    return x


def loss(layers: Layers, images: ug.Tensor, labels: ug.Tensor) -> ug.Tensor:
    return ug.sparse_softmax_cross_entropy(logits(layers, images), labels).mean()


@ug.function(donate=("layers", "state"))
def train_step(layers: Layers, state: Any, images: ug.Tensor, labels: ug.Tensor, rows: Any) -> Any:
    value, gradients = ug.value_and_grad(loss)(layers, images[rows], labels[rows])
    return value, *optimizer.step(layers, gradients, state)


@ug.function
def count_correct(layers: Layers, images: ug.Tensor, labels: ug.Tensor) -> ug.Tensor:
    return (logits(layers, images).argmax(axis=1) == labels).sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--mode", choices=["graphdef", "eager", "mlir"], default="graphdef")
    parser.add_argument("--model", choices=["mlp", "cnn"], default="mlp")
    parser.add_argument("--epochs", type=int, default=10)
    options = parser.parse_args()
    ug.set_tracing_implementation(options.mode)
    device = "/xla:0" if options.mode == "mlir" else "/cpu:0"

    images, labels = ug.to_device(read_dataset(options.data, "train"), device)
    layers = init_layers(options.model, *images.shape[1:])
    state = optimizer.init(layers)
    for epoch in range(1, options.epochs + 1):
        start, total = time.perf_counter(), 0.0
        order = np.random.default_rng(epoch).permutation(len(labels))
        for first in range(0, len(order), BATCH):
            rows = order[first : first + BATCH]
            value, layers, state = train_step(layers, state, images, labels, rows)
            total += float(value) * len(rows)
        seconds = time.perf_counter() - start
        print(f"epoch {epoch}/{options.epochs}: loss {total / len(order):.4f}, {seconds:.3f} s")

    images, labels = ug.to_device(read_dataset(options.data, "t10k"), device)
    batches = (slice(first, first + BATCH) for first in range(0, len(labels), BATCH))
    correct = sum(int(count_correct(layers, images[rows], labels[rows])) for rows in batches)
    print(f"test accuracy: {correct / len(labels):.1%}")


if __name__ == "__main__":
    main()
