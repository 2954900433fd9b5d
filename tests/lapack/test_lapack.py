"""LAPACK through NumPy, SciPy and LAPACKE."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import has_gpu, installed, output_of, python
from test_netlib_lapack import names_in

CHECKS = Path(__file__).with_name("checks.py")

# Each check, the routines that it must offload, and about the order from which they go by default.
ACCURACY = {
    "lu": ("getrf getrs gesv getri", 3400),
    "cholesky": ("potrf potrs posv potri trtrs trtri", 2500),
    "qr": ("geqrf orgqr ormqr", 2100),
    "least_squares": ("gels gelsd", 2400),
    "symmetric": ("syev syevd syevr sygvd", 3300),
    "svd": ("gesdd gesvd", 2300),
    "nonsymmetric": ("geev", 1700),
    "hand_over": ("getrf geqrf", 3400),
}


def assert_all_offloaded(result, precisions, routines):
    assert result.stderr == ""
    for precision in precisions:
        for name in names_in(precision, routines):
            counts = result.routine(name)
            assert counts["offloaded"] > 0
            assert set(counts["stayed"]) <= {"query"}, counts


@pytest.mark.parametrize("check", ACCURACY)
def test_hard_input_meets_lapacks_ratios(offloading, check):
    # More than one panel of a triangle, where that is quick.
    order = 270 if check in ("cholesky", "qr") else 70
    result = offloading.run(sys.executable, CHECKS, check, order, "fdFD", NVIDIA_TF32_OVERRIDE=1)
    assert_all_offloaded(result, "sdcz", ACCURACY[check][0])


@pytest.mark.parametrize("check", ACCURACY)
@pytest.mark.parametrize(("precision", "dtype"), list(zip("sdcz", "fdFD", strict=True)))
def test_hard_input_at_sizes_that_go_by_default(hoist, check, precision, dtype):
    if not has_gpu(hoist.build):
        pytest.skip("needs a GPU")
    routines, order = ACCURACY[check]
    order = round(order * {"s": 1, "d": 0.8, "c": 0.75, "z": 0.6}[precision])
    result = hoist.run(
        "--offload=always", sys.executable, CHECKS, check, order, dtype, NVIDIA_TF32_OVERRIDE=1
    )
    assert_all_offloaded(result, precision, routines)


# The largest orders within cuSOLVER's 32-bit limits. trtrs has none, and goes beyond.
LARGEST = {"getrf": 46336, "potrf": 46336, "trtrs": 46400, "orgqr": 46336, "ormqr": 29300}
LARGEST |= {"syevd": 22880, "gesdd": 18912}


@pytest.mark.parametrize("routine", LARGEST)
@pytest.mark.parametrize("backend", ["host", "cuda"])
def test_the_largest_orders(hoist, backend, routine):
    """On the host it only keeps the checks themselves in working order."""
    if backend == "cuda":
        sizes = re.findall(r"(\d+) MiB", output_of(hoist.build / "bin/hoist", "info"))
        if not has_gpu(hoist.build) or min(map(int, sizes)) < 38_000:
            pytest.skip("needs a GPU and a host with 40 GB each")
    order = LARGEST[routine] if backend == "cuda" else 100
    script = CHECKS.with_name("largest.py")
    result = hoist.run(
        f"--backend={backend}", "--offload=always", sys.executable, script, routine, order
    )
    assert_all_offloaded(result, "d" if routine == "gesdd" else "s", routine)


@pytest.mark.parametrize("order", [70, 600])
def test_singular_indefinite_and_nan_input_get_the_librarys_own_result(offloading, order):
    command = [sys.executable, CHECKS, "bad_input", str(order), "fD"]
    alone = subprocess.run(
        command, env=offloading.variables, capture_output=True, text=True, check=True
    )
    result = offloading.run(*command)
    assert result.stdout == alone.stdout
    assert result.routine("zgetrf")["stayed"] == {"singular": 5, "extreme_values": 3}
    assert result.routine("zpotrf")["stayed"] == {"singular": 15, "extreme_values": 2}
    assert result.routine("zgels")["stayed"] == {"singular": 1}


def test_numpys_own_linalg_tests(offloading):
    arguments = ["--pyargs", "numpy.linalg.tests.test_linalg", "-q", "-p", "no:cacheprovider"]
    # One forks to see xerbla stop a process, one wants 16 GB, and the rest repeat the plain cases
    # in stacks: 900,000 tiny offloads.
    wanted = "not xerbla and not blas64 and not generalized"
    arguments += ["-k", wanted]
    result = offloading.run(sys.executable, "-m", "pytest", *arguments)
    assert " passed" in result.stdout
    routines = {
        r["name"] for report in result.reports for r in report["routines"] if r["offloaded"]
    }
    for precision in "dz":
        expected = names_in(precision, "gesv getrf potrf geqrf orgqr syevd gesdd gelsd geev")
        assert routines >= set(expected)


SOLVE = """
import numpy as np
a = np.random.default_rng(1).random((200, 200))
with np.errstate(all="raise"):
    np.testing.assert_allclose(a @ np.linalg.solve(a, a[0]), a[0])
"""


def test_debians_numpy_has_its_lapack_in_a_library_of_its_own(offloading):
    installed("/usr/lib/python3/dist-packages/numpy")
    assert offloading.run("/usr/bin/python3", "-c", SOLVE).routine("dgesv")["offloaded"] == 1


def test_a_call_that_does_not_fit_stays(offloading):
    result = offloading.run("--memory-limit=256K", *python(SOLVE))
    assert result.routine("dgesv")["stayed"] == {"no_memory": 1}
    assert result.routine("dgesv")["bytes_to_device"] == 0


def test_only_the_triangle_crosses(on_host):
    script = "import numpy as np; np.linalg.cholesky(np.eye(2048))"
    counts = on_host.run(*python(script)).routine("dpotrf")
    assert 0.5 < counts["bytes_to_device"] / (8 * 2048**2) < 0.6
    assert 0.5 < counts["bytes_from_device"] / (8 * 2048**2) < 0.6


def test_a_matrix_with_more_rows_than_one_transfer(offloading):
    script = """
import numpy as np
a = np.random.default_rng(1).random((70001, 3))
q, r = np.linalg.qr(a)
np.testing.assert_allclose(q @ r, a, atol=1e-12)
"""
    result = offloading.run(*python(script))
    assert result.routine("dgeqrf")["offloaded"] == result.routine("dorgqr")["offloaded"] == 1


def test_left_eigenvectors_stay_with_their_reason(on_host):
    script = "import numpy as np, scipy.linalg; scipy.linalg.eig(np.ones((9, 9)), left=True)"
    assert on_host.run(*python(script)).routine("dgeev")["stayed"] == {"query": 1, "unsupported": 1}


def test_vectors_take_the_same_route_whatever_came_before(fake_cuda):
    script = """
import numpy as np, scipy.linalg
a = np.diag(np.arange(1.0, 1301))
for _ in range(8):
    a @ a
for _ in range(4):
    scipy.linalg.eigvalsh(a, driver="ev")
scipy.linalg.eigh(a, driver="evd")
"""
    result = fake_cuda.run("taskset", "-c", "0", *python(script))
    assert result.routine("dgemm")["offloaded"] > 0
    assert result.routine("dsyevd")["stayed"]["too_small"] == 1
    assert result.routine("dsyev")["stayed"]["start_up"] > 0
    assert result.routine("dsyev")["offloaded"] > 0


@pytest.mark.parametrize("lapack", ["reference", "default"])
def test_lapacke_and_the_forms_that_r_and_octave_call(
    offloading, compile_c, reference_blas, lapack
):
    installed("/usr/include/lapacke.h")
    if lapack == "reference":
        offloading.add_libraries(f"{reference_blas.with_name('lapack')}:{reference_blas}")
    source = Path(__file__).with_name("through_lapacke.c").read_text()
    result = offloading.run(compile_c("program", source, "-llapacke", "-lm"))
    for name, count in {"dgesv": 2, "dsyevr": 1, "dgeevx": 1}.items():
        assert result.routine(name)["offloaded"] == count


SPREAD = """
import concurrent.futures, ctypes, numpy as np
blas = ctypes.CDLL("libblas.so.3")
def copy(n, x, x_step, y, y_step):
    name = dict(zip("fdFD", "sdcz"))[x.dtype.char] + "copy_"
    n, x_step, y_step = (ctypes.byref(ctypes.c_int(i)) for i in (n, x_step, y_step))
    x, y = ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(y.ctypes.data)
    getattr(blas, name)(n, x, x_step, y, y_step)
def on_new_thread(function, *arguments):
    # One that has lost time by spreading would rest.
    return concurrent.futures.ThreadPoolExecutor().submit(function, *arguments).result()
"""
TRANSPOSE = """
def transpose(dtype):
    a = np.random.default_rng(1).random((4099, 1024)).astype(dtype)
    columns, back = np.zeros((50, 4099), dtype), np.zeros_like(a)
    for i in range(50):
        copy(4099, a[0, i:], 1024, columns[i], 1)
        copy(4099, columns[i], 1, back[0, i:], 1024)
    assert (columns == a[:, :50].T).all() and (back[:, :50] == a[:, :50]).all()
    assert not back[:, 50:].any()
    copy(4099, a, -1024, columns[0], 1)
    assert (columns[0] == a[::-1, 0]).all()
    copy(4098, a, 1024, a[1], 1024)
for dtype in "fdFD":
    on_new_thread(transpose, dtype)
"""


@pytest.mark.parametrize("blas", ["reference", "default"])
def test_large_strided_copies_are_spread_over_threads(hoist, reference_blas, blas):
    if blas == "reference":
        hoist.add_libraries(reference_blas)
    elif "OPENBLAS_NUM_THREADS" in hoist.variables:
        pytest.skip("needs OpenBLAS's threads")
    result = hoist.run(*python(SPREAD + TRANSPOSE))
    for precision in "sdcz":
        assert result.routine(precision + "copy")["stayed"]["threaded"] in range(1, 101)


def test_a_library_held_to_one_thread_keeps_its_copies(hoist):
    assert hoist.run(*python(SPREAD + TRANSPOSE), OPENBLAS_NUM_THREADS=1).reports == []


def test_a_solve_in_several_panels(offloading):
    script = """
import numpy as np, scipy.linalg
a, b = np.eye(5) + 0.1, np.random.default_rng(1).random((5, 6500))
np.testing.assert_allclose(a @ scipy.linalg.cho_solve(scipy.linalg.cho_factor(a), b), b)
"""
    assert offloading.run(*python(script)).routine("dpotrs")["offloaded"] == 1


def test_a_graded_svd_in_single_precision_is_redone_in_double(fake_cuda):
    script = """
import numpy as np, scipy.linalg
a = np.random.default_rng(1).standard_normal((523, 1046), "f").view("F")
a *= np.geomspace(1, 1e-5, 523)
u, values, vh = scipy.linalg.svd(a)
np.testing.assert_allclose((u * values) @ vh, a, atol=1e-4)
"""
    counts = fake_cuda.run("--offload=always", *python(script)).routine("cgesdd")
    # A goes up in both precisions, and then U and V return narrowed.
    assert counts["bytes_to_device"] // (8 * 523**2) == 1 + 2 + 1 + 1
