"""Runs one kernel as written in each language. All become IL and go through one compiler, so they take as long."""

from pathlib import Path

import numpy as np

import vliw5

COUNT, RATE, STEPS = 16384, 3.7, 50

start = np.random.default_rng(1).random(COUNT, np.float32)
wanted = start
for _ in range(STEPS):
    wanted = np.float32(RATE) * wanted * (1 - wanted)

end = np.zeros_like(start)
constants = np.array([np.float32(RATE).view(np.int32), STEPS, 0, 0], np.int32)
arguments = [start, end, RATE, STEPS]

# How each form is given its data, and the name of its result.
FORMS = {
    "logistic.il": ({"uav0": start, "uav1": end, "cb0": constants}, None, "uav1"),
    "logistic.cl": (None, arguments, "arg1"),
    "logistic.cu": (None, arguments, "arg1"),
    "logistic.hlsl": ({"start": start, "end": end, "rate": RATE, "steps": STEPS}, None, "end"),
}

for name, (inputs, args, output) in FORMS.items():
    path = Path(__file__).with_name(name)
    result = vliw5.run(path, "hd5870", grid=COUNT, group=64, inputs=inputs, args=args, outputs={output: np.float32})
    verdict = "equal" if np.array_equal(result.outputs[output].ravel(), wanted) else "differ from"
    print(f"{name}: {result.stats['cycles']} cycles, and its results {verdict} NumPy's")
