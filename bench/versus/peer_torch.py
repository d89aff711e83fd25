"""The cases in PyTorch, both eager and compiled by Inductor."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from numpy import ndarray
from torch import Tensor
from torch.nn import functional

from arrays import Library, Loss, Shape
from cases import Call, Case
from programs import Program
from workloads import ATTENTION_SCALE, ORDERS, Kind, fraction

torch.set_grad_enabled(False)

Formula = Callable[..., object]


@dataclass
class Torch(Library[Tensor]):
    compiled: bool

    exp = staticmethod(torch.exp)
    log = staticmethod(torch.log)
    sqrt = staticmethod(torch.sqrt)
    relu = staticmethod(torch.relu)
    permute = staticmethod(torch.permute)
    detach = staticmethod(torch.detach)
    sigmoid = staticmethod(torch.sigmoid)

    def sum(self, x: Tensor, axes: Shape) -> Tensor:
        return x.sum(axes, keepdim=True)

    def max(self, x: Tensor, axes: Shape) -> Tensor:
        return x.amax(axes, keepdim=True)

    def gelu(self, x: Tensor) -> Tensor:
        return functional.gelu(x, approximate="tanh")

    def softmax(self, x: Tensor) -> Tensor:
        return x.softmax(-1)

    def log_softmax(self, x: Tensor) -> Tensor:
        return x.log_softmax(-1)

    def layernorm(self, x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
        return functional.layer_norm(x, gain.shape, gain, bias)

    def attention(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(q[None], k[None], v[None])[0]

    def conv(self, x: Tensor, w: Tensor, stride: int, padding: int) -> Tensor:
        return functional.conv2d(x, w, None, stride, padding)

    def depthwise(self, x: Tensor, w: Tensor) -> Tensor:
        return functional.conv2d(x, w, None, 1, w.shape[-1] // 2, 1, len(w))

    def maxpool(self, x: Tensor) -> Tensor:
        return functional.max_pool2d(x, 2)

    def gradients(self, loss: Loss[Tensor], weights: list[Tensor]) -> list[Tensor]:
        if self.compiled:
            return torch.func.grad(lambda w: loss(w).reshape(()))(weights)
        with torch.enable_grad():
            leaves = [w.detach().requires_grad_() for w in weights]
            return list(torch.autograd.grad(loss(leaves), leaves))


FORMULAS: dict[Kind, Formula] = {
    Kind.ATTENTION: lambda q, k, v: functional.scaled_dot_product_attention(q, k, v, scale=ATTENTION_SCALE),
    Kind.CENTERED: lambda x: (d := x - x.amax()).div_(d.dot(d)),
    Kind.CHAIN: lambda x, y: y.add(x, alpha=2.5).relu_().mul_(x),
    Kind.CONV: lambda x, w: functional.conv2d(x, w, padding=1),
    Kind.DOT: lambda x, y: x.dot(y),
    Kind.LAYERNORM: lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias, 1e-5),
    Kind.MATMUL: lambda a, b: a.mm(b),
    Kind.MATVEC: lambda a, x: a.mv(x),
    Kind.MAX: lambda x: x.amax(),
    Kind.MEAN_VARIANCE: lambda x: (mean := x.mean(), (d := x - mean).dot(d) / len(x)),
    Kind.MLP: lambda x, w1, b1, w2, b2: b2.addmm(b1.addmm(x, w1).relu_(), w2),
    Kind.NORMALIZE: lambda x: x / x.sum(),
    Kind.PERMUTE: lambda x: x.permute(ORDERS[Kind.PERMUTE]).contiguous(),
    Kind.REUSE: lambda x, matrix: matrix * fraction(x, torch.reciprocal),
    Kind.SOFTMAX: lambda x: x.softmax(1),
    Kind.TRANSPOSE: lambda x: x.T.contiguous(),
}


def inductor(formula: Formula) -> Formula:
    from torch._inductor.cpu_vec_isa import pick_vec_isa  # It takes seconds, which eager PyTorch need not wait for.

    if not pick_vec_isa():
        raise RuntimeError("Inductor cannot build vector code here, so its times would mislead")
    torch.compiler.reset()  # Many sizes of one kind would otherwise reach the limit on recompilation.
    # Without the count of threads, a cached kernel for another count would be reused.
    return torch.compile(formula, fullgraph=True, dynamic=False, options={"cpp.threads": torch.get_num_threads()})


def prepare(case: Case, inputs: list[ndarray], compiled: bool) -> Call:
    tensors = [torch.from_numpy(array) for array in inputs]
    formula: Formula
    if isinstance(case, Program):
        library, function = Torch(compiled), case.function

        def formula(*xs: Tensor) -> list[Tensor]:
            return [y.contiguous() for y in function(library, *xs)]
    else:
        formula = FORMULAS[case.kind]
        if case.kind in (Kind.CONV, Kind.ATTENTION):  # The fast kernels want four dimensions.
            tensors = [t[(None,) * (4 - t.ndim)] for t in tensors]
        if case.kind == Kind.CONV:  # The weights are laid out once, outside the timing.
            tensors[1] = tensors[1][0].permute(2, 1, 0).unflatten(2, (3, 3)).contiguous()
    if compiled:
        formula = inductor(formula)
    return lambda: formula(*tensors)
