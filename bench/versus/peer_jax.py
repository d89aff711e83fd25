"""The cases in JAX, compiled by XLA."""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array
from numpy import ndarray

from arrays import Library, Loss, Shape
from cases import Call, Case
from programs import Program
from workloads import ATTENTION_SCALE, ORDERS, Kind, fraction

jax.config.update("jax_cpu_enable_async_dispatch", False)  # That saves a hand-over between threads in each call.


class Jax(Library[Array]):
    exp = staticmethod(jnp.exp)
    log = staticmethod(jnp.log)
    sqrt = staticmethod(jnp.sqrt)
    permute = staticmethod(jnp.transpose)
    detach = staticmethod(jax.lax.stop_gradient)
    softmax = staticmethod(jax.nn.softmax)
    log_softmax = staticmethod(jax.nn.log_softmax)
    gelu = staticmethod(jax.nn.gelu)
    sigmoid = staticmethod(jax.nn.sigmoid)

    def relu(self, x: Array) -> Array:
        return jnp.maximum(x, 0.0)

    def sum(self, x: Array, axes: Shape) -> Array:
        return x.sum(axes, keepdims=True)

    def max(self, x: Array, axes: Shape) -> Array:
        return x.max(axes, keepdims=True)

    def conv(self, x: Array, w: Array, stride: int, padding: int) -> Array:
        return jax.lax.conv_general_dilated(x, w, (stride, stride), [(padding, padding)] * 2)

    def depthwise(self, x: Array, w: Array) -> Array:
        return jax.lax.conv_general_dilated(x, w, (1, 1), "SAME", feature_group_count=len(w))

    def maxpool(self, x: Array) -> Array:
        return jax.lax.reduce_window(x, -math.inf, jax.lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")

    def gradients(self, loss: Loss[Array], weights: list[Array]) -> list[Array]:
        return jax.grad(lambda w: loss(w).reshape(()))(weights)


FORMULAS: dict[Kind, Callable[..., Array | tuple[Array, Array]]] = {
    Kind.ATTENTION: lambda q, k, v: jax.nn.softmax(q @ k.T * ATTENTION_SCALE) @ v,
    Kind.CENTERED: lambda x: (d := x - x.max()) * (1 / (d * d).sum()),
    Kind.CHAIN: lambda x, y: jnp.maximum(2.5 * x + y, 0) * x,
    Kind.CONV: lambda x, w: jax.lax.conv_general_dilated(
        x[None], w.reshape(3, 3, *w.shape[1:]), (1, 1), "SAME", dimension_numbers=("NCHW", "HWIO", "NCHW")
    ),
    Kind.DOT: lambda x, y: (x * y).sum(),
    Kind.LAYERNORM: lambda x, gain, bias: jax.nn.standardize(x, epsilon=1e-5) * gain + bias,
    Kind.MATMUL: lambda a, b: a @ b,
    Kind.MATVEC: lambda a, x: a @ x,
    Kind.MAX: lambda x: x.max(),
    Kind.MEAN_VARIANCE: lambda x: (x.mean(), x.var()),
    Kind.MLP: lambda x, w1, b1, w2, b2: jnp.maximum(x @ w1 + b1, 0) @ w2 + b2,
    Kind.NORMALIZE: lambda x: x * (1 / x.sum()),
    Kind.PERMUTE: lambda x: x.transpose(ORDERS[Kind.PERMUTE]),
    Kind.REUSE: lambda x, matrix: matrix * fraction(x, jnp.reciprocal),
    Kind.SOFTMAX: lambda x: jax.nn.softmax(x),
    Kind.TRANSPOSE: lambda x: x.T,
}


def prepare(case: Case, inputs: list[ndarray]) -> Call:
    arrays = jax.block_until_ready(jax.device_put(inputs))
    if isinstance(case, Program):
        program = jax.jit(lambda *xs: case.function(Jax(), *xs))
        return lambda: jax.block_until_ready(program(*arrays))
    # A workload can be short enough for the cost of jax.block_until_ready to show.
    formula = jax.jit(FORMULAS[case.kind])
    if case.kind == Kind.MEAN_VARIANCE:
        return lambda: [y.block_until_ready() for y in formula(*arrays)]
    return lambda: formula(*arrays).block_until_ready()
