"""Intrinsics and control flow, against NumPy and Python."""

import random
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shading import compute, load, run

import vliw5


def evaluate(expressions, kind, x, y):
    """A row for each expression of x and y."""
    body = f"{kind} x = xs[i], y = ys[i];" + "".join(f"o[{k * len(x)} + i] = {e};" for k, e in enumerate(expressions))
    shader = compute(f"StructuredBuffer<{kind}> xs, ys; RWStructuredBuffer<{kind}> o;", body, len(x))
    return run(shader, {"xs": x, "ys": y, "o": np.zeros((len(expressions), len(x)), x.dtype)}, grid=len(x))


def test_intrinsics_of_floats():
    x, y = np.random.default_rng(1).uniform(-1, 1, (2, 256)).astype(np.float32)
    t = np.clip((x + 0.5) / 1.25, 0, 1)
    wanted = {
        "sin(9 * x) + cos(9 * y)": np.sin(9 * x) + np.cos(9 * y),
        "tan(x)": np.tan(x),
        "asin(x)": np.arcsin(x),
        "acos(x)": np.arccos(x),
        "atan(5 * x)": np.arctan(5 * x),
        "atan2(y, x)": np.arctan2(y, x),
        "sinh(x) - cosh(y)": np.sinh(x) - np.cosh(y),
        "tanh(200 * x * y)": np.tanh(200 * x * y),
        "pow(abs(x), y) + pow(x, 5)": abs(x) ** y + x**5,
        "exp(x) + log10(y + 2)": np.exp(x) + np.log10(y + 2),
        "fmod(7 * x, 0.75)": np.fmod(7 * x, 0.75),
        "fmod(-7.5, 2.0) + atan2(float2(1, -1), float2(1, -1)).y": -1.5 - 0.75 * np.pi + 0 * x,
        "sign(x) + step(x, y) + round(4 * x)": np.sign(x) + (y >= x) + np.round(4 * x),
        "smoothstep(-0.5, 0.75, x)": t * t * (3 - 2 * t),
        "reflect(float2(x, y), float2(0.6, 0.8)).x": x - 1.2 * (0.6 * x + 0.8 * y),
        "determinant(float3x3(x, y, 1, 2, x, 0, 0, 1, y))": x * x * y - 2 * y * y + 2,
        "dot(float2x2(x, 2, 3, y)._11_22, float2(1, 10))": x + 10 * y,
        "lit(x, y, 3).z": np.where((x < 0) | (y < 0), 0, y**3),
        "select(float2(x, y) > 0, float2(1, y), x).y": np.where(y > 0, y, x),
    }
    for (expression, values), row in zip(wanted.items(), evaluate(wanted, "float", x, y), strict=True):
        assert_allclose(row, values, rtol=1e-5, atol=1e-4, err_msg=expression)


def test_doubles_keep_their_precision():
    x, y = np.random.default_rng(1).uniform(-1, 1, (2, 64))
    wanted = {
        "x * y + 0.1": x * y + 0.1,
        "min(x, y)": np.minimum(x, y),
        "max(double2(x, y), 0).y": np.maximum(y, 0),
        "clamp(x, -0.1L, abs(y))": np.clip(x, -0.1, abs(y)),
        "saturate(2 * x) + saturate(double2(x, y)).y": np.clip(2 * x, 0, 1) + np.clip(y, 0, 1),
        "sign(x * 1e-200)": np.sign(x),
        "min(i, 7) + max(0.5f, 1)": np.minimum(np.arange(64), 7) + 1,
    }
    assert_array_equal(evaluate(wanted, "double", x, y), list(wanted.values()))


DTYPES = {"float": np.float32, "double": np.float64, "int64_t": np.int64}


def glsl_of_each(source, result, expression, x):
    text = f"""#version 450
        #extension GL_ARB_gpu_shader_int64 : enable
        layout(local_size_x = {len(x)}) in;
        buffer X {{ {source} x[]; }};
        buffer O {{ {result} o[]; }};
        void main() {{ {source} a = x[gl_LocalInvocationIndex]; o[gl_LocalInvocationIndex] = {expression}; }}"""
    return run(text, {"x": x, "o": np.zeros(len(x), DTYPES[result])}, name="shader.comp", grid=len(x))


def test_integers_of_64_bits_are_rounded_once():
    # The high word alone is a tie, and only the low one breaks it.
    x = np.array([(2**24 + 1 << 32) + 1, (2**24 + 3 << 32) - 1, 2**32 - 1, 2**63 - 1, 5, 0])
    x = np.concatenate([x, -x])
    assert_array_equal(glsl_of_each("int64_t", "float", "float(a)", x), x.astype(np.float32))
    assert_array_equal(glsl_of_each("int64_t", "double", "double(a)", x), x.astype(np.float64))
    assert_array_equal(glsl_of_each("double", "int64_t", "int64_t(a)", x / 3), (x / 3).astype(np.int64))


@pytest.mark.parametrize("name", ["floor", "ceil", "trunc", "roundEven"])
def test_doubles_are_rounded_to_whole_numbers(name):
    x = np.array([0, 1e-30, 0.5, 1.5, 2.5, 3, 2**52 - 0.5, 2**52 + 1, 1e300, np.inf])
    x = np.concatenate([x, -x])
    wanted = getattr(np, name.replace("roundEven", "rint"))(x)
    assert glsl_of_each("double", "double", f"{name}(a)", x).tobytes() == wanted.tobytes()


def test_a_matrix_of_integers_is_not_updated_with_floats():
    body = (
        "int2x2 m[2] = {int2x2(1, 2, 3, 4), int2x2(5, 6, 7, 8)}; m[i++] *= float2x2(0.5, 1, 2, i); o[0] = m[0][0][0];"
    )
    with pytest.raises(vliw5.InputError, match="cannot update a matrix of integers with floats"):
        load(compute("RWStructuredBuffer<int> o;", body))


def test_integers():
    x, y = np.array([-7, 7, -7, 1 << 30], np.int32), np.array([2, -2, -2, 3], np.int32)
    wanted = {
        "x % y": [-1, 1, -1, 1],
        "x / y": [-3, -3, 3, (1 << 30) // 3],
        "abs(uint(x))": x,
        "sign(uint(x))": [1] * 4,
        "10.5 * uint(x) / 0xFFFFFFFF + (y < 4294967295)": [11, 1, 11, 3],
        "max(x, -2147483648) + 4294967296.0 * 0": x,
        "firstbithigh(x)": [2, 2, 2, 30],
        "countbits(uint(y))": [1, 31, 31, 2],
        "dot(int2(100, -52), int2(25, 43)) + any(double2(0, 4.5))": [265] * 4,
    }
    assert_array_equal(evaluate(wanted, "int", x, y), list(wanted.values()))


def test_a_star_multiplies_matrices_element_by_element():
    a, b = np.arange(18, dtype=np.float32).reshape(2, 3, 3)
    body = "float3x3 a = o[0], b = o[1]; o[0] = a * b - mul(b, a); o[1] = mul(a * a, mul(b, b)); a *= b; o[2] = a;"
    shader = compute("RWStructuredBuffer<float3x3> o;", body)
    got = run(shader, {"o": np.stack([a, b, a])}, grid=1, build_options="-Zpr")
    assert_array_equal(got, [a * b - b @ a, (a * a) @ b @ b, a * b])


@pytest.mark.parametrize(
    ("declarations", "product"),
    [
        ("struct Q { float v; }; float mul(Q a, Q b) { return a.v * b.v; }", "mul((Q)2.5, (Q)m._22)"),
        ("", "mul(matrix<float, 2, 2>(1, 2, 3, 4), m)[0][1]"),
        ("", "mul(matrix<float, 2, 2>(1, 0, 0, 1), m * m)[1][1] - 6"),
        ("struct Q { float v; }; float mul(Q a, Q b) { return a.v * b.v; }", "mul((Q)2.5, (Q)(m * m)[0][1])"),
        ("static const float2x2 a = {1, 2, 3, 4}, b = {4, 5, 6, 7};", "(a * b)[0][1]"),
        ("static const float scale = 1;", "(m * m * scale)[1][1] - 6"),
        ("static const float scale = 1;", "(m * m * scale * 1 * 1)[1][1] - 6"),
        ("", "(mul(m, m) * 1 * 1 * 1)[0][1]"),
        ("", "mul(m, m)._12_21.x + (m * m - mul(m, m))[1][1] + 6"),
        ("static const matrix<half, 2, 2> a = {1, 2, 3, 4};", "(a * matrix<half, 2, 2>(4, 5, 6, 7))[0][1]"),
        ("", "(float2x2(1, 2, 3, 4) * float2x2(4, 5, 6, 7))[0][1]"),
    ],
)
def test_mul_and_the_star_are_told_apart(declarations, product):
    shader = compute(
        f"RWStructuredBuffer<float> o; {declarations}", f"float2x2 m = {{o[0], 2, 3, 4}}; o[0] = {product};"
    )
    assert run(shader, {"o": [1]}, grid=1).tolist() == [10]


def test_an_integer_is_updated_with_a_float_in_floats():
    declarations = "RWStructuredBuffer<int> o; int step(inout int x) { return ++x; }"
    body = "int x = o[0]; x *= 1.5; o[0] = x; o[1] -= 0.5; o[i++ + 2] += 1; x += step(x); o[3] = x + i;"
    assert run(compute(declarations, body), {"o": [4, 4, 4, 4]}, grid=1).tolist() == [6, 3, 5, 15]


def test_an_integer_is_updated_in_floats_inside_an_expression_and_with_a_call():
    declarations = "RWStructuredBuffer<int> o; float half_of(inout int x) { return 0.5 * x++; }"
    body = """int a = o[0], b = a, c = a, d = a;
        o[0] = (a *= 1.5) + 1;
        for (int k = 0; k < 1; ++k, b *= a <= 9 ? 0.5 : 2, ++b) {}
        o[1] = b;
        c *= half_of(c);
        o[2] = c;
        o[3] = i == 0 ? d /= 2.5 : 0;"""
    assert run(compute(declarations, body), {"o": [5, 0, 0, 0]}, grid=1).tolist() == [8, 3, 15, 2]


@pytest.mark.parametrize(
    ("kind", "update", "wanted"),
    [
        ("RWStructuredBuffer<int>", "o[i++] *= 0.5; o[i++] += -0.5; o[i++] -= f; o[i] = i;", [5, 9, 7, 3]),
        ("RWStructuredBuffer<int>", "int n = o[0]; n /= next(n); o[0] = n; o[1] %= next(o[2]);", [4, 0, 11, 10]),
        ("RWStructuredBuffer<int>", "o[i++] /= 4; o[i++] *= (int)f; o[i] = -1; o[i++] /= 1u << 30;", [2, 20, 3, 10]),
        ("RWStructuredBuffer<int2>", "o[i++] *= 0.75; o[i++].yx *= float3(f, 0.25, 9);", [7, 7, 2, 25]),
        ("RWStructuredBuffer<int2>", "o[0] *= vector<dword, 2>(1, 5) / 2.0;", [5, 25, 10, 10]),
        ("RWStructuredBuffer<float>", "o[i++] /= 4; o[i++] *= f; o[i++] += i > 9;", [2.5, 25, 10, 10]),
        ("RWStructuredBuffer<double>", "o[i++] += 0.1; o[i++] *= 1e-3; o[i++] /= f;", [10 + 0.1, 10 * 1e-3, 4, 10]),
        ("RWBuffer<uint>", "o[i++] *= 0.5; while ((o[i++] *= 0.35) > 0 && i < 3) {}", [5, 3, 3, 10]),
    ],
)
def test_an_update_with_side_effects(kind, update, wanted):
    declarations = f"{kind} o; float f; float next(inout int x) {{ return x++ / 4.0; }}"
    assert run(compute(declarations, update), {"o": [10] * 4, "f": 2.5}, grid=1).ravel().tolist() == wanted


def test_the_names_of_the_marks_are_reserved():
    with pytest.raises(vliw5.InputError, match="'vliw5_mul' are reserved"):
        load(compute("RWStructuredBuffer<float2x2> o;", "o[0] = o[0] * o[1] * vliw5_mul;"))


def test_a_structured_buffer_has_direct3ds_stride():
    declarations = "RWStructuredBuffer<uint> o; StructuredBuffer<float3> points : register(t0);"
    body = "int count; uint stride; if (i == 0) points.GetDimensions(count, stride); o[0] = count; o[1] = stride;"
    inputs = {"o": "zeros:2", "points": np.zeros((5, 3), np.float32)}
    assert run(compute(declarations, body), inputs, grid=1).tolist() == [5, 12]


def test_a_product_that_could_be_either_is_refused():
    declarations = "RWStructuredBuffer<float2x2> o; struct Q { float v; }; Q mul(Q a, Q b) { return a; }"
    with pytest.raises(vliw5.InputError, match="cannot tell mul from"):
        run(compute(declarations, "o[0] = o[0] * o[1];"), {"o": "zeros:8"}, grid=1)


def test_a_vector_is_read_before_it_is_stored_wherever_the_store_stands():
    body = """o.Store2(0, o.Load2(0).yx); o.Store2(8, o.Load2(8).yx);
        switch (i) { case 0: o.Store2(16, o.Load2(16).yx); }
        if (i == 0) o.Store2(24, o.Load2(24).yx); else o.Store(0, 9);
        o.GetDimensions(i); o.Store(32, i);"""
    got = run(
        compute("typedef RWByteAddressBuffer Bytes; Bytes unused, o;", body),
        {"o": np.arange(9, dtype=np.uint32)},
        grid=1,
    )
    assert got.tolist() == [1, 0, 3, 2, 5, 4, 7, 6, 36]


def test_pragmas_and_techniques_are_passed_over():
    shader = compute("RWStructuredBuffer<int> o;\n#pragma warning(disable: 3557)", "o[0] = 7;")
    technique = "technique11 T { pass P { SetComputeShader(CompileShader(cs_5_0, main())); } }"
    assert run(shader + technique, {"o": "zeros:1"}, grid=1).tolist() == [7]


def test_old_glsl_gets_what_its_extensions_name():
    shader = """#version 330
        #extension GL_ARB_compute_shader : enable
        layout(local_size_x = 1) in;
        buffer O { float o[]; };
        void main() { o[0] = fma(o[0], 2.0, 1.0); }"""
    assert run(shader, {"o": [3]}, name="shader.comp", grid=1).tolist() == [7]


def test_precise_keeps_a_product_and_a_sum_apart():
    def is_fused(qualifier):
        return (
            "MULADD"
            in load(
                compute("RWStructuredBuffer<float> o;", f"{qualifier} float x = o[0] * o[1] + o[2]; o[0] = x;")
            ).listing
        )

    assert [is_fused(""), is_fused("precise")] == [True, False]


def test_shader_model_4s_habits_and_includes():
    Path("common.hlsli").write_text("unsigned int twice(unsigned x) { return FACTOR * x; }\n")
    body = "for (int k = 0; k < 2; ++k) o[i] = twice(i); for (k = 0; k < 1; ++k) o[i] += 1.xx;"
    shader = compute('#include "common.hlsli"\nRWStructuredBuffer<unsigned int2> o;', body, 2)
    assert run(shader, {"o": "zeros:2x2"}, grid=2, build_options="-D FACTOR=2").tolist() == [[1, 1], [3, 3]]


def test_short_loops_are_unrolled_unless_the_source_forbids_it():
    def loops(attribute, count):
        body = f"float x = o[i]; {attribute} for (int k = 0; k < {count}; ++k) x = x * x + k; o[i] = x;"
        return "LOOP" in load(compute("RWStructuredBuffer<float> o;", body)).listing

    assert [loops("", 8), loops("[loop]", 8), loops("", 300), loops("[unroll]", 300)] == [False, True, True, False]


def test_a_loops_test_moves_to_its_end_unless_the_source_asks_for_a_loop():
    def clauses_in_loop(attribute):
        body = f"float x = o[i]; {attribute} for (int k = 0; k < n; ++k) x = x * x + 0.1; o[i] = x;"
        listing = load(compute("RWStructuredBuffer<float> o; int n;", body)).listing
        return listing[listing.index("LOOP_START") : listing.index("LOOP_END")].count(" ALU")

    assert [clauses_in_loop(""), clauses_in_loop("[loop]")] == [1, 2]


def test_the_code_before_a_break_runs_inside_its_loop():
    body = """[loop] for (int tries = 0; tries < 100; ++tries) {
          int was_held;
          InterlockedExchange(o[0], 1, was_held);
          if (!was_held) { o[1] += i; DeviceMemoryBarrier(); InterlockedExchange(o[0], 0, was_held); break; }
        }"""
    shader = compute("globallycoherent RWStructuredBuffer<int> o;", body, 64)
    assert run(shader, {"o": [0, 0]}, grid=64).tolist() == [0, sum(range(64))]


@pytest.mark.parametrize(
    "statement", ["if (x < 4) x += 0; else discard;", "while (x >= 4) { if (x > 9) discard; ++x; }"]
)
def test_a_discard_in_an_else_or_an_endless_loop(statement):
    shader = f"float main(float4 p : SV_Position) : SV_Target {{ int x = p.x; {statement} return x + 1; }}"
    assert run(shader, {}, ["SV_Target"], domain=(8, 1)).tolist() == [[1, 2, 3, 4, 0, 0, 0, 0]]


def test_a_long_switch():
    cases = "".join(f"case {k}: x += {k * k + 1}; {'break;' * (k % 4 != 0)}" for k in range(-20, 20, 2))
    body = f"int x = 0; switch ((int)i - 32) {{ {cases} default: x = -1; }} o[i] = x;"
    wanted = [k * k + 1 + (k % 4 == 0) * ((k + 2) ** 2 + 1) if k in range(-20, 20, 2) else -1 for k in range(-32, 32)]
    assert run(compute("RWStructuredBuffer<int> o;", body, 64), {"o": "zeros:64"}, grid=64).tolist() == wanted


class Jump(Exception):
    pass


class Flow:
    """Random statements on x. Each is its text, and a function that does the same to a dictionary."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def block(self, depth, jumps):
        parts = [self.statement(depth, jumps) for _ in range(self.random.randint(1, 3))]
        return "{" + "\n".join(text for text, _ in parts) + "}", lambda state: [step(state) for _, step in parts]

    def statement(self, depth, jumps):
        kinds = [self.update, self.jump] + [self.branch, self.loop, self.switch] * (depth < 3)
        return self.random.choice(kinds)(depth + 1, jumps)

    def update(self, *_):
        k = self.random.randrange(1000)
        return f"x = (x * 5 + {k}) % 1009;", lambda state: state.update(x=(state["x"] * 5 + k) % 1009)

    def jump(self, _, jumps):
        word = self.random.choice(jumps)

        def step(state):
            if state["x"] % 3 == 0:
                raise Jump(word)

        return f"if (x % 3 == 0) {word};", step

    def branch(self, depth, jumps):
        (yes, do_yes), (no, do_no) = self.block(depth, jumps), self.block(depth, jumps)
        return f"if (x & 2) {yes} else {no}", lambda state: (do_yes if state["x"] & 2 else do_no)(state)

    @staticmethod
    def until(words, step, state):
        try:
            step(state)
        except Jump as jump:
            if jump.args[0] not in words:
                raise

    def loop(self, depth, _):
        body, do_body = self.block(depth, ["return x", "break", "continue"])
        k, count = f"k{self.random.getrandbits(32)}", self.random.choice(["3", "i % 4", "0"])

        def turns(state):
            for turn in range(eval(count, dict(state))):
                state["x"] += turn
                self.until(["continue"], do_body, state)

        text = f"for (uint {k} = 0; {k} < {count}; ++{k}) {{ x += {k}; {body} }}"
        return text, lambda state: self.until(["break"], turns, state)

    def switch(self, depth, jumps):
        cases = [(*self.block(depth, [*jumps, "break"]), self.random.choice(["", "break;"])) for _ in range(3)]
        labels = ["case 0:", "case 1:", "default:"]

        def choose(state):
            for _, step, ending in cases[min(state["x"] % 4, 2) :]:
                step(state)
                if ending:
                    break

        text = " ".join(f"{label} {body} {ending}" for label, (body, _, ending) in zip(labels, cases, strict=True))
        return f"switch (x % 4) {{ {text} }}", lambda state: self.until(["break"], choose, state)


@pytest.mark.parametrize("seed", range(12))
def test_random_control_flow(seed):
    text, step = Flow(seed).block(0, ["return x"])
    states = [{"x": i, "i": i} for i in range(64)]
    for state in states:
        Flow.until(["return x"], step, state)
    shader = compute(
        f"RWStructuredBuffer<uint> o; uint f(uint x, uint i) {{ {text} return x; }}", "o[i] = f(i, i);", 64
    )
    assert run(shader, {"o": "zeros:64"}, grid=64).tolist() == [state["x"] for state in states], text
