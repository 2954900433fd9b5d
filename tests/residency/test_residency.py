"""Resident matrices. The programs check their own results; these tests check what was kept."""

import re
import subprocess
import textwrap

import pytest
from conftest import has_gpu, has_opencl_gpu, output_of, python

MATRIX_BYTES = 1030 * 810 * 8


@pytest.fixture(autouse=True)
def needs_tracking(build):
    if "Write tracking is available" not in output_of(build / "bin/hoist", "info"):
        pytest.skip("this system cannot track writes")


@pytest.fixture
def story(hoist, reference_blas):
    def story(name, *options):
        hoist.add_libraries(reference_blas)
        command = *hoist.options, *options, hoist.build / "tests/stories", name
        result = hoist.call("run", "--report=report.jsonl", *command)
        if result.status == 77:
            pytest.skip("needs io_uring")
        assert (result.status, result.stderr) == (0, "")
        return result

    return story


def script(text):
    prelude = "import numpy as np\nrng = np.random.default_rng(1)\n"
    return python(prelude + textwrap.dedent(text))


def kept(counts):
    return counts["resident_hits"], counts["resident_misses"]


def test_changes_of_every_kind_among_calls(offloading, story):
    *_, parent = story("at_random").reports
    for counts in parent["routines"]:
        assert counts["offloaded"] == counts["calls"]
        assert min(kept(counts)) >= 15


def test_threads_with_a_matrix_each(offloading, story):
    assert story("in_threads").routine("dgemv")["resident_hits"] >= 9


def test_free_malloc_and_realloc(on_host, story):
    assert story("through_malloc").routine("dgemv")["resident_misses"] == 8


@pytest.mark.parametrize("name", ["in_a_shared_mapping", "pinned_by_io_uring"])
def test_memory_that_can_change_unseen_is_sent_each_time(on_host, story, name):
    counts = story(name).routine("dgemv")
    assert kept(counts) == (0, 0)
    assert counts["bytes_to_device"] >= counts["calls"] * MATRIX_BYTES


def test_nothing_is_kept_once_the_program_uses_cuda(offloading, story):
    if "host" in offloading.options:
        pytest.skip("needs CUDA")
    counts = story("pinned_by_cuda").routine("dgemv")
    assert (counts["offloaded"], kept(counts)) == (12, (2, 1))


def test_a_program_may_use_userfaultfd_on_a_resident_matrix(on_host, story):
    counts = story("with_own_userfaultfd").routine("dgemv")
    assert (counts["offloaded"], kept(counts)) == (8, (2, 1))


def test_a_fork_costs_the_parent_nothing(offloading, story):
    child, parent = (report["routines"][0] for report in story("in_a_forked_child").reports)
    assert child["stayed"] == {"forked": 4}
    assert kept(parent) == (6, 1)
    assert parent["bytes_saved"] == 6 * MATRIX_BYTES


def test_an_idle_program_gets_the_memory_back(fake_cuda, story):
    assert kept(story("going_idle", "--offload=always").routine("dgemv")) == (4, 2)


def test_it_can_be_turned_off(on_host, story):
    counts = story("through_malloc", "--residency=off").routine("dgemv")
    assert counts["stayed"] == {"disabled": 32}


def test_the_summary_gives_hits_misses_and_bytes(on_host):
    result = on_host.run("--summary", on_host.build / "tests/stories", "with_own_userfaultfd")
    assert result.stderr.endswith("resident matrices: hits 2, misses 1, saved    12 MiB\n")


def test_without_tracking_calls_go_as_before_and_info_says_why(on_host):
    denied = [on_host.build / "tests/stories", "deny_userfaultfd"]
    info = output_of(*denied, on_host.build / "bin/hoist", "info")
    assert re.search("Write tracking is not available.*seccomp", info)
    counts = on_host.run(*denied, denied[0], "through_malloc").routine("dgemv")
    assert (counts["offloaded"], kept(counts)) == (32, (0, 0))

    old = subprocess.run(
        ["setarch", "--uname-2.6", *denied, on_host.build / "bin/hoist", "info"],
        capture_output=True,
        text=True,
    )
    assert "needs Linux 6.7" in old.stdout


VIEWS = """
    for dtype in "fdFD":
        a = rng.integers(-3, 4, (300, 256, 2)).astype(dtype.lower()).view(dtype)
        a = a.reshape(300, -1)[:, :256].copy()
        views = [a, a, a, a.T, a[7:], a[5:200, 9:100], a[::2], a.reshape(100, -1), a[3:, :77].T]
        for view in views:
            x = rng.integers(-3, 4, (view.shape[1], 3)).astype(dtype)
            assert (view @ x == np.einsum("ij,jk->ik", view, x)).all()
            assert (view @ x[:, 0] == np.einsum("ij,j->i", view, x[:, 0])).all()
"""


def check_views(hoist):
    result = hoist.run(*script(VIEWS))
    for letter in "sdcz":
        assert kept(result.routine(letter + "gemv")) == (8, 1)
        assert result.routine(letter + "gemm")["resident_hits"] >= 8


def test_views_hit_a_resident_matrix(offloading):
    check_views(offloading)


def test_views_on_opencl(on_opencl):
    if has_gpu(on_opencl.build) and has_opencl_gpu(on_opencl.build):
        pytest.skip("NVIDIA's OpenCL may pin memory unseen, so nothing is kept")
    check_views(on_opencl)


def test_solves_reuse_their_factor(offloading):
    result = offloading.run(
        *script("""
        import scipy.linalg as la
        n = 130
        for dtype in "fdFD":
            unit = 1j if dtype in "FD" else 1
            a = (rng.random((n, n)) + unit * rng.random((n, n))).astype(dtype)
            a = a @ a.conj().T / n + np.eye(n, dtype=dtype)
            mixed = a[rng.permutation(n)]
            lu = la.lu_factor(mixed)
            lower = np.asfortranarray(la.cholesky(a, lower=True)), True
            upper = np.asfortranarray(np.triu(a))
            trsm = la.get_blas_funcs("trsm", [a])
            solvers = [
                (lambda b: la.lu_solve(lu, b), mixed),
                (lambda b: la.lu_solve(lu, b, trans=1), mixed.T),
                (lambda b: la.lu_solve(lu, b, trans=2), mixed.conj().T),
                (lambda b: la.cho_solve(lower, b), a),
                (lambda b: la.solve_triangular(upper, b), upper),
                (lambda b: trsm(1, upper, b.T, side=1).T, upper.T),
            ]
            for solve, matrix in solvers:
                for sides in (1, 1, 1, 3, 70, 300):
                    b = rng.random((n, sides)).astype(dtype)
                    residual = np.einsum("ij,jk->ik", matrix, solve(b)) - b
                    assert abs(residual).max() < 1e4 * np.finfo(dtype).eps
            upper[3, 77] = np.nan
            for _ in range(4):
                assert np.isnan(la.solve_triangular(upper, b, check_finite=False)[:4]).all()
        """)
    )
    for letter in "sdcz":
        hits = [result.routine(letter + name)["resident_hits"] for name in ("getrs", "potrs")]
        assert hits == [16, 4]
        assert result.routine(letter + "trtrs")["stayed"] == {"extreme_values": 4}
        assert result.routine(letter + "trtrs")["resident_hits"] == 4
        assert result.routine(letter + "trsm")["resident_hits"] == 6


@pytest.mark.parametrize("sticky", [0, 1])
def test_the_cpu_takes_over_after_any_failure(fake_cuda, sticky):
    """Each child starts its own device, and fails a later call to it than the one before."""
    program = script(f"""
        import ctypes, itertools, os
        import scipy.linalg.blas as blas
        a = np.asfortranarray(rng.integers(-3, 4, (70, 70)).astype(float))
        b = a[:, :5] + 1
        product = np.einsum("ij,jk->ik", a, b)
        cuda = ctypes.CDLL("libcuda.so.1")
        for nth in itertools.count(1):
            if os.fork() == 0:
                blas.dgemv(1, a, b[:, 0])
                cuda.fake_cuda_fail_at(ctypes.c_long(nth), {sticky})
                for _ in range(2):
                    y = blas.dgemv(1, a, b[:, 0], 2, b[:, 1])
                    assert (y == product[:, 0] + 2 * b[:, 1]).all()
                    assert (blas.dgemm(1, a, b) == product).all()
                os._exit(0 if cuda.fake_cuda_has_failed() & 1 else 2)
            status = os.waitstatus_to_exitcode(os.wait()[1])
            if status:
                raise SystemExit(status != 2)
        """)
    *failed, clean = fake_cuda.run("--offload=always", *program, OPENBLAS_NUM_THREADS=1).reports
    assert len(failed) > 50
    assert [counts["resident_hits"] for counts in clean["routines"]] == [2, 1]


def test_the_least_recently_used_matrix_gives_way(fake_cuda):
    program = script("""
        import ctypes
        matrices = dict(zip("abc", rng.random((3, 1000, 1000))))
        for name in "aabbaccab":
            assert np.allclose(matrices[name] @ np.ones(1000), matrices[name].sum(1))
            allocated = ctypes.CDLL("libcuda.so.1").fake_cuda_bytes_allocated()
            assert allocated <= 20 << 20
        """)
    counts = fake_cuda.run("--offload=always", "--memory-limit=20M", *program).routine("dgemv")
    assert (counts["offloaded"], kept(counts)) == (9, (2, 3))


@pytest.fixture
def by_the_model(hoist):
    """With one core, and a device that costs nothing to start."""

    def by_the_model(text, *options):
        prelude = "a, x = rng.random((2200, 2200)), rng.random(2200)\n"
        program = script(prelude + textwrap.dedent(text))
        return hoist.run("--backend=host", *options, "taskset", "-c", "0", *program)

    return by_the_model


def test_a_reused_matrix_goes_after_a_while(by_the_model):
    result = by_the_model("""
        w, thin = rng.random((2200, 2200)), rng.random((2200, 4))
        for _ in range(40):
            a @ x, w @ thin
        """)
    for counts in result.routine("dgemv"), result.routine("dgemm"):
        assert set(counts["stayed"]) == {"not_reused"}
        assert 20 <= counts["offloaded"] <= 37
        assert kept(counts) == (counts["offloaded"] - 1, 1)


@pytest.mark.parametrize("change", ["a += 1", "a += 0", "a[1001, 77] += 1"])
def test_a_matrix_that_keeps_changing_is_never_sent(by_the_model, change):
    counts = by_the_model(f"for _ in range(40): a @ x; {change}").routine("dgemv")
    assert counts["stayed"] == {"not_reused": 40}


def test_hoist_backs_off_from_matrices_that_are_dropped_too_soon(by_the_model):
    wait = by_the_model("for _ in range(20): a @ x").routine("dgemv")["stayed"]["not_reused"]
    counts = by_the_model(f"""
        for matrix in [a + i for i in range(8)]:
            for _ in range({wait + 1}):
                matrix @ x
        """).routine("dgemv")
    assert counts["resident_misses"] == 1


def test_old_matrices_leave_room_for_new_ones(on_host):
    counts = on_host.run(
        *script("""
        old = [rng.random((40, 40)) for _ in range(300)]
        for a in old:
            a @ a[0].copy(), a @ a[0].copy()
            a += 1
        b, c = rng.random((2, 40, 40)).astype("f")
        for _ in range(5):
            b @ c[0], c @ b[0]
        """)
    ).routine("sgemv")
    assert kept(counts) == (6, 2)


def test_gains_that_cannot_be_had_do_not_start_the_device(fake_cuda):
    denied = fake_cuda.build / "tests/stories", "deny_userfaultfd", "/usr/bin/env"
    program = script("a = np.ones((3000, 3000), 'f')\nfor _ in range(250): a @ a[0]")
    result = fake_cuda.run(*denied, "taskset", "-c", "0", *program)
    assert set(result.routine("sgemv")["stayed"]) == {"not_reused", "untracked"}


def test_the_report_says_why_a_reused_matrix_is_not_kept(by_the_model):
    loop = "for _ in range(30): a @ x"
    shared = "import mmap; a = np.ndarray(a.shape, buffer=mmap.mmap(-1, a.nbytes))\n"
    assert set(by_the_model(shared + loop).routine("dgemv")["stayed"]) == {
        "not_reused",
        "untracked",
    }
    assert by_the_model(loop, "--memory-limit=16M").routine("dgemv")["stayed"] == {"no_memory": 30}
