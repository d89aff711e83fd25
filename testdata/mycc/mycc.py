"""A student's compiler, in which bugs can be planted: mycc.py [--second] [BUG...] render FILE.

Values are recomputed at each use. Only loads, reduces and stages get an array.
"""

import itertools
import math
import os
import sys
import time
from collections.abc import Callable

import graph
from bugs import KNOWN, planted
from graph import Node, Shape

Index = list[str]

TYPES = {"f32": "float", "i32": "int32_t", "bool": "bool"}
FORMATS = {
    "add": "{0} + {1}",
    "mul": "{0} * {1}",
    "max": "{0} > {1} ? {0} : {1}",
    "max f32": "larger({0}, {1})",
    "add i32": "(int32_t)((uint32_t){0} + (uint32_t){1})",
    "mul i32": "(int32_t)((uint32_t){0} * (uint32_t){1})",
    "mul bool": "{0} & {1}",
    "cmplt": "{0} < {1}",
    "xor": "{0} ^ {1}",
    "shl": "(int32_t)((uint32_t){0} << ({1} & 31))",
    "div": "quotient({0}, {1})",
    "mod": "rest({0}, {1})",
    "recip": "1.0f / {0}",
    "quotient": "{0} / {1}",
    "where": "{0} ? {1} : {2}",
    "detach": "{0}",
    "exp2": "power2({0})",
    "log2": "logarithm({0})",
    "sqrt": "root({0})",
    "sin": "sine({0})",
}

lines: list[str] = []
names = (f"t{n}" for n in itertools.count())
arrays: dict[Node, str] = {}  # of memory and kept values; for a range, its counter


def flatten(index: Index, shape: Shape) -> str:
    return "(" + (" + ".join(f"{i} * {math.prod(shape[k + 1 :])}" for k, i in enumerate(index)) or "0") + ")"


def variable(dtype: str, expression: str) -> str:
    name = next(names)
    lines.append(f"{TYPES[dtype]} {name} = {expression};")
    return name


def each(shape: Shape, body: Callable[[Index], None]) -> None:
    index = [next(names) for _ in shape]
    lines.extend(f"for (int {i} = 0; {i} < {n}; {i}++) {{" for i, n in zip(index, shape, strict=True))
    body(index)
    lines.append("}" * len(shape))


def constant(n: Node) -> str:
    if n.dtype != "f32":
        return {"true": "1", "false": "0", "-2147483648": "(-2147483647 - 1)"}.get(n.text, f"({n.text})")
    if not math.isfinite(float(n.text)):
        return f"({n.text.upper()})"
    return f"({float(n.text):f}f)" if "short-literals" in planted else f"({float(n.text).hex()}f)"


def apply(op: str, dtype: str, *operands: str) -> str:
    return (FORMATS.get(f"{op} {dtype}") or FORMATS[op]).format(*operands)


def address(memory: Node, i: str) -> str:
    if memory.op == "view":
        return address(memory.args[0], f"{at(memory.args[1], [])} + {i}")
    return address(memory.args[0], i) if memory.op == "after" else f"{arrays[memory]}[{i}]"


def only_if(condition: str, target: str, n: Node, index: Index) -> None:
    lines.append(f"if ({condition}) {{")
    lines.append(f"{target} = {at(n, index)}; }}")


def at(n: Node, i: Index) -> str:
    """Emits what an element needs, and returns its expression."""
    if n in arrays:
        return arrays[n] if n.op == "range" else f"{arrays[n]}[{flatten(i, n.shape)}]"
    return constant(n) if n.op == "const" else compute(n, i)


def compute(n: Node, i: Index) -> str:
    x = n.args[0]
    match n.op:
        case "load":
            return address(x, flatten(i, n.shape))
        case "stage":
            return at(x, i)
        case "reshape" if "no-reshape" not in planted:
            if "reshape-view" in planted and x.op == "permute":
                x = x.args[0]
            flat = variable("i32", flatten(i, n.shape))
            return at(x, [f"({flat} / {math.prod(x.shape[k + 1 :])} % {size})" for k, size in enumerate(x.shape)])
        case "permute" if "inverse-permute" in planted:
            return at(x, [f"({i[axis]} % {size})" for axis, size in zip(n.numbers, x.shape, strict=True)])
        case "permute":
            return at(x, [i[n.numbers.index(k)] for k in range(len(i))])
        case "expand":
            return at(x, [j if size > 1 or "expand-index" in planted else "0" for j, size in zip(i, x.shape, strict=False)])
        case "shrink":
            offsets = [at(offset, []) for offset in n.args[1:]]
            if "shrink-offset" in planted and len(offsets) > 1:
                offsets[-1] = "0"
            return at(x, [f"({j} + {offset})" for j, offset in zip(i, offsets, strict=True)])
        case "index":
            return at(x, [at(position, []) for position in n.args[1:]] + i)
        case "pad":
            before = n.numbers[1::2] if "pad-sides" in planted else n.numbers[::2]
            item = variable(n.dtype, apply("exp2", "f32", "0") if "pad-value" in planted and x.op == "exp2" else "0")
            inner = [f"({j} - {amount})" for j, amount in zip(i, before, strict=True)]
            only_if(
                " && ".join(["1"] + [f"{j} >= 0 && {j} < {size}" for j, size in zip(inner, x.shape, strict=True)]), item, x, inner
            )
            return item
        case "stack" if "no-stack" not in planted:
            item = variable(n.dtype, "0")
            for k, arg in enumerate(n.args):
                only_if(f"{i[0]} == {k}", item, arg, i[1:])
            return item
        case "reduce":
            start = {"add": "-0.0f", "mul": "1", "max": "-INF" if n.dtype == "f32" else "-2147483647 - 1"}[n.text]
            total = variable(n.dtype, "0" if n.text == "max" and "max-from-zero" in planted else start)
            each(x.shape[: n.numbers[0]], lambda k: lines.append(f"{total} = {apply(n.text, n.dtype, total, at(x, k + i))};"))
            return total
        case "cast":
            return variable(n.dtype, f"integer({at(x, i)})" if (x.dtype, n.dtype) == ("f32", "i32") else at(x, i))
        case "bitcast":
            word = f"bits({at(x, i)})" if x.dtype == "f32" else at(x, i)
            return variable(n.dtype, f"unbits({word})" if n.dtype == "f32" else word)
        case "sin" if "endless-sin" in planted:
            time.sleep(3600)
        case op if op not in FORMATS:
            raise NotImplementedError(op)
    return variable(n.dtype, apply(n.op, n.dtype, *(at(arg, i) for arg in n.args)))


def version(access: Node) -> Node:
    memory = access.args[0]
    return version(memory) if memory.op == "view" else memory


class Scheduler:
    """Emits each load, store, reduce and stage in the loop where it runs, after what it needs."""

    def __init__(self, outputs: list[Node]) -> None:
        self.live, self.done = graph.beneath(*outputs), set[Node]()
        self.loops = {n: set(n.ranges) for n in self.live}
        for end in reversed([n for n in self.live if n.op == "end"]):
            for n in self.live:
                if end.args[-1] in n.ranges or (second_edition and n in end.args[:-1]):
                    self.loops[n] |= self.loops[end] | {end.args[-1]}
        self.stores = {version(n): n for n in self.live if n.op == "store"}
        for n in self.live:
            if n.op == "load" and version(n) in self.stores and "stale-accumulator" not in planted:
                shared = set.intersection(*(set() if u.op == "range" else self.loops[u] for u in self.live if n in u.args))
                if (shared & self.loops[self.stores[version(n)]]) - self.loops[n]:
                    self.loops[n] = shared

    def needs(self, n: Node) -> list[Node]:
        if n.op != "store" or "lazy-load" in planted:
            return list(n.args)
        return [*n.args, *(m for m in self.live if m.op == "load" and version(m) is version(n))]

    def emit(self, n: Node, inside: set[Node], seen: set[Node]) -> None:
        """Emits n if it runs in the loops that are open, and otherwise only as much beneath it as does."""
        if n in self.done or n in seen:
            return
        seen.add(n)
        for need in self.needs(n):
            self.emit(need, inside, seen)
        if self.loops[n] <= inside:
            self.done.add(n)
            if n.op == "end":
                self.loop(n, inside)
            elif n.op == "store":
                store(n)
            elif n.op in ("reduce", "stage") or (n.op == "load" and version(n) in self.stores and "lazy-load" not in planted):
                keep(n)

    def loop(self, end: Node, inside: set[Node]) -> None:
        counter = end.args[-1]
        bound = variable(
            "i32", at(counter.args[0], []) + (" - 1" if counter.text == "upcast" and "short-upcast" in planted else "")
        )
        i = arrays[counter] = next(names)
        lines.append(f"for (int32_t {i} = 0; {i} < {bound}; {i}++) {{")
        for n in self.live:
            users = [self.loops[m] for m in self.live if m.op in ("load", "store") and storage(m) is n]
            if n.op == "alloc" and counter.text == "thread" and all(counter in loops for loops in users):
                lines.append(f"__builtin_memset({arrays[n]}, 0, sizeof {arrays[n]});")
        for effect in end.args[:-1]:
            self.emit(effect, inside | {counter}, set())
        lines.append("}")


def storage(n: Node) -> Node:
    return n if n.op in ("buffer", "alloc") else storage(n.args[0])


def keep(n: Node) -> None:
    name = next(names)
    lines.append(f"{TYPES[n.dtype]} {name}[{math.prod(n.shape)}];")
    each(n.shape, lambda i: lines.append(f"{name}[{flatten(i, n.shape)}] = {compute(n, i)};"))
    arrays[n] = name


def store(n: Node) -> None:
    target, value = n.args
    shape = tuple(size - size % 4 if size > 4 and "dropped-tail" in planted else size for size in value.shape)
    each(shape, lambda i: lines.append(f"{address(target, flatten(i, shape))} = {at(value, i)};"))


def render(source: str) -> str:
    graph.read(source)
    buffers = sorted((n for n in graph.nodes if n.op == "buffer"), key=lambda n: int(n.text))
    last = {storage(n): n for n in graph.nodes if n.op == "after" and not n.ranges}
    for n in graph.nodes:
        if n.op in ("buffer", "alloc"):
            arrays[n] = f"b{n.text}" if n.op == "buffer" else next(names)
        if n.op == "alloc":
            lines.append(f"{TYPES[n.dtype]} {arrays[n]}[{n.shape[0]}] = {{0}};")
    outputs = [last[n] for n in buffers if n in last]
    scheduler = Scheduler(outputs)
    for output in outputs:
        scheduler.emit(output, set(), set())
    with open(os.path.join(os.path.dirname(__file__), "helpers.h")) as helpers:
        parameters = ", ".join(f"{TYPES[n.dtype]} *{arrays[n]}" for n in buffers)
        return "\n".join([helpers.read(), f"void kernel({parameters}) {{", *filter(None, lines), "}"])


second_edition = "--second" in sys.argv
planted.update(word for word in sys.argv[1:-2] if word != "--second")
if not planted <= KNOWN.keys() or sys.argv[-2:-1] != ["render"]:
    sys.exit("usage: mycc.py [--second] [BUG...] render FILE\n" + "\n".join(f"  {bug}: {what}" for bug, what in KNOWN.items()))
if second_edition:
    FORMATS["div"] += " - rounds_up({0}, {1})"
    FORMATS["mod"] += "" if "c-modulo" in planted else " + (rounds_up({0}, {1}) ? {1} : 0)"
if "signed-overflow" in planted:
    del FORMATS["mul i32"]
if "missing-helper" in planted:
    FORMATS["log2"] = "{0} * LOG2_SCALE"
sys.setrecursionlimit(20_000)
with open(sys.argv[-1], encoding="utf-8") as program:
    print(render(program.read()))
