"""The back end that writes first-edition .uir, the way that a front end for the course would."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from arrays import Library, Loss, Pads, Shape


def dims(sizes: Iterable[int]) -> str:
    return f"[{' '.join(map(str, sizes))}]"


@dataclass(frozen=True)
class Value:
    text: Uir
    name: str
    shape: Shape

    def __add__(self, other: Value | float) -> Value:
        return self.text.alu("add", self, other)

    def __sub__(self, other: Value | float) -> Value:
        return self.text.alu("sub", self, other)

    def __mul__(self, other: Value | float) -> Value:
        return self.text.alu("mul", self, other)

    def __truediv__(self, other: Value) -> Value:
        return self * (1 / other)

    def __rtruediv__(self, other: float) -> Value:
        inverse = self.text.alu("recip", self)
        return inverse if other == 1 else inverse * other

    def __matmul__(self, other: Value) -> Value:
        a, b = self.reshape(*self.shape, 1), other.reshape(*other.shape[:-2], 1, *other.shape[-2:])
        return self.text.contract(a, b, (len(a.shape) - 2,))

    def reshape(self, *shape: int) -> Value:
        shape = tuple(math.prod(self.shape) // -math.prod(shape) if n < 0 else n for n in shape)
        return self if shape == self.shape else self.text.op("reshape", f"{self.name} shape={dims(shape)}", shape)

    def __getitem__(self, cuts: slice | tuple[slice, ...]) -> Value:
        cuts = cuts if isinstance(cuts, tuple) else (cuts,)
        cuts += (slice(None),) * (len(self.shape) - len(cuts))
        spans = [range(n)[cut] for n, cut in zip(self.shape, cuts, strict=True)]
        x = self.text.window(self, [s.start for s in spans], [s[-1] - s.start + 1 for s in spans])
        if any(s.step > 1 for s in spans):  # Split each axis by its step, and keep the first of each group.
            x = self.text.pad(x, [(0, s.step - 1) for s in spans]).reshape(*(n for s in spans for n in (len(s), s.step)))
            x = self.text.window(x, [0] * len(x.shape), [n for s in spans for n in (len(s), 1)])
        return x.reshape(*map(len, spans))


def source(function: Callable[..., list[Value]], shapes: Sequence[Shape]) -> str:
    """Returns a program whose first slots are the function's inputs, and whose others are its outputs."""
    text = Uir()
    for value in function(text, *map(text.input, shapes)):
        text.output(value)
    return "\n".join(["# render", *text.lines, ""])


class Uir(Library[Value]):
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.slots = 0

    def op(self, op: str, rest: str, shape: Sequence[int]) -> Value:
        name = f"%{op}{len(self.lines)}"
        self.lines.append(f"{name} = {op} {rest}")
        return Value(self, name, tuple(shape))

    def buffer(self, n: int) -> Value:
        self.slots += 1
        return self.op("buffer", f"{n} dtype=f32 slot={self.slots - 1}", [n])

    def input(self, shape: Shape) -> Value:
        memory = self.buffer(math.prod(shape))
        return self.op("load", memory.name, memory.shape).reshape(*shape)

    def output(self, x: Value) -> None:
        memory = self.buffer(math.prod(x.shape))
        store = self.op("store", f"{memory.name} {x.reshape(-1).name}", [])
        self.op("after", f"{memory.name} {store.name}", [])

    def broadcast(self, x: Value | float, shape: Shape) -> Value:
        if isinstance(x, Value):
            x = x.reshape(*(1,) * (len(shape) - len(x.shape)), *x.shape)
        else:
            x = Value(self, repr(float(x)), ())
        return x if x.shape == shape else self.op("expand", f"{x.name} shape={dims(shape)}", shape)

    def alu(self, op: str, *operands: Value | float) -> Value:
        shapes = [x.shape for x in operands if isinstance(x, Value)]
        rank = max(map(len, shapes))
        shape = tuple(map(max, zip(*((1,) * (rank - len(s)) + s for s in shapes), strict=True)))
        return self.op(op, " ".join(self.broadcast(x, shape).name for x in operands), shape)

    def exp(self, x: Value) -> Value:
        return self.alu("exp", x)

    def log(self, x: Value) -> Value:
        return self.alu("log", x)

    def sqrt(self, x: Value) -> Value:
        return self.alu("sqrt", x)

    def relu(self, x: Value) -> Value:
        return self.alu("max", x, 0.0)

    def detach(self, x: Value) -> Value:
        return self.alu("detach", x)

    def sum(self, x: Value, axes: Shape) -> Value:
        return self.fold("add", x, axes)

    def max(self, x: Value, axes: Shape) -> Value:
        return self.fold("max", x, axes)

    def permute(self, x: Value, order: Shape) -> Value:
        if list(order) == sorted(order):
            return x
        return self.op("permute", f"{x.name} order={dims(order)}", [x.shape[k] for k in order])

    def pad(self, x: Value, pads: Pads) -> Value:
        shape = tuple(n + sum(p) for n, p in zip(x.shape, pads, strict=True))
        return x if shape == x.shape else self.op("pad", f"{x.name} pads={dims(n for p in pads for n in p)}", shape)

    def window(self, x: Value, starts: Sequence[int], shape: Sequence[int]) -> Value:
        return x if tuple(shape) == x.shape else self.op("shrink", f"{x.name} {dims(starts)[1:-1]} shape={dims(shape)}", shape)

    def fold(self, op: str, x: Value, axes: Shape) -> Value:
        axes = tuple(a % len(x.shape) for a in axes)
        front = self.permute(x, (*axes, *(a for a in range(len(x.shape)) if a not in axes)))
        folded = self.op("reduce", f"{front.name} op={op} pop={len(axes)}", front.shape[len(axes) :])
        return folded.reshape(*(1 if a in axes else n for a, n in enumerate(x.shape)))

    def contract(self, a: Value, b: Value, axes: Shape) -> Value:
        terms = a * b
        return self.sum(terms, axes).reshape(*(n for k, n in enumerate(terms.shape) if k not in axes))

    def taps(self, x: Value, size: int, stride: int, padding: int) -> Value:
        """Returns the size * size shifted windows of a value's last two axes, along a new leading axis."""
        leading = len(x.shape) - 2
        x = self.pad(x, [(0, 0)] * leading + [(padding, padding)] * 2)
        h, w = (n - size + 1 for n in x.shape[-2:])
        windows = [
            x[*[slice(None)] * leading, dy : dy + h : stride, dx : dx + w : stride] for dy in range(size) for dx in range(size)
        ]
        return self.op("stack", " ".join(window.name for window in windows), (len(windows), *windows[0].shape))

    def conv(self, x: Value, w: Value, stride: int, padding: int) -> Value:
        cout, cin, size, _ = w.shape
        taps = self.permute(self.taps(x, size, stride, padding), (2, 0, 1, 3, 4))
        weights = self.permute(w.reshape(cout, cin, -1), (1, 2, 0)).reshape(cin, size * size, 1, cout, 1, 1)
        return self.contract(taps.reshape(*taps.shape[:3], 1, *taps.shape[3:]), weights, (0, 1))

    def depthwise(self, x: Value, w: Value) -> Value:
        channels, _, size, _ = w.shape
        weights = self.permute(w.reshape(channels, -1), (1, 0)).reshape(-1, 1, channels, 1, 1)
        return self.contract(self.taps(x, size, 1, size // 2), weights, (0,))

    def maxpool(self, x: Value) -> Value:
        n, c, h, w = x.shape
        return self.max(x.reshape(n, c, h // 2, 2, w // 2, 2), (3, 5)).reshape(n, c, h // 2, w // 2)

    def gradients(self, loss: Loss[Value], weights: list[Value]) -> list[Value]:
        y = loss(weights).reshape()
        return [self.op("gradient", f"{y.name} {w.name}", w.shape) for w in weights]
