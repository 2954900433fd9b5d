"""NumPy and SciPy as their users install them."""

import importlib.util
import os
import signal
import subprocess
import sys

import pytest
from conftest import has_gpu, installed, python

PRODUCTS = """
import numpy as np
rng = np.random.default_rng(1)
with np.errstate(all="raise"):
    for dtype in "fdFD":
        a, b = rng.random((70, 90)).astype(dtype), rng.random((90, 110)).astype(dtype)
        for left, right in (a, b), (a, a.T), (b.T, a.T), (a[5:, :60], b[:60, 3:]):
            expected = np.einsum("ik,kj", left, right)
            np.testing.assert_allclose(left @ right, expected, rtol=100 * np.finfo(dtype).eps)
"""
SQUARE = """
import numpy as np
def square(n):
    assert (np.ones((n, n)) @ np.ones((n, n)) == n).all()
"""


def assert_products_offloaded(result):
    for precision in "sdcz":
        assert result.routine(precision + "gemm")["offloaded"] >= 3
        assert result.routine(precision + "syrk")["offloaded"] == 1


def test_pips_numpy_and_scipy_in_one_process(offloading):
    script = """
from scipy.linalg import blas
triangle = np.triu(a[:, :70]) + 70 * np.eye(70)
np.testing.assert_allclose(blas.ztrmm(1, triangle, blas.ztrsm(1, triangle, a)), a)
assert len({line.split()[-1] for line in open("/proc/self/maps") if "scipy_openblas" in line}) == 2
"""
    result = offloading.run(*python(PRODUCTS + script))
    assert_products_offloaded(result)
    assert result.routine("ztrsm")["offloaded"] == result.routine("ztrmm")["offloaded"] == 1
    assert result.report["skipped_libraries"] == []
    assert result.stderr == ""


def test_debians_numpy(offloading):
    installed("/usr/lib/python3/dist-packages/numpy")
    assert_products_offloaded(offloading.run("/usr/bin/python3", "-c", PRODUCTS))


def test_infinities_and_nans_reach_only_their_own_results(offloading):
    script = """
import numpy as np
a, b = np.ones((40, 40)), np.ones((40, 40))
a[3, 5], b[7, 9] = np.nan, np.inf
expected = np.full((40, 40), 40.0)
expected[:, 9], expected[3] = np.inf, np.nan
np.testing.assert_array_equal(a @ b, expected)
"""
    assert offloading.run("--memory-limit=16K", *python(script)).routine("dgemm")["offloaded"] == 1


def test_single_precision_is_not_reduced_by_the_environment(offloading):
    script = """
import numpy as np
a = np.random.default_rng(1).random((1024, 1024), np.float32)
np.testing.assert_allclose(a @ np.eye(1024, dtype=np.float32), a, rtol=1e-6)
"""
    assert (
        offloading.run(*python(script), NVIDIA_TF32_OVERRIDE=1).routine("sgemm")["offloaded"] == 1
    )


def test_the_same_program_gives_the_same_bits(offloading):
    script = """
import hashlib, numpy as np
a = np.random.default_rng(1).random((1100, 1100))
print(hashlib.sha256((a @ a).tobytes()).hexdigest())
"""
    first, second = (offloading.run(*python(script)) for _ in range(2))
    assert first.stdout == second.stdout
    assert first.routine("dgemm")["bytes_to_device"] >= 8 * 1100**2


def test_forked_workers_use_the_cpu_and_report_for_themselves(offloading):
    script = """
import multiprocessing
def in_child():
    child = multiprocessing.get_context("fork").Process(target=square, args=(50,))
    child.start()
    child.join()
    assert child.exitcode == 0
in_child()
square(50)
square(50)
in_child()
"""
    reports = offloading.run(*python(SQUARE + script)).reports
    dgemms = [next(r for r in report["routines"] if r["name"] == "dgemm") for report in reports]
    assert [(r["offloaded"], r["stayed"]) for r in dgemms] == [(1, {}), (0, {"forked": 1}), (2, {})]


def test_the_device_starts_once_it_would_have_paid_for_itself(fake_cuda):
    script = SQUARE + "square(8)\nfor _ in range(9): square(1500)"
    stayed = fake_cuda.run("taskset", "-c", "0", *python(script)).routine("dgemm")["stayed"]
    assert set(stayed) == {"too_small", "start_up"}
    assert stayed["too_small"] == 1
    assert 2 <= stayed["start_up"] <= 7


@pytest.mark.parametrize("pool_size", [1, len(os.sched_getaffinity(0))])
@pytest.mark.parametrize("interpreter", [sys.executable, "/usr/bin/python3"])
def test_openblas_threads_do_the_copying_if_there_are_any(fake_cuda, interpreter, pool_size):
    if len(os.sched_getaffinity(0)) < 2 or "LD_PRELOAD" in fake_cuda.variables:
        pytest.skip("needs two cores, and no sanitizer")
    if interpreter != sys.executable:
        installed("/usr/lib/python3/dist-packages/numpy")
    script = """
import glob
square(300)
print(any("hoist-copy" in open(name).read() for name in glob.glob("/proc/self/task/*/comm")))
"""
    result = fake_cuda.run(
        "--offload=always", interpreter, "-c", SQUARE + script, OPENBLAS_NUM_THREADS=pool_size
    )
    assert result.routine("dgemm")["offloaded"] == 1
    assert result.stdout == f"{pool_size == 1}\n"


def test_workers_that_a_pool_terminates_still_report(on_host):
    script = """
import multiprocessing, os, signal
with multiprocessing.get_context("fork").Pool(2) as pool:
    pool.map(square, [20] * 4)
square(20)
os.kill(os.getpid(), signal.SIGTERM)
"""
    result = on_host.call(
        "run", *on_host.options, "--report=report.jsonl", *python(SQUARE + script)
    )
    assert result.status == -signal.SIGTERM
    dgemms = [r for report in result.reports for r in report["routines"] if r["name"] == "dgemm"]
    assert sum(counts["offloaded"] for counts in dgemms) == 5


def test_a_program_that_resets_its_cuda_context_goes_on_with_the_cpu(offloading):
    if "host" in offloading.options:
        pytest.skip("the host has no context")
    script = """
import ctypes
square(300)
assert ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxReset_v2(0) == 0
assert ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0) == 0
square(300)
"""
    counts = offloading.run(*python(SQUARE + script)).routine("dgemm")
    assert (counts["offloaded"], counts["stayed"]) == (1, {"device_error": 1})


def test_an_absurdly_small_memory_limit_leaves_the_call_to_the_cpu(on_host):
    result = on_host.run("--memory-limit=4K", *python(SQUARE + "square(1000)"))
    assert result.routine("dgemm")["stayed"] == {"no_memory": 1}


def test_a_missing_gpu_is_said_once(no_gpu):
    result = no_gpu.run("--offload", "always", *python(SQUARE + "square(50); square(50)"))
    assert result.stderr.startswith("hoist: no device")
    assert result.stderr.count("\n") == 1
    assert result.routine("dgemm")["stayed"] == {"no_device": 2}
    assert result.report["backend"] == "none"


def test_small_calls_load_nothing_and_start_no_thread(fake_cuda):
    script = (
        SQUARE
        + """
import os
square(100)
print(len(os.listdir("/proc/self/task")), "libcu" in open("/proc/self/maps").read())
"""
    )
    alone = subprocess.run(python(script), env=fake_cuda.variables, capture_output=True, text=True)
    result = fake_cuda.run(*python(script))
    assert result.stdout == fake_cuda.call("run", *python(script)).stdout == alone.stdout
    assert result.stdout.endswith(" False\n")
    assert result.stderr == ""
    assert result.routine("dgemm")["stayed"] == {"too_small": 1}


@pytest.mark.parametrize("overstated", [{}, {"FAKE_CUDA_OVERSTATES": 1}])
def test_a_nearly_full_card_streams(fake_cuda, overstated):
    program = python(SQUARE + "square(600)")
    result = fake_cuda.run("--offload=always", *program, FAKE_CUDA_MEMORY=2_000_000, **overstated)
    assert result.routine("dgemm")["offloaded"] == 1
    assert result.stderr == ""


def test_a_full_card_leaves_the_calls_to_the_cpu(fake_cuda):
    program = python(SQUARE + "square(60); square(60)")
    result = fake_cuda.run("--offload=always", *program, FAKE_CUDA_MEMORY=1000)
    assert result.routine("dgemm")["stayed"] == {"no_memory": 2}
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("order", ["import torch; square(300)", "square(300); import torch"])
def test_pytorch_and_hoist_share_one_cublas(hoist, order):
    if not has_gpu(hoist.build) or not importlib.util.find_spec("torch"):
        pytest.skip("needs a GPU and PyTorch")
    script = f"""
{order}
ones = torch.ones(64, 64, device="cuda")
square(300)
assert (ones @ ones).sum().item() == 64**3
assert len({{line.split()[-1] for line in open("/proc/self/maps") if "libcublas" in line}}) == 2
"""
    result = hoist.run("--offload=always", *python(SQUARE + script))
    assert result.routine("dgemm")["offloaded"] == 2
