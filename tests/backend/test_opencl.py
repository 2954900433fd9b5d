"""`hoist run` on OpenCL, with a layer in the loader that makes the device odd."""

import sys

import pytest
from conftest import TESTS, installed, python

PRODUCTS = """
import numpy as np
for dtype in "{}":
    a = (np.arange(600) % 7).astype(dtype).reshape(20, 30)
    np.testing.assert_array_equal(a @ a.T.copy(), np.einsum("ik,jk", a, a))
"""

SOLVES = """
import numpy as np
a = np.random.default_rng(1).random((40, 40)) + 40 * np.eye(40)
b = np.ones(40)
lower = np.linalg.cholesky(a + a.T)
np.testing.assert_allclose(np.einsum("ik,jk", lower, lower), a + a.T)
np.testing.assert_allclose(np.einsum("ij,j", a, np.linalg.solve(a, b)), b)
np.testing.assert_allclose(a @ a, np.einsum("ik,kj", a, a))
"""

ACCURACY = {
    "lu": "getrf getrs gesv getri",
    "cholesky": "potrf potrs posv potri trtrs trtri",
    "qr": "geqrf",
    "least_squares": "gels",
    "hand_over": "getrf geqrf",
}


@pytest.fixture
def odd(hoist):
    hoist.variables["OPENCL_LAYERS"] = str(installed(hoist.build / "tests/libodd_opencl.so"))
    return hoist


@pytest.mark.parametrize("check", ACCURACY)
def test_hard_input_meets_lapacks_ratios(on_opencl, check):
    """LU then has several blocks, each of several panels."""
    script = TESTS / "lapack/checks.py"
    result = on_opencl.run(sys.executable, script, check, 150, "fdFD")
    assert result.stderr == ""
    for name in (precision + family for precision in "sdcz" for family in ACCURACY[check].split()):
        assert result.routine(name)["offloaded"] > 0
        assert set(result.routine(name)["stayed"]) <= {"query"}


def test_lu_has_lapacks_pivots_where_they_tie(on_opencl):
    script = """
import numpy as np, scipy.linalg as sl
a = sl.hadamard(64).astype(float)[np.random.default_rng(2).permutation(64)]
print(*sl.lu_factor(a)[1])
"""
    alone = on_opencl.call("run", "--offload=never", *python(script))
    result = on_opencl.run(*python(script))
    assert result.routine("dgetrf")["offloaded"] == 1
    assert result.stdout == alone.stdout


def test_without_cuda_an_opencl_gpu_is_used(odd):
    odd.variables |= {"CUDA_VISIBLE_DEVICES": "", "ODD_OPENCL_GPU": "1"}
    if "opencl" not in (info := odd.call("info").stdout).splitlines()[-1]:
        assert "no device" in info.split("\nopencl\n")[1]
        pytest.skip("needs an OpenCL device that CUDA's variable does not hide")
    script = "import scipy.linalg as sl; print(sl.blas.dtrsm(1, [[2]], [[6]]))"
    result = odd.run("--offload=always", *python(script))
    assert (result.report["backend"], result.stdout, result.stderr) == ("opencl", "[[3.]]\n", "")
    assert result.routine("dtrsm")["offloaded"] == 1


def test_an_opencl_cpu_is_not_used_unless_it_is_asked_for(hoist):
    result = hoist.run("--offload=always", *python(PRODUCTS.format("d")), CUDA_VISIBLE_DEVICES="")
    if result.report["backend"] == "opencl":
        pytest.skip("needs a machine without an OpenCL GPU")
    assert result.routine("dgemm")["stayed"] == {"no_device": 1}
    assert result.stderr.count("\n") == 1
    assert "OpenCL: " in result.stderr


def test_a_device_without_fp64_takes_single_precision_only(odd, on_opencl):
    odd.variables["ODD_OPENCL_NO_FP64"] = "1"
    result = odd.run(*python(PRODUCTS.format("dfD") + SOLVES))
    assert result.stderr == ""
    assert result.routine("sgemm")["offloaded"] == 1
    for name in "dgemm", "zgemm", "dgesv":
        assert set(result.routine(name)["stayed"]) == {"no_fp64"}
    assert "single precision only" in odd.call("info").stdout


@pytest.mark.parametrize("nth", [1, 2, 3, 5, 8, 13, 21, 34, 45])
def test_the_cpu_takes_over_after_any_failure(odd, on_opencl, nth):
    result = odd.run(*python(SOLVES), ODD_OPENCL_FAIL_AT=nth)
    routines = result.routines.values()
    assert sum(entry["stayed"].get("device_error", 0) for entry in routines) == 1
    assert sum(entry["offloaded"] for entry in routines) >= 2
    assert "the CPU takes over" in result.stderr
    assert "CL_OUT_OF_RESOURCES" in result.stderr


def test_a_forked_child_stays_on_the_cpu(on_opencl):
    product = PRODUCTS.format("d")
    script = f"{product}\nimport os\nchild = os.fork()\n{product}\nchild and os.wait()"
    child, parent = (report["routines"][0] for report in on_opencl.run(*python(script)).reports)
    assert (child["stayed"], parent["offloaded"]) == ({"forked": 1}, 2)
