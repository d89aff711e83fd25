"""The workloads in NumPy, with every buffer allocated beforehand."""

import math
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from arrays import Shape
from cases import Call
from workloads import ATTENTION_SCALE, ORDERS, Kind, fraction

CACHE_LINE = 64


def zeros(*shape: int) -> ndarray:
    """Returns an f32 array that starts on a cache line, which np.zeros does not promise."""
    size = 4 * math.prod(shape)
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    return raw[-raw.ctypes.data % CACHE_LINE :][:size].view(np.float32).reshape(shape)


def random_inputs(shapes: Sequence[Shape]) -> list[ndarray]:
    """Returns the same numbers in [-1, 1) in every process."""
    random, arrays = np.random.default_rng(0), [zeros(*shape) for shape in shapes]
    for array in arrays:
        array[...] = random.random(array.shape, np.float32) * 2 - 1
    return arrays


def prepare(kind: Kind, x: ndarray, *rest: ndarray) -> Call:
    n = x.shape[-1]
    y, ones = zeros(*x.shape), zeros(len(x) if kind == Kind.ATTENTION else n)
    ones.fill(1)

    def total() -> float:
        """BLAS and einsum add faster than np.sum does."""
        return x.dot(ones) if n < 1 << 15 else np.einsum("i->", x)

    def exp_rows(scores: ndarray, out: ndarray) -> ndarray:
        """Fills `out` with an unnormalized softmax, and returns the factor that normalizes each row."""
        return 1 / (np.exp(np.subtract(scores, scores.max(1, keepdims=True), out=out), out=out) @ ones)[:, None]

    match kind:
        case Kind.NORMALIZE:
            return lambda: np.multiply(x, 1 / total(), out=y)
        case Kind.DOT:
            return lambda: x.dot(rest[0])
        case Kind.MAX:
            return x.max
        case Kind.CENTERED:
            return lambda: np.multiply(np.subtract(x, x.max(), out=y), 1 / y.dot(y), out=y)
        case Kind.MEAN_VARIANCE:
            return lambda: (mean := total() / n, np.subtract(x, mean, out=y).dot(y) / n)
        case Kind.CHAIN:
            return lambda: np.multiply(np.add(np.multiply(x, 2.5, out=y), rest[0], out=y).clip(0, np.inf, y), x, out=y)
        case Kind.SOFTMAX:
            return lambda: np.multiply(y, exp_rows(x, y), out=y)
        case Kind.REUSE:
            y = zeros(*rest[0].shape)
            return lambda: np.multiply(rest[0], fraction(x, np.reciprocal), out=y)
        case Kind.PERMUTE | Kind.TRANSPOSE:
            view = x.transpose(ORDERS[kind])
            y = zeros(*view.shape)
            return lambda: np.copyto(y, view) or y
        case Kind.MATVEC | Kind.MATMUL:
            y = zeros(len(x), *rest[0].shape[1:])
            return lambda: np.matmul(x, rest[0], out=y)
        case Kind.MLP:
            w1, b1, w2, b2 = rest
            hidden, y = zeros(len(x), len(b1)), zeros(len(x), len(b2))

            def run() -> ndarray:
                np.add(np.matmul(x, w1, out=hidden), b1, out=hidden).clip(0, np.inf, hidden)
                return np.add(np.matmul(hidden, w2, out=y), b2, out=y)
        case Kind.LAYERNORM:
            gain, bias = rest

            def run() -> ndarray:
                np.subtract(x, (x @ ones / n)[:, None], out=y)
                np.multiply(y, (1 / np.sqrt(np.vecdot(y, y) / n + 1e-5))[:, None], out=y)
                return np.add(np.multiply(y, gain, out=y), bias, out=y)
        case Kind.ATTENTION:
            k, v = rest
            scores = zeros(len(x), len(x))

            def run() -> ndarray:
                scale = exp_rows(np.matmul(x * ATTENTION_SCALE, k.T, out=scores), scores)
                return np.multiply(np.matmul(scores, v, out=y), scale, out=y)
        case Kind.CONV:  # It is im2col, and then one matrix product.
            (_, cin, cout), h = rest[0].shape, x.shape[1]
            padded, columns, y = zeros(cin, h + 2, n + 2), zeros(3, 3, cin, h, n), zeros(cout, h * n)
            windows = np.lib.stride_tricks.sliding_window_view(padded, (h, n), (1, 2)).transpose(1, 2, 0, 3, 4)

            def run() -> ndarray:
                padded[:, 1:-1, 1:-1] = x
                columns[...] = windows
                return np.matmul(rest[0].reshape(-1, cout).T, columns.reshape(-1, h * n), out=y)

    return run
