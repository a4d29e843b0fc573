"""Random statements in every arithmetic type, with the operands at which C++ promises nothing.

An operand may be a literal, reach its operation by inlining, or be known only at run time, since
each of these is folded by another part of the compiler."""

import random
import re

INTEGERS = ["bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
            "long long", "unsigned long long"]  # fmt: skip
REALS = ["float", "double"]
TYPES = INTEGERS + REALS
WIDE = INTEGERS[-4:]
EDGES = {
    "double": "0.0, -0.75, 2.5, -1.5, 127.5, 300.5, -200.5, 65536.0, -70000.0, 2147483647.5, "
    "-2147483649.0, 3e9, 4294967296.0, 1e10, 0x1p63, -0x1p63, 0x1p64, 1e30, -1e300, 1e-40, "
    "INFINITY, -INFINITY, NAN",
    "long long": "0, 0, 1, -1, -1, 7, -5, 31, 32, 33, 64, 255, -128, 65536, INT_MAX, INT_MIN, "
    "INT_MIN, UINT_MAX, 0x100000001, 0x20000000000001, LLONG_MAX, LLONG_MIN",
}

DEFINITIONS = f"""
#include <climits>
#include <cuda_fp16.h>
__device__ double real_edges[] = {{{EDGES["double"]}}};
__device__ long long integer_edges[] = {{{EDGES["long long"]}}};
#define EDGE(edges, at) edges[(at) % (sizeof edges / 8)]
// in[0] is 0, which no compiler knows. It is read anew each time, or nvcc would fold x % x to 0.
#define HIDDEN(T, x) (T)((T)(x) ^ (T)(*(const volatile unsigned *)in * 0x100000001ull))
template <class To, class From> __device__ To convert(From x) {{ return x; }}
template <class To, class From> __device__ __noinline__ To convert_apart(From x) {{ return x; }}
template <class T> __device__ T divide(T a, T b) {{ return a / b; }}
template <class T> __device__ T modulo(T a, T b) {{ return a % b; }}
template <class T> __device__ T left(T a, int by) {{ return a << by; }}
template <class T> __device__ T right(T a, int by) {{ return a >> by; }}
template <class T> __device__ unsigned long long bits(T x) {{ return x; }}
__device__ unsigned long long bits(double x) {{ return x == x ? __double_as_longlong(x) : 1; }}
__device__ unsigned long long bits(float x) {{ return bits((double)x); }}
"""
VARIABLES = " ".join(f"{type_} v{at} = ({type_})(int)a;" for at, type_ in enumerate(TYPES))

# T is the type of the result. Each operand is of that type ({same}), of any ({any}), and so on.
CASTS = ["{any}", "{real}", "convert<T>({any})", "convert<T>({real})", "convert_apart<T>({any})",
         "({any} < {any} ? {same} : {same})", "__half((float){real})"]  # fmt: skip
OF_REALS = ["({same} + {any})", "({same} - {any})", "({same} * {any})", "({same} / {any})",
            "floor({same})", "rint({same})", "fabs({same})"]  # fmt: skip
OF_INTEGERS = [
    "((unsigned long long){same} * {integer})",
    "((unsigned long long){same} + {integer})",
    "((unsigned){same} - (unsigned){integer})",
    "({same} ^ {integer})",
    "(HIDDEN(int, {integer}) / HIDDEN(int, {integer}))",
    "(HIDDEN(int, {integer}) % HIDDEN(int, {integer}))",
    "(HIDDEN(unsigned, {integer}) / HIDDEN(unsigned, {integer}))",
    "(HIDDEN(unsigned, {integer}) % HIDDEN(unsigned, {integer}))",
    "(HIDDEN(W, {integer}) / (HIDDEN(W, {integer}) | 1))",
    "(HIDDEN(W, {integer}) % (HIDDEN(W, {integer}) | 1))",
    "(HIDDEN(W, {integer}) << HIDDEN(int, {integer} % 80))",
    "(HIDDEN(W, {integer}) >> HIDDEN(int, {integer} % 80))",
    "(HIDDEN(W, {integer}) >> HIDDEN(long long, {integer}))",
    "((W){literal} << {distance})",
    "((W){literal} >> {distance})",
    "(__clz((int){integer}) + __ffsll((long long){integer}))",
    "__float2int_rn({real})",
    "__double2ull_ru({real})",
    "llrint({real})",
]
# nvcc's results for these depend on what it optimises. cuemu's must not.
UNSTEADY = [
    "((W){integer} + (W){integer} < (W){integer})",
    "((int){integer} * (int){integer} / 2)",
    "((long long)((int){integer} + 1))",
    "({integer} / {integer})",
    "({integer} % {integer})",
    "({integer} << {distance})",
    "divide<W>({integer}, {integer})",
    "modulo<W>({integer}, {integer})",
    "left<W>({integer}, {distance})",
    "right<W>({integer}, {distance})",
    "(abs((int){integer}) % 10)",
    "(__builtin_clz({integer}) + __builtin_ctzll({integer}))",
]


class MixedWriter:
    """With `steady`, it writes only what a GPU is expected to give one result for."""

    def __init__(self, rng: random.Random, steady: bool):
        self.rng = rng
        self.of_integers = OF_INTEGERS + UNSTEADY * (not steady)

    def literal(self, type_: str) -> str:
        return (
            f"({self.rng.choice(EDGES['double' if type_ in REALS else 'long long'].split(', '))})"
        )

    def leaf(self, type_: str) -> str:
        edges = "real_edges" if type_ in REALS else "integer_edges"
        at_run_time = f"EDGE({edges}, i / {self.rng.randint(1, 9)} + {self.rng.randrange(99)})"
        return self.rng.choice([self.literal(type_), at_run_time, f"v{TYPES.index(type_)}"])

    def operand(self, kind: str, type_: str, depth: int) -> str:
        if kind == "literal":
            return self.literal("int")
        if kind == "distance":
            return self.rng.choice(["0", "5", "31", "32", "33", "63", "64", "100"])
        types = {"same": [type_], "any": TYPES, "real": REALS, "integer": INTEGERS}[kind]
        return self.value(self.rng.choice(types), depth)

    def value(self, type_: str, depth: int) -> str:
        if depth == 0 or self.rng.random() < 0.15:
            return f"({type_}){self.leaf(type_)}"
        operations = OF_REALS if type_ in REALS else self.of_integers
        form = self.rng.choice(self.rng.choice([CASTS, operations]))
        form = re.sub(r"\bW\b", self.rng.choice(WIDE), form.replace("<T>", f"<{type_}>"))
        operation = re.sub(r"{(\w+)}", lambda kind: self.operand(kind[1], type_, depth - 1), form)
        return f"({type_}){operation}"

    def statement(self) -> str:
        at = self.rng.randrange(len(TYPES))
        value = self.value(TYPES[at], self.rng.randint(1, 3))
        return f"v{at} = {value}; trail = (trail ^ trail >> 29) * 1000003 + bits(v{at});"
