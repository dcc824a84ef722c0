"""Programs in parts, and their binaries."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import test_driver
from test_chips import run_on
from test_driver import cl, cla, kernel

queue = test_driver.queue

pytestmark = pytest.mark.filterwarnings("ignore:Pre-build attribute access")
KINDS = cl.program_binary_type


def compiled(queue, source, headers=()):
    headers = [(name, cl.Program(queue.context, text)) for name, text in headers]
    return cl.Program(queue.context, source).compile(headers=headers)


def reloaded(queue, program, kind):
    again = cl.Program(queue.context, [queue.device], program.binaries)
    assert again.get_build_info(queue.device, cl.program_build_info.BINARY_TYPE) == kind
    return again


def test_parts_are_linked_through_binaries_of_each_type(queue):
    main = """#include "inc/twice.h"
    static int own() { return 1; }
    kernel void k(global int* a) { *a = twice(N) + own(); }"""
    header = ("inc/twice.h", "int twice(int);\nextern constant int N;")
    parts = ["static int own() { return 2; }\nint twice(int x) { return own() * x; }", "constant int N = 20;"]
    library = cl.link_program(queue.context, [compiled(queue, part) for part in parts], "-create-library")
    inputs = [
        reloaded(queue, compiled(queue, main, [header]), KINDS.COMPILED_OBJECT),
        reloaded(queue, library, KINDS.LIBRARY),
    ]
    whole = reloaded(queue, cl.link_program(queue.context, inputs), KINDS.EXECUTABLE).build()
    out = cla.empty(queue, 1, np.int32)
    whole.k(queue, (1,), None, out.data)
    assert out.get()[0] == 41
    assert whole.kernel_names == "k"


def test_a_failed_link_is_an_exception_in_pyopencl(capfd):
    script = """import pyopencl as cl
context = cl.create_some_context(False)
try:
    cl.link_program(context, [cl.Program(context, "void f(); kernel void k() { f(); }").compile()])
except cl.RuntimeError as error:
    print(error)"""
    assert "LINK_PROGRAM_FAILURE" in run_on("hd5870", script, MALLOC_PERTURB_="85")
    assert "'f' is not defined" in capfd.readouterr().err


def test_a_header_stays_in_its_folder(queue, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").resolve()))
    with pytest.raises(cl.Error, match="COMPILE_PROGRAM_FAILURE"):
        compiled(queue, "", [("a.h", ""), ("b/../../c.h", "")])
    assert not list(Path("temporary").iterdir())


def test_arguments_are_described_only_on_request(queue):
    with pytest.raises(cl.Error, match="ARG_INFO_NOT_AVAILABLE"):
        kernel(queue, "kernel void k(int unasked) {}").get_arg_info(0, cl.kernel_arg_info.NAME)


def test_a_kernel_describes_its_arguments(queue):
    k = kernel(
        queue,
        """typedef struct { int a; } Pair;
        kernel __attribute__((vec_type_hint(uchar4), work_group_size_hint(1, 2, 3)))
        void k(global const float4* restrict a, local volatile Pair* b, write_only image2d_t c, unsigned d) {}""",
        "-cl-kernel-arg-info",
    )
    names = ["NAME", "TYPE_NAME", "ADDRESS_QUALIFIER", "ACCESS_QUALIFIER", "TYPE_QUALIFIER"]
    found = [[k.get_arg_info(i, getattr(cl.kernel_arg_info, name)) for name in names] for i in range(4)]
    space, access, type = cl.kernel_arg_address_qualifier, cl.kernel_arg_access_qualifier, cl.kernel_arg_type_qualifier
    assert found == [
        ["a", "float4*", space.GLOBAL, access.NONE, type.CONST | type.RESTRICT],
        ["b", "Pair*", space.LOCAL, access.NONE, type.VOLATILE],
        ["c", "image2d_t", space.GLOBAL, access.WRITE_ONLY, type.NONE],
        ["d", "uint", space.PRIVATE, access.NONE, type.NONE],
    ]
    assert k.attributes == "work_group_size_hint(1,2,3) vec_type_hint(uchar4)"


LOAD = """
import pathlib, pyopencl as cl
context = cl.create_some_context(False)
try:
    print(cl.Program(context, context.devices, [pathlib.Path("program.bin").read_bytes()]).build().kernel_names)
except cl.Error as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("chip", "settings", "wanted"),
    [("hd5870", "simd.registers=128", "k\n"), ("hd5770", "", "INVALID_BINARY"), ("hd4870", "", "INVALID_BINARY")],
)
def test_a_binary_loads_only_on_a_chip_with_the_same_instructions(queue, chip, settings, wanted):
    Path("program.bin").write_bytes(cl.Program(queue.context, "kernel void k() {}").build().binaries[0])
    assert wanted in run_on(chip, LOAD, VLIW5_SET=settings)


def test_a_binary_of_version_1_is_for_evergreen_only():
    shutil.copy(Path(__file__).with_name("version1.bin"), "program.bin")
    assert "INVALID_BINARY" in run_on("hd3870", LOAD)


@pytest.mark.parametrize("name", ["version2.bin", "version2_object.bin"])
def test_a_kept_binary_of_version_2_runs(queue, name):
    program = cl.Program(queue.context, [queue.device], [Path(__file__).with_name(name).read_bytes()])
    program = cl.link_program(queue.context, [program]) if "object" in name else program.build()
    values = cla.to_device(queue, np.float32([1, 2]))
    cl.Kernel(program, "add")(queue, (2,), None, values.data, np.float32(0.5))
    assert values.get().tolist() == [1.5, 2.5]


def test_a_damaged_binary_is_refused(queue):
    whole = compiled(queue, "kernel void k() {}").binaries[0]
    for damaged in (whole[:-1], whole[:40], whole[:300] + bytes([whole[300] ^ 1]) + whole[301:]):
        with pytest.raises(cl.Error, match="INVALID_BINARY"):
            cl.Program(queue.context, [queue.device], [damaged])
