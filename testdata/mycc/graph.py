"""Reads a valid program of either edition into a graph of core ops."""

import math
import re
import struct
from dataclasses import dataclass, field

from bugs import planted

Shape = tuple[int, ...]


@dataclass(eq=False)
class Node:
    op: str
    args: tuple["Node", ...]
    dtype: str
    shape: Shape
    text: str = ""  # a literal, a fold's op, a range's axis, or a slot
    numbers: Shape = ()  # an order, pads, or pop
    ranges: frozenset["Node"] = field(default_factory=frozenset)  # those that are open


nodes: list[Node] = []
shared: dict[tuple[str, tuple[Node, ...], str, Shape, str, Shape], Node] = {}


def make(op: str, *args: Node, dtype: str = "", shape: Shape | None = None, text: str = "", numbers: Shape = ()) -> Node:
    key = (op, args, dtype or args[0].dtype, args[0].shape if shape is None else shape, text, numbers)
    if key not in shared or op in ("buffer", "alloc", "range"):
        node = shared[key] = Node(*key)
        node.ranges = frozenset([node] if op == "range" else [r for a in args for r in a.ranges])
        if op == "end":
            node.ranges -= {args[-1]}
        nodes.append(node)
    return shared[key]


def literal(word: str) -> Node:
    if word in ("true", "false"):
        return make("const", dtype="bool", shape=(), text=word)
    if re.fullmatch(r"-?\d+|0x\w+", word):
        return make("const", dtype="i32", shape=(), text=str(int(word, 16 if "x" in word else 10)))
    return make("const", dtype="f32", shape=(), text=repr(struct.unpack("f", struct.pack("f", float(word)))[0]))


def like(x: Node, value: float) -> Node:
    scalar = literal({"f32": repr(float(value)), "i32": str(int(value)), "bool": str(bool(value)).lower()}[x.dtype])
    return make("expand", scalar, shape=x.shape) if x.shape else scalar


def scale(x: Node, factor: float) -> Node:
    return make("mul", x, like(x, factor))


def less(a: Node, b: Node) -> Node:
    return make("cmplt", a, b, dtype="bool")


def negation(x: Node) -> Node:
    return make("xor", x, like(x, True))


def where(c: Node, a: Node, b: Node) -> Node:
    return make("where", c, a, b, dtype=a.dtype)


def reshape(x: Node, shape: Shape) -> Node:
    return make("reshape", x, shape=shape)


def permute(x: Node, order: Shape) -> Node:
    return make("permute", x, shape=tuple(x.shape[k] for k in order), numbers=order)


def pad(x: Node, pads: Shape) -> Node:
    return make("pad", x, shape=tuple(n + pads[2 * k] + pads[2 * k + 1] for k, n in enumerate(x.shape)), numbers=pads)


def reduce(x: Node, fold: str, pop: int) -> Node:
    return make("reduce", x, shape=x.shape[pop:], text=fold, numbers=(pop,))


def stack(items: list[Node]) -> Node:
    return make("stack", *items, dtype=items[0].dtype if items else "i32", shape=(len(items), *(items[0].shape if items else ())))


def beneath(*roots: Node) -> list[Node]:
    """Lists the roots and what they need, in post-order."""
    order: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in order:
            for arg in node.args:
                visit(arg)
            order[node] = None

    for root in roots:
        visit(root)
    return list(order)


inlined: dict[Node, Node] = {}


def call(body: Node, arguments: list[Node]) -> Node:
    if "call-cache" in planted and body in inlined:
        return inlined[body]
    copies: dict[Node, Node] = {}
    for n in beneath(body):
        if n.op == "param":
            copies[n] = arguments[int(n.text)]
        else:
            copies[n] = make(n.op, *(copies[a] for a in n.args), dtype=n.dtype, shape=n.shape, text=n.text, numbers=n.numbers)
    inlined[body] = copies[body]
    return copies[body]


def floor(x: Node) -> Node:
    big = negation(less(make("max", x, scale(x, -1)), like(x, 1 << 23)))
    small = where(big, like(x, 0), x)
    whole = make("cast", make("cast", small, dtype="i32"), dtype="f32")
    return where(big, x, where(less(small, whole), make("add", whole, like(x, -1)), whole))


def matmul(a: Node, b: Node) -> Node:
    (m, k), n = a.shape, b.shape[1]
    left, right = permute(reshape(a, (m, k, 1)), (1, 0, 2)), reshape(b, (k, 1, n))
    return reduce(make("mul", make("expand", left, shape=(k, m, n)), make("expand", right, shape=(k, m, n))), "add", 1)


def sugar(op: str, a: Node, b: Node) -> Node | None:
    match op:
        case "neg":
            return scale(a, -1)
        case "sub":
            return make("add", a, scale(b, -1))
        case "relu":
            return make("max", a, like(a, 0))
        case "fdiv":
            return make("quotient", a, b) if "true-division" in planted else make("mul", a, make("recip", b))
        case "exp":
            return make("exp2", scale(a, 1.442695))
        case "log":
            return scale(make("log2", a), 0.6931472)
        case "cmpeq":
            return negation(make("xor", a, b) if a.dtype == "bool" else make("max", less(a, b), less(b, a)))
        case "floor":
            return floor(a)
        case "matmul":
            return matmul(a, b)
        case "gradient":
            return gradient(a, b)
    return None


def share(u: Node, i: int, total: Node) -> Node:
    """Is what operand i of u receives, when u has received total."""
    a = u.args[0]
    match u.op:
        case "mul":
            return make("mul", total, u.args[1 - i])
        case "max":
            mine, other = u.args[i], u.args[1 - i]
            return where(less(other, mine), total, where(less(mine, other), like(u, 0), scale(total, 0.5)))
        case "recip":
            return make("mul", total, scale(make("mul", u, u), 1 if "recip-gradient" in planted else -1))
        case "where":
            return where(a, total, like(u, 0)) if i == 1 else where(a, like(u, 0), total)
        case "exp2":
            return make("mul", total, scale(u, 0.6931472))
        case "log2" | "sqrt":
            return make("mul", total, make("recip", scale(a, 0.6931472) if u.op == "log2" else scale(u, 2)))
        case "sin":
            return make("mul", total, make("sin", make("add", a, like(u, 1.5707964))))
        case "stack":
            return make("index", total, literal(str(i)), shape=a.shape)
        case "reshape":
            return reshape(total, a.shape)
        case "permute":
            return permute(total, tuple(u.numbers.index(k) for k in range(len(a.shape))))
        case "pad":
            return make("shrink", total, *(literal(str(n)) for n in u.numbers[::2]), shape=a.shape)
        case "shrink" | "index":
            window = (1,) * (len(a.shape) - len(u.shape)) + u.shape
            offsets = [int(o.text) for o in u.args[1:]] + [0] * len(a.shape)
            return pad(
                reshape(total, window),
                tuple(p for n, w, o in zip(a.shape, window, offsets, strict=False) for p in (o, n - o - w)),
            )
        case "expand" if not a.shape:
            return reduce(reshape(total, (math.prod(u.shape),)), "add", 1)
        case "expand":
            grown = tuple(k for k, n in enumerate(a.shape) if n != u.shape[k])
            kept = tuple(k for k in range(len(a.shape)) if k not in grown)
            return reshape(reduce(permute(total, grown + kept), "add", len(grown)), a.shape) if grown else total
        case "reduce":

            def spread(x: Node) -> Node:
                return make("expand", reshape(x, (1,) * u.numbers[0] + x.shape), shape=a.shape)

            if u.text == "add":
                return spread(total)
            hit = make("cast", negation(less(a, spread(u))), dtype="f32")
            return make("mul", spread(make("mul", total, make("recip", reduce(hit, "add", u.numbers[0])))), hit)
    return total


def gradient(y: Node, x: Node) -> Node:
    order, path = beneath(y), {x}
    for n in order:
        if n.op != "detach" and path.intersection(n.args):
            path.add(n)
    totals = {y: like(y, 1)}
    for u in reversed(order):
        for i, arg in enumerate(u.args):
            if u in totals and u in path and u is not x and arg in path and arg.dtype == "f32":
                part = share(u, i, totals[u])
                totals[arg] = make("add", totals[arg], part) if arg in totals and "gradient-overwrite" not in planted else part
    return totals.get(x, like(x, 0))


def integers(listed: Node) -> Shape:
    return tuple(int(item.text) for item in listed.args)


def statement(op: str, args: list[Node], words: dict[str, str], lists: dict[str, Node]) -> Node:
    if op in ("reshape", "expand", "permute", "pad", "shrink"):
        numbers = integers(next(iter(lists.values())) if lists else args.pop())
        if op == "shrink" and args[0].op in ("buffer", "alloc", "after", "view"):
            op = "view"
        if op in ("permute", "pad"):
            return {"permute": permute, "pad": pad}[op](args[0], numbers)
        return make(op, *args, shape=numbers)
    match op:
        case "const":
            return like(make("cast", args[0], dtype=words["dtype"]), float(args[0].text)) if words else args[0]
        case "buffer" | "alloc":
            return make(op, dtype=words["dtype"], shape=(int(args[0].text),), text=words.get("slot", ""))
        case "param" if "slot" in words:
            return make(op, dtype=words["dtype"], shape=integers(args[0]), text=words["slot"])
        case "param":
            return make(op, dtype=words["dtype"], shape=integers(lists["shape"]) if lists else (), text=args[0].text)
        case "stack":
            return stack(args)
        case "index":
            return make(op, *args, shape=args[0].shape[len(args) - 1 :])
        case "reduce":
            return reduce(args[0], words["op"], int(words.get("pop", 1)))
        case "call":
            return call(args[0], args[1:])
        case "where":
            return where(*args)
        case "cmplt":
            return less(*args)
    return sugar(op, args[0], args[-1]) or make(op, *args, dtype=words.get("dtype", ""), text=words.get("axis", ""))


def read(source: str) -> None:
    """Adds a program's statements to nodes."""
    names: dict[str, Node] = {}
    tokens: list[str] = []

    def operand() -> Node:
        token = tokens.pop()
        if token != "[":
            return names[token] if token[0] == "%" else literal(token)
        items = []
        while tokens[-1] != "]":
            items.append(operand())
        tokens.pop()
        return stack(items)

    parts = re.split(r"(%\w+)\s*=", re.sub(r"#.*", "", source))
    for name, rest in zip(parts[1::2], parts[2::2], strict=True):
        tokens[:] = reversed(re.findall(r"\w+=|[\[\]]|%?[^\s\[\]%]+", rest))
        op = tokens.pop() if tokens[-1][0].isalpha() and tokens[-1] not in ("true", "false", "inf", "nan") else "const"
        args, words, lists = [], {}, {}
        while tokens:
            if not tokens[-1].endswith("="):
                args.append(operand())
            elif (key := tokens.pop()[:-1]) and tokens[-1] == "[":
                lists[key] = operand()
            else:
                words[key] = tokens.pop()
        names[name] = statement(op, args, words, lists)
