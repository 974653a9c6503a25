"""Prints numpy_table.tsv: expressions, with the shape and values that Python and NumPy give them.

An optional argument sets the number of random expressions of each kind.
"""

import ast
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

# numpy_test.cpp has the same values.
VALUES: dict[str, Any] = {
    "t": np.float64(0.7),
    "x": np.array([0.5, -1.5, 2.5, -0.25, 3.0, -2.0]),
    "v": np.array([1.0, -2.0, 4.0]),
    "M": np.arange(12.0).reshape(3, 4) - 5,
    "C": np.arange(24.0).reshape(2, 3, 4),
}

UNARY = """abs sign floor ceil round trunc sqrt exp expm1 log log1p log2 log10 sin cos tan
arcsin arccos arctan sinh cosh tanh square"""
REDUCTIONS = "sum prod mean norm min max argmin argmax"
OTHER_NAMES = """arctan2 hypot minimum maximum clip where dot outer transpose array linspace
arange pi e inf"""
OPERATORS = "+ - * / // % ** < <= > >= == !="

CASES = """
-x**2 | 2**-t | 2**3**t | -2**-t**2 | (-t)**0.5 | x**0.5 | x**3 | x**-1 | x**0 | +-+t
1 - t - 3 | 8 / t / 2 | 1 + t * 3 % 2 | 1 // 0.1 | t // -0.1 | 1 % (t - 0.6) | x // 0 | x % 0
x // inf | x % -inf | x / 0 | 1_000.5e-3 + .5 + 5. + 1E2 | pi * e
0 < t < 1 | 0 < t < 0.5 | 1 < t < 2 | 0 < 1 > t != 2 | (0 < t) < 0.9 | not t | not not t
t and 3 | t - t and 3 | t or 3 | t - t or 3 | not t > 1 and t < 1 or 5 | True + t * False
1 if t < 1 else 2 if t < 2 else 3 | 1 + t if t > 1 else 2 * t | [1, 0] if t < 0.1 else [0, t]
round(x * 10.37, 1) | round(x * 1234, -2) | round([0.5, 1.5, 2.5, -0.5] + t - t) | int(-t * 3)
max(x, 0) | min(t, x) | max(t, 0.2, 0.9) | max(sqrt(x)) | min(sqrt(x), 1) | argmax(sqrt(x))
argmin([t, 0, 0]) | sign(sqrt(x)) | sign(t - t) | clip(x, -1, t) | clip(t, 2, 1)
where(x > 0, x, t) | arctan2(x, t) | arctan2(t, x) | hypot(x, 2) | pow(t, v) | minimum(M, t)
maximum(x[:3], v) | len(x) + len(M) | float(t)
[x, t, v] | [t] | [] | [x[:0], t] | (t, 1) | (t,) | [[1, t], [3, 4]] | [[t, 1], 2] | [M, M * t]
[[x[:2]], [v[1:]]] | [[[t, 1]], [[2, 3]]] | [1, 2] * t | [1, 2] * 2.0 | array([1, 2]) * 3
M + x[:4] | M * x[:3, None] | x[:, None] - v | C * x[:3, None] | x[:1] + M | x[:1, None] * v
M @ x[:4] | x[:3] @ M | x @ x | v @ x[3:] | M.T @ M | reshape(x, [2, 3]) @ M | -M @ x[2:] * 2
M.T @ reshape(x, [3, 2]) | reshape(x, [2, -1]) @ v | reshape(x, [2, 3]) @ reshape(x, [3, 2])
dot(t, v) | dot(M, x[:4]) | dot(x[:1], x[:1]) | x[:0] @ x[:0] | outer(x, v) | outer(t, v)
x @ reshape(arange(234), [6, 39]) | reshape(arange(234), [39, 6]) @ x
transpose(C * t) | transpose(x) | sum(x[:0]) | prod(x[:0]) | sum(t) | norm(t)
x[0] | x[-1] | x[1:3] | x[::-1] | x[-100:100] | x[4:2] | x[None:2] | x[[0, 2, 2, -1]] | x[[0]]
M[1] | M[:, 0] | M[1][2] | M[-1, -1] | M[[0, 2], [1, 3]] | M[[[0], [2]], [1, 3]] | M[None]
C[0, :, [1, 2]] | C[:, 0, [1, 2]] | C[[0, 1], :, [1, 2]] | C[:, [0, 1], None, [1, 2]]
M[floor(t / 0.3)] | M[:, floor(t / 0.3)] | x[argmax(x)] | v[-ceil(t)] | M[x[4] - 1, x[5]]
x[floor(x)] | M[floor(x[:3])] | M[:, floor(x[:2])] | x[ceil(t) + arange(3)] | v[t > 0.5]
C[ceil(t), :, floor(x[:2])] | v[9 * ceil(t)] if t > 1 else 0 | t < 1 or v[t] | t > 1 < v[t]
arange(4) | arange(1, 2, 0.3) | arange(3, 0, -1) | arange(3, 0) | linspace(0, t, 4)
linspace(1, 2, 1) | zeros(2) | ones([2, 3]) | eye(2) | eye(2, 3)
"""


def make_list(items: list[Any], is_nested: bool) -> Any:
    if not items or is_nested:
        return np.array(items)
    return np.concatenate([np.atleast_1d(item) for item in items])


def to_integer(value: Any) -> Any:
    return np.asarray(value).astype(int)


class ToNumpy(ast.NodeTransformer):
    """Makes every value a NumPy float, every index an integer, and every list an array."""

    def visit(self, node: ast.AST) -> Any:
        is_nested = isinstance(node, ast.List) and all(isinstance(e, ast.List) for e in node.elts)
        if isinstance(node, ast.Subscript):
            items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            indices = ast.Tuple([self.convert_index(item) for item in items])
            return ast.Subscript(self.visit(node.value), indices)
        node = self.generic_visit(node)
        if isinstance(node, (ast.List, ast.Tuple)):
            return self.make_call("make_list", ast.List(node.elts), ast.Constant(is_nested))
        if isinstance(node, ast.keyword):
            return ast.keyword(node.arg, self.make_call("to_integer", node.value))
        if isinstance(node, (ast.Constant, ast.Compare, ast.UnaryOp, ast.Call)):
            return self.make_call("to_float", node)
        return node

    def convert_index(self, node: ast.expr | None) -> Any:
        if node is None or (isinstance(node, ast.Constant) and node.value is None):
            return node
        if isinstance(node, ast.Slice):
            return ast.Slice(
                self.convert_index(node.lower),
                self.convert_index(node.upper),
                self.convert_index(node.step),
            )
        return self.make_call("to_integer", self.visit(node))

    @staticmethod
    def make_call(name: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(ast.Name(name), list(arguments), [])


def make_min_or_max(reduce: Any, compare: Any) -> Any:
    def apply(*values: Any, **axis: Any) -> Any:
        if len(values) == 1:
            return reduce(values[0], **axis)
        return compare.reduce(np.broadcast_arrays(*values))

    return apply


def evaluate_with_numpy(text: str) -> Any:
    names = {
        name: getattr(np, name)
        for name in f"{UNARY} {REDUCTIONS} {OTHER_NAMES}".split()
        if name != "norm"
    }
    names |= VALUES | {
        "make_list": make_list,
        "to_integer": to_integer,
        "to_float": lambda value: np.asarray(value, dtype=float),
        "norm": lambda a, axis=None: np.linalg.norm(a, axis=None if axis is None else int(axis)),
        "min": make_min_or_max(np.min, np.minimum),
        "max": make_min_or_max(np.max, np.maximum),
        "round": lambda a, decimals=0: np.round(a, int(decimals)),
        "linspace": lambda a, b, count: np.linspace(a, b, int(count)),
        "reshape": lambda a, shape: np.reshape(a, to_integer(shape)),
        "zeros": lambda shape: np.zeros(to_integer(shape)),
        "ones": lambda shape: np.ones(to_integer(shape)),
        "eye": lambda rows, columns=None: np.eye(int(rows), int(columns or rows)),
    }
    with np.errstate(all="ignore"):
        return np.asarray(eval(ast.unparse(ToNumpy().visit(ast.parse(text, mode="eval"))), names))


def make_random_operator_expression(rng: random.Random) -> str:
    """Return a random expression without parentheses, to test operator precedence."""

    def make_operator_chain() -> str:
        text = rng.choice(["", "", "not "]) + "t"
        for _ in range(rng.randint(1, 4)):
            operator = rng.choice(OPERATORS.split() + OPERATORS.split()[:7] + ["and", "or"])
            text += f" {operator} {rng.choice(['', '', '-'])}{rng.choice(['2', '3', 't', 'x[1]'])}"
        return text

    return (
        make_operator_chain()
        if rng.random() < 0.8
        else f"{make_operator_chain()} if {make_operator_chain()} else {make_operator_chain()}"
    )


def make_random_subscript(rng: random.Random) -> str:
    def make_index() -> str:
        start, stop = (rng.choice(["", str(rng.randint(-5, 5))]) for _ in range(2))
        slice_text = f"{start}:{stop}:{rng.choice(['', '2', '-1', '-2', '7'])}"
        return rng.choice(
            [slice_text, slice_text, slice_text, "1", "[1, 0]", "-ceil(t)", "floor(x[:2])", "None"]
        )

    items = ", ".join(make_index() for _ in range(rng.randint(1, 3)))
    return f"{rng.choice(['C', '(C + t)'])}[{items}]"


def generate_expressions(count: int) -> Iterator[str]:
    yield from (case.strip() for case in CASES.strip().replace("\n", "|").split("|"))
    yield from (f"{name}(x)" for name in UNARY.split())
    for name in REDUCTIONS.split():
        yield from (f"{name}(x)", f"{name}(M * t, axis=0)", f"{name}(sin(C + t), axis=-2)")
    for operator in OPERATORS.split():
        yield from (f"x {operator} x[::-1]", f"x {operator} -2", f"2.5 {operator} x")
    rng = random.Random(0)
    for _ in range(count):
        yield from (make_random_operator_expression(rng), make_random_subscript(rng))


if __name__ == "__main__":
    for expression in generate_expressions(int(sys.argv[1]) if len(sys.argv) > 1 else 60):
        result = evaluate_with_numpy(expression)
        values = " ".join(repr(float(value)) for value in result.flat)
        print(expression, " ".join(map(str, result.shape)), values, sep="\t")
