import io
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import vliw5

pytestmark = pytest.mark.usefixtures("kernels")
gpu = vliw5.Device()


def repeatable(stats):
    return {key: value for key, value in stats.items() if key != "host"}


def add_to_g(g, **launch):
    return gpu.run("global.isa", inputs={"R1.x": np.int32(0), "cb0": [1, 2, 3, 4], "g": g}, **launch)


def test_the_command_line_gives_the_same_stats(cli):
    assert repeatable(
        vliw5.run("dgemm", chip="hd4870", size=32, set={"simd.count": 8, "cache.warm": True}).stats
    ) == repeatable(cli.json("run dgemm --chip hd4870 --size 32 --set simd.count=8 --set cache.warm=true"))
    a = np.random.default_rng(1).random((8, 16, 2))
    np.save("a.npy", a)
    result = gpu.run("scale.il", domain=(16, 8), inputs={"i0": a, "cb0": np.array([3.0])}, outputs={"o0": "float64"})
    np.testing.assert_array_equal(result.outputs["o0"], 3 * a, strict=True)
    words = "run scale.il --domain 16x8 --in i0=a.npy --in cb0=3:float64 --out o0=o.npy:float64"
    assert repeatable(result.stats) == repeatable(cli.json(words))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    arrays.arrays(st.sampled_from(["<u4", ">u4", ">f4", "<i4"]), (6, 6, 4)),
    st.sampled_from(
        [np.transpose, np.flip, np.asfortranarray, lambda a: a[::2, 1:], lambda a: np.broadcast_to(a[0], a.shape)]
    ),
)
def test_any_layout_of_an_array_gives_the_same_bits(values, view):
    texture = view(values)[..., :4]
    texture.flags.writeable = False
    output = np.zeros_like(texture)[::-1]
    copy = gpu.assemble("TEX:\n SAMPLE R0, R0.xy00, t0, s0 UNNORM(XY)\nEXP_DONE: PIX0, R0")
    result = gpu.run(copy, domain=texture.shape[1::-1], inputs={"i0": texture}, outputs={"o0": output})
    assert result.outputs["o0"] is output
    assert output.tobytes() == texture.tobytes()


def test_an_array_changes_only_as_an_output():
    g = np.zeros(4, np.float32)
    assert add_to_g(g, outputs=["g"]).outputs["g"].tolist() == [1, 2, 3, 4]
    add_to_g(g)
    assert not g.any()
    add_to_g(g, outputs={"g": g})
    assert g.tolist() == [1, 2, 3, 4]
    other = np.empty(4, np.float32)
    add_to_g(g, outputs={"g": other})
    assert (g.tolist(), other.tolist()) == ([1, 2, 3, 4], [2, 4, 6, 8])


def test_an_input_that_is_also_an_output_reads_as_it_was():
    image = np.arange(128 * 128 * 4, dtype=np.float32).reshape(128, 128, 4)
    wanted = image.transpose(1, 0, 2).copy()
    transpose = gpu.assemble("TEX:\n SAMPLE R0, R0.yx00, t0, s0 UNNORM(XY)\nEXP_DONE: PIX0, R0")
    gpu.run(transpose, domain=(128, 128), inputs={"i0": image}, outputs={"o0": image})
    np.testing.assert_array_equal(image, wanted)


def test_bytes_that_end_inside_a_word_come_back():
    g = np.zeros(19, np.uint8)[1:]
    add_to_g(g, outputs={"g": g})
    assert g.tobytes() == np.float32([1, 2, 3, 4]).tobytes() + bytes(2)


def test_a_buffer_stays_on_the_device():
    buffer = gpu.buffer(np.zeros(4, np.float32))
    first, second = add_to_g(buffer, outputs=["g"]), add_to_g(buffer, domain=1)
    assert (first.outputs["g"].tolist(), buffer.array.tolist()) == ([1, 2, 3, 4], [2, 4, 6, 8])
    assert first.flat["provenance.buffers.g.address"] == second.flat["provenance.buffers.g.address"]
    assert second.stats["transfer_bytes"] == 16


def test_caches_start_empty_unless_they_are_warm():
    image = vliw5.Buffer(np.ones((8, 8, 4), np.float32))
    for warm in (False, True):
        device = vliw5.Device(set={"cache.warm": warm})
        rates = [device.run("copy.isa", domain="8x8", inputs={"i0": image}).flat["l1.hit_rate"] for _ in range(2)]
        assert rates == [0, warm]


def test_raw_textures_nested_lists_and_arguments():
    result = gpu.run(
        "copy.isa", domain=1, inputs={"i0": vliw5.Raw(np.uint8([[[1, 2, 3, 4]]]))}, outputs={"o0": np.int32}
    )
    assert result.outputs["o0"].tolist() == [[[1, 2, 3, 4]]]
    result = gpu.run("copy.isa", domain=(1, 2), inputs={"i0": [[1, 2], [3, 4]]}, outputs="o0")
    assert result.outputs["o0"][:, 0, 0].tolist() == [1, 3]
    args = [range(5), np.zeros(5, np.int32), 2, "local:16", "local:4"]
    assert vliw5.run("arguments.isa", "cypress", grid=5, args=args, outputs=["arg1"]).outputs["arg1"].tolist() == [
        48,
        50,
        52,
        54,
        56,
    ]


def test_threads_share_devices_and_survive_errors():
    def work(number):
        with pytest.raises(vliw5.ProgramFault):
            gpu.run("endless.isa", domain=1, max_cycles=1000)
        return repeatable((gpu if number % 2 else vliw5.Device()).run("peak-mixed", size=16).stats)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, range(12)))
    assert results == [results[0]] * 12


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vliw5.Device("hd3780"), "did you mean 'hd3870'"),
        (lambda: vliw5.Device(set={"simd.count": 2.5}), "simd.count"),
        (lambda: gpu.assemble("x: MUV R0.x, R0.y"), "did you mean 'MOV'"),
        (lambda: gpu.run("copy", size=-1), "size: '-1'"),
        (lambda: gpu.run("copy", domain=8), "domain does not apply"),
        (lambda: gpu.run("copy.isa", domain=(8, 0)), "domain: '0'"),
        (lambda: add_to_g(np.zeros(4, complex)), r"g: the array holds complex128.*view\(np.float64\)"),
        (lambda: vliw5.run("arguments.isa", "hd5870", grid=1, args={"in": 0}), "args is a list"),
        (lambda: vliw5.run("arguments.isa", "hd5870", grid=1, args=np.zeros(4)), "args is a list"),
        (lambda: vliw5.run("arguments.isa", "hd5870", grid=1, inputs=[np.zeros(4)]), "inputs is a dictionary"),
        (lambda: vliw5.run("arguments.isa", "hd5870", grid=1, build_options=["-DN=1"]), "build_options is one string"),
        (lambda: add_to_g([[1, 2], [3]]), "rows of one length"),
        (lambda: add_to_g(None), "g: the array holds object"),
        (lambda: add_to_g([0] * 4, outputs={"g": np.broadcast_to(np.float32(0), 4)}), "read-only"),
        (lambda: add_to_g([0] * 4, outputs={"g": np.zeros(5, np.float32)}), "has to hold"),
        (lambda: add_to_g([0] * 4, outputs={"g": "flaot64"}), "did you mean 'float64'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(vliw5.InputError, match=message):
        call()


def test_a_fault_carries_the_counters():
    with pytest.raises(vliw5.ProgramFault, match="wavefront 0") as caught:
        gpu.run("endless.isa", domain=1, max_cycles=5000)
    assert pickle.loads(pickle.dumps(caught.value)).result.stats["cycles"] == 5000


@pytest.mark.parametrize("functional", [False, True])
def test_a_long_run_lets_other_threads_work_and_stops_at_ctrl_c(functional):
    with ThreadPoolExecutor(1) as pool, pytest.raises(KeyboardInterrupt):

        def interrupt(share):
            assert np.float32(1e-38) / np.float32(16) > 0, "the callback runs with denormals flushed"
            pool.submit(signal.raise_signal, signal.SIGINT)

        gpu.run("endless.isa", domain=1, max_cycles=10**11, functional=functional, progress=interrupt)
    assert gpu.run("add.isa").stats["alu"]["bundles"] == 1


def test_importing_is_silent_and_light():
    program = """import sys, numpy, vliw5
vliw5.run("peak-sp", size=8)
assert numpy.float32(1e-38) / numpy.float32(16) > 0
assert not {"pandas", "matplotlib", "tqdm"} & set(sys.modules)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_kernels_move_between_chips_files_and_processes():
    kernel = gpu.load("scale.il")
    assert (kernel.figures["reads"], kernel.figures["writes"], kernel.figures["bundles"]) == (["i0", "cb0"], ["o0"], 2)
    assert pickle.loads(pickle.dumps(kernel)).listing == vliw5.disassemble(kernel.binary()) == kernel.listing
    result = vliw5.run(kernel, "hd5870", domain=1, inputs={"i0": 0, "cb0": 0})
    assert result.kernels[0].binary() == vliw5.Device("hd5870").load("scale.il").binary() != kernel.binary()


def test_a_result_is_a_chip():
    result = vliw5.run("copy", "hd6450", size=16, set={"l1": {"kib": 4}})
    result.save("r.json")
    for chip in ("r.json", result, result.stats):
        assert repeatable(vliw5.run("copy", chip, size=16).stats) == repeatable(result.stats)


def test_names_stay_text_in_a_notebook_and_a_plot():
    Path("<b>$\\x$.isa").write_text("x: MOV R0.x, R0.y")
    result = gpu.run("<b>$\\x$.isa")
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_() + result.kernels[0]._repr_html_()
    vliw5.plot.slots(result).figure.savefig(io.BytesIO(), format="svg")


def test_plots_show_the_figures():
    result = gpu.run("peak-mixed", size=16)
    assert [bar.get_height() for bar in vliw5.plot.slots(result).patches] == [0, 0, 0, 0, 100, 100, 100, 100, 100, 0]
    assert sum(bar.get_width() for bar in vliw5.plot.cycles(result).patches) == pytest.approx(100)
    *ceilings, point = vliw5.plot.roofline(result).lines
    assert [max(line.get_ydata()) for line in ceilings] == [496, 99.2]
    assert point.get_ydata()[0] == sum(result.stats["gflops"].values())


def test_catalogues():
    assert vliw5.chips().loc["hd4870", "sp_gflops"] == 1200
    assert "hd2900xt" not in vliw5.workloads().loc["dgemm", "chips"]
    assert vliw5.counters().loc["cycles", "timed"]
    assert gpu.parameters().loc["dram.latency", "basis"] in ("assumed", "fitted")


def test_a_kernel_reads_only_what_the_user_must_give():
    gpu = vliw5.Device("hd5870")
    kernel = gpu.compile("il_cs_2_0\ndcl_num_thread_per_group 64\ndcl_cb cb0[1]\nmov g[vAbsTidFlat.x], cb0[0]\nend")
    assert "CB15" in kernel.listing
    assert kernel.figures["reads"] == ["cb0"]
    assert gpu.load("arguments.isa").figures["reads"] == ["uav11"]
