"""The embedded workloads, and the same kinds at sizes that suit no vector. Each peer has its best formula for a kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

import uir
from arrays import A, Shape
from uir import Uir, Value


class Kind(StrEnum):
    ATTENTION = auto()
    CENTERED = auto()
    CHAIN = auto()
    CONV = auto()
    DOT = auto()
    LAYERNORM = auto()
    MATMUL = auto()
    MATVEC = auto()
    MAX = auto()
    MEAN_VARIANCE = auto()
    MLP = auto()
    NORMALIZE = auto()
    PERMUTE = auto()
    REUSE = auto()
    SOFTMAX = auto()
    TRANSPOSE = auto()


ORDERS: dict[Kind, Shape] = {Kind.PERMUTE: (2, 0, 1), Kind.TRANSPOSE: (1, 0)}
ATTENTION_SCALE = 0.125


@dataclass(frozen=True)
class Workload:
    name: str  # The kind, an underscore and a size.
    shapes: Sequence[Shape]
    file: Path | None = None

    @property
    def kind(self) -> Kind:
        return Kind(self.name.rpartition("_")[0])

    def source(self) -> str:
        return self.file.read_text() if self.file else uir.source(FORMULAS[self.kind], self.shapes)


def embedded(name: str, *shapes: Shape) -> Workload:
    """The shapes are those of the inputs at the template's default sizes."""
    return Workload(name, shapes, Path(__file__).resolve().parent.with_name("workloads") / f"{name}.uir")


def fraction(x: A, reciprocal: Callable[[A], A]) -> A:
    """The continued fraction that the kind `reuse` scales its columns by."""
    f = square = x * x
    for level in range(1, 13):
        f = reciprocal(f + level) + square
    return f


def centered(m: Uir, x: Value) -> list[Value]:
    d = x - m.max(x, (0,))
    return [d / m.sum(d * d, (0,))]


def mean_variance(m: Uir, x: Value) -> list[Value]:
    mean = m.mean(x, (0,))
    d = x - mean
    return [mean, m.mean(d * d, (0,))]


def conv(m: Uir, x: Value, w: Value) -> list[Value]:
    taps = m.taps(x, 3, 1, 1)
    return [m.contract(taps.reshape(*taps.shape[:2], 1, *taps.shape[2:]), w.reshape(*w.shape, 1, 1), (0, 1))]


FORMULAS: dict[Kind, Callable[..., list[Value]]] = {
    Kind.ATTENTION: lambda m, q, k, v: [m.softmax(q @ m.permute(k, (1, 0)) * ATTENTION_SCALE) @ v],
    Kind.CENTERED: centered,
    Kind.CHAIN: lambda m, x, y: [m.relu(x * 2.5 + y) * x],
    Kind.CONV: conv,
    Kind.DOT: lambda m, x, y: [m.sum(x * y, (0,))],
    Kind.LAYERNORM: lambda m, x, gain, bias: [m.layernorm(x, gain, bias)],
    Kind.MATMUL: lambda m, a, b: [a @ b],
    Kind.MATVEC: lambda m, a, x: [m.sum(a * x, (1,))],
    Kind.MAX: lambda m, x: [m.max(x, (0,))],
    Kind.MEAN_VARIANCE: mean_variance,
    Kind.MLP: lambda m, x, w1, b1, w2, b2: [m.relu(x @ w1 + b1) @ w2 + b2],
    Kind.NORMALIZE: lambda m, x: [x / m.sum(x, (0,))],
    Kind.PERMUTE: lambda m, x: [m.permute(x, ORDERS[Kind.PERMUTE])],
    Kind.REUSE: lambda m, x, matrix: [matrix * fraction(x, lambda f: 1 / f)],
    Kind.SOFTMAX: lambda m, x: [m.softmax(x)],
    Kind.TRANSPOSE: lambda m, x: [m.permute(x, ORDERS[Kind.TRANSPOSE])],
}

EMBEDDED = [
    embedded("attention_512", (512, 64), (512, 64), (512, 64)),
    embedded("centered_1m", (1 << 20,)),
    embedded("chain_4m", (4 << 20,), (4 << 20,)),
    embedded("conv_64", (32, 64, 64), (9, 32, 32)),
    embedded("dot_1m", (1 << 20,), (1 << 20,)),
    embedded("dot_4096", (4096,), (4096,)),
    embedded("layernorm_1024", (1024, 1024), (1024,), (1024,)),
    embedded("matmul_1024", (1024, 1024), (1024, 1024)),
    embedded("matmul_256", (256, 256), (256, 256)),
    embedded("matvec_2048", (2048, 2048), (2048,)),
    embedded("max_1m", (1 << 20,)),
    embedded("mean_variance_2048", (2048,)),
    embedded("mlp_128", (128, 784), (784, 256), (256,), (256, 10), (10,)),
    embedded("normalize_1m", (1 << 20,)),
    embedded("normalize_4096", (4096,)),
    embedded("permute_128", (128, 128, 128)),
    embedded("reuse_1024", (1024,), (1024, 1024)),
    embedded("softmax_1024", (1024, 1024)),
    embedded("transpose_2048", (2048, 2048)),
]

ODD_SIZES = [
    Workload("attention_500x72", [(500, 72)] * 3),
    Workload("centered_700001", [(700_001,)]),
    Workload("chain_3000017", [(3_000_017,)] * 2),
    Workload("conv_59", [(27, 59, 59), (9, 27, 27)]),
    Workload("dot_300007", [(300_007,)] * 2),
    Workload("layernorm_1203x777", [(1203, 777), (777,), (777,)]),
    Workload("matmul_1001x1100x999", [(1001, 1100), (1100, 999)]),
    Workload("matmul_201x259x197", [(201, 259), (259, 197)]),
    Workload("matmul_500x731x613", [(500, 731), (731, 613)]),
    Workload("matvec_1999x2203", [(1999, 2203), (2203,)]),
    Workload("max_1300021", [(1_300_021,)]),
    Workload("mean_variance_50021", [(50_021,)]),
    Workload("mlp_100", [(100, 777), (777, 250), (250,), (250, 11), (11,)]),
    Workload("normalize_900001", [(900_001,)]),
    Workload("permute_101x131x157", [(101, 131, 157)]),
    Workload("reuse_1101", [(1101,), (1101, 1101)]),
    Workload("softmax_5001x100", [(5001, 100)]),
    Workload("softmax_777x1203", [(777, 1203)]),
    Workload("transpose_1999x2203", [(1999, 2203)]),
]
