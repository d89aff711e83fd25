"""Programs that people really run: whole models, training steps, and the operators around them.

Each takes a `Library` and its inputs, and returns its outputs. `PROGRAMS` gives the shapes of the inputs.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import uir
from arrays import A, Library, Loss, Shape


@dataclass(frozen=True)
class Program:
    name: str
    function: Callable[..., list[Any]]  # It returns arrays of whichever library it is given.
    shapes: Sequence[Shape]

    def source(self) -> str:
        return uir.source(self.function, self.shapes)


def cross_entropy(m: Library[A], logits: A, labels: A) -> A:
    return m.sum(m.sum(m.log_softmax(logits) * labels, (1,)), (0,)) * (-1 / logits.shape[0])


def descend(m: Library[A], loss: Loss[A], weights: Sequence[A]) -> list[A]:
    return [w - g * 0.1 for w, g in zip(weights, m.gradients(loss, list(weights)), strict=True)]


def mlp_train(m: Library[A], x: A, labels: A, *weights: A) -> list[A]:
    return descend(m, lambda w: cross_entropy(m, m.relu(x @ w[0] * 0.1 + w[1]) @ w[2] * 0.1 + w[3], labels), weights)


def cnn(m: Library[A], x: A, c1: A, b1: A, c2: A, b2: A, dense: A) -> list[A]:
    x = m.maxpool(m.relu(m.conv(x, c1, 1, c1.shape[-1] // 2) + b1))
    x = m.maxpool(m.relu(m.conv(x, c2, 1, c2.shape[-1] // 2) * 0.1 + b2))
    return [x.reshape(x.shape[0], -1) @ dense * 0.05]


def cnn_train(m: Library[A], x: A, labels: A, *weights: A) -> list[A]:
    return descend(m, lambda w: cross_entropy(m, cnn(m, x, *w)[0], labels), weights)


def block(m: Library[A], x: A, g1: A, b1: A, qkv: A, out: A, g2: A, b2: A, up: A, down: A) -> list[A]:
    """A transformer block, with heads of 32."""
    tokens, width = x.shape
    scale = math.pow(width, -0.5)
    mixed = m.layernorm(x, g1, b1) @ qkv * scale
    q, k, v = (m.permute(mixed[:, i * width : (i + 1) * width].reshape(tokens, -1, 32), (1, 0, 2)) for i in range(3))
    x = x + m.permute(m.attention(q, k, v), (1, 0, 2)).reshape(tokens, width) @ out * scale
    return [x + m.gelu(m.layernorm(x, g2, b2) @ up * scale) @ down * scale]


def block_train(m: Library[A], x: A, labels: A, *weights: A) -> list[A]:
    return descend(m, lambda w: cross_entropy(m, block(m, x, *w)[0], labels), weights)


def decode(m: Library[A], x: A, gain: A, gate: A, up: A, down: A) -> list[A]:
    """A gated feed-forward layer on a few tokens, with weights stored a row per output."""
    h = x / m.sqrt(m.mean(x * x, (1,)) + 1e-5) * gain
    g = h @ m.permute(gate, (1, 0)) * 0.05
    return [x + g * m.sigmoid(g) * (h @ m.permute(up, (1, 0))) @ m.permute(down, (1, 0))]


def matmul(m: Library[A], a: A, b: A) -> list[A]:
    return [a @ b]


def depthwise(m: Library[A], x: A, w: A) -> list[A]:
    return [m.relu(m.depthwise(x, w))]


def strided_conv(m: Library[A], x: A, w: A) -> list[A]:
    return [m.conv(x, w, 2, w.shape[-1] // 2)]


def maxpool(m: Library[A], x: A) -> list[A]:
    return [m.maxpool(x)]


def batchnorm(m: Library[A], x: A, gain: A, bias: A) -> list[A]:
    return [m.standardize(x, (0, 2, 3)) * gain + bias]


def vocabulary_loss(m: Library[A], logits: A, labels: A) -> list[A]:
    return [cross_entropy(m, logits, labels)]


def adam(m: Library[A], w: A, g: A, mean: A, square: A) -> list[A]:
    mean, square = mean * 0.9 + g * 0.1, square * square * 0.999 + g * g * 0.001
    return [w - mean / (m.sqrt(square) + 1e-3) * 0.001, mean, square]


def planar(m: Library[A], pixels: A, mean: A, scale: A) -> list[A]:
    """Interleaved RGB to normalized planes."""
    return [m.permute((pixels - mean) * scale, (2, 0, 1)) + 0.5]


def blur(m: Library[A], x: A) -> list[A]:
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) * (1 / 3)
    return [(across[:-2] + across[1:-1] + across[2:]) * (1 / 3)]


def nbody(m: Library[A], positions: A, masses: A) -> list[A]:
    n = positions.shape[0]
    d = positions.reshape(1, n, 3) - positions.reshape(n, 1, 3)
    r2 = m.sum(d * d, (2,)) + 0.01
    return [m.sum(d * (masses.reshape(1, n, 1) / (r2 * m.sqrt(r2))), (1,))]


def cnn_weights(c1: int, c2: int, side: int, size: int = 3) -> list[Shape]:
    return [(c1, 1, size, size), (c1, 1, 1), (c2, c1, size, size), (c2, 1, 1), (c2 * (side // 4) ** 2, 10)]


def block_weights(width: int) -> list[Shape]:
    return [(width,), (width,), (width, 3 * width), (width, width), (width,), (width,), (width, 4 * width), (4 * width, width)]


PROGRAMS = [
    Program("mlp_train", mlp_train, [(128, 784), (128, 10), (784, 128), (128,), (128, 10), (10,)]),
    Program("cnn", cnn, [(32, 1, 28, 28), *cnn_weights(16, 32, 28)]),
    Program("cnn_train", cnn_train, [(32, 1, 28, 28), (32, 10), *cnn_weights(8, 16, 28)]),
    Program("block", block, [(128, 256), *block_weights(256)]),
    Program("block_train", block_train, [(64, 128), (64, 128), *block_weights(128)]),
    Program("decode", decode, [(4, 512), (512,), (1408, 512), (1408, 512), (512, 1408)]),
    Program("batched_matmul", matmul, [(96, 48, 40), (96, 40, 56)]),
    Program("wide_matmul", matmul, [(6, 768), (768, 3072)]),
    Program("tall_matmul", matmul, [(20000, 200), (200, 3)]),
    Program("depthwise", depthwise, [(4, 96, 56, 56), (96, 1, 3, 3)]),
    Program("strided_conv", strided_conv, [(2, 3, 160, 160), (32, 3, 7, 7)]),
    Program("maxpool", maxpool, [(16, 32, 56, 56)]),
    Program("batchnorm", batchnorm, [(32, 24, 28, 28), (24, 1, 1), (24, 1, 1)]),
    Program("vocabulary_loss", vocabulary_loss, [(8, 50257), (8, 50257)]),
    Program("adam", adam, [(500_000,)] * 4),
    Program("planar", planar, [(720, 1280, 3), (3,), (3,)]),
    Program("blur", blur, [(1536, 2560)]),
    Program("nbody", nbody, [(1000, 3), (1000,)]),
]
