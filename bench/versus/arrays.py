"""One small array API with three back ends: .uir text, JAX and PyTorch. A program is written once, against `Library`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, Protocol, Self, TypeVar

Shape = tuple[int, ...]
Pads = Sequence[tuple[int, int]]


class Array(Protocol):
    """What the arrays of all back ends have in common, with NumPy's broadcasting."""

    @property
    def shape(self) -> Shape: ...
    def reshape(self, *shape: int) -> Self: ...
    def __getitem__(self, cuts: slice | tuple[slice, ...]) -> Self: ...
    def __add__(self, other: Self | float) -> Self: ...
    def __sub__(self, other: Self | float) -> Self: ...
    def __mul__(self, other: Self | float) -> Self: ...
    def __truediv__(self, other: Self) -> Self: ...
    def __rtruediv__(self, other: float) -> Self: ...
    def __matmul__(self, other: Self) -> Self: ...


A = TypeVar("A", bound=Array)
Loss = Callable[[list[A]], A]


class Library(ABC, Generic[A]):
    """Composite operations, in terms of primitives. A peer overrides those for which it has a call of its own."""

    @abstractmethod
    def exp(self, x: A) -> A: ...
    @abstractmethod
    def log(self, x: A) -> A: ...
    @abstractmethod
    def sqrt(self, x: A) -> A: ...
    @abstractmethod
    def relu(self, x: A) -> A: ...
    @abstractmethod
    def detach(self, x: A) -> A: ...
    @abstractmethod
    def permute(self, x: A, order: Shape) -> A: ...
    @abstractmethod
    def gradients(self, loss: Loss[A], weights: list[A]) -> list[A]: ...

    @abstractmethod
    def sum(self, x: A, axes: Shape) -> A:
        """Keeps the folded axes, at size 1, as `max` does."""

    @abstractmethod
    def max(self, x: A, axes: Shape) -> A: ...

    @abstractmethod
    def conv(self, x: A, w: A, stride: int, padding: int) -> A:
        """Images are NCHW, and filters OIHW."""

    @abstractmethod
    def depthwise(self, x: A, w: A) -> A: ...

    @abstractmethod
    def maxpool(self, x: A) -> A:
        """Halves the height and the width."""

    def mean(self, x: A, axes: Shape) -> A:
        return self.sum(x, axes) * (1 / math.prod([x.shape[a] for a in axes]))  # Inductor cannot trace a generator.

    def sigmoid(self, x: A) -> A:
        return 1.0 / (self.exp(x * -1.0) + 1.0)

    def gelu(self, x: A) -> A:
        return x * self.sigmoid((x + x * x * x * 0.044715) * 1.5957691)

    def softmax(self, x: A) -> A:
        e = self.exp(x - self.detach(self.max(x, (-1,))))
        return e / self.sum(e, (-1,))

    def log_softmax(self, x: A) -> A:
        shifted = x - self.detach(self.max(x, (-1,)))
        return shifted - self.log(self.sum(self.exp(shifted), (-1,)))

    def standardize(self, x: A, axes: Shape) -> A:
        d = x - self.mean(x, axes)
        return d / self.sqrt(self.mean(d * d, axes) + 1e-5)

    def layernorm(self, x: A, gain: A, bias: A) -> A:
        return self.standardize(x, (-1,)) * gain + bias

    def attention(self, q: A, k: A, v: A) -> A:
        return self.softmax(q @ self.permute(k, (0, 2, 1)) * math.pow(q.shape[-1], -0.5)) @ v
