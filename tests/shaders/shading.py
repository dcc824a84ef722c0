"""What the tests of shaders share."""

from pathlib import Path

import vliw5


def load(text, name="shader.hlsl", chip="hd5870", **options):
    Path(name).write_text(text)
    return vliw5.Device(chip).load(name, **options)


def compute(declarations, body, threads=1):
    """An HLSL shader whose thread has the number i."""
    head = f"[numthreads({threads}, 1, 1)] void main(uint3 id : SV_DispatchThreadID)"
    return f"{declarations}\n{head} {{\nuint i = id.x;\n{body}\n}}"


def run(text, inputs, outputs=("o",), name="shader.hlsl", chip="hd5870", build_options="", **launch):
    """Gives the outputs in order, or the only one."""
    kernel = load(text, name, chip, build_options=build_options)
    result = vliw5.Device(chip).run(kernel, inputs=inputs, outputs=outputs, functional=True, **launch)
    arrays = [result.outputs[output] for output in outputs]
    return arrays if len(arrays) > 1 else arrays[0]
