"""The benchmarks of CG, LSQR and log-determinants. They need CuPy and imate."""

import functools
import importlib
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg
from iterative_timing import best_seconds, open_context, seconds_a_step, unless_stopped
from libhoist import Context
from peers import Peers
from tables import milliseconds, print_header, print_row

LOGDET_SIDE, PROBES, DEGREE = 100, 64, 50


def poisson(side: int, dtype: str = "float64") -> Any:
    """Seven points, on a cube."""
    diagonals, offsets = [np.full(side**3, 6.0)], [0]
    for stride in 1, side, side**2:
        beside = np.where(np.arange(side**3 - stride) // stride % side == side - 1, 0.0, -1.0)
        diagonals += [beside, beside]
        offsets += [stride, -stride]
    return sp.diags(diagonals, offsets, format="csr", dtype=dtype)


def scattered(rows: int, columns: int, per_row: int, dtype: str = "float64") -> Any:
    """The columns' scales differ, so that no method converges while it is timed."""
    rng = np.random.default_rng(0)
    indices = rng.integers(columns, size=rows * per_row, dtype=np.int32)
    values = rng.standard_normal(len(indices)) * np.geomspace(1, 1e-3, columns)[indices]
    starts = np.arange(rows + 1, dtype=np.int32) * per_row
    matrix = sp.csr_matrix((values.astype(dtype), indices, starts), (rows, columns))
    matrix.sum_duplicates()
    return matrix


def right_side(a: Any) -> Any:
    return np.random.default_rng(1).standard_normal(a.shape[0]).astype(a.dtype)


def hoist_steps(context: Context, method: str, a: Any) -> Callable[[int], Any]:
    """Returns x, which is on the device."""
    stored, b = context.sparse(a), context.vector(right_side(a))
    zeros, x = (context.vector(np.zeros(a.shape[1], a.dtype)) for _ in range(2))
    rules = ["tolerance"] if method == "cg" else ["a_tolerance", "b_tolerance", "condition_limit"]
    solve = functools.partial(getattr(context, method), stored, b, x, **dict.fromkeys(rules, 0))

    def run(steps: int) -> Any:
        context.call("copy", zeros, x)
        unless_stopped(lambda: solve(max_iterations=steps), steps)
        return x

    return run


def cupy_steps(method: str, a: Any) -> Callable[[int], Any]:
    cupy, solvers = map(importlib.import_module, ("cupy", "cupyx.scipy.sparse.linalg"))
    stored = importlib.import_module("cupyx.scipy.sparse").csr_matrix(a)
    b = cupy.asarray(right_side(a))

    def run(steps: int) -> None:
        if method == "cg":
            solvers.cg(stored, b, rtol=0, maxiter=steps)
        else:
            solvers.lsmr(stored, b, atol=0, btol=0, conlim=0, maxiter=steps)
        cupy.cuda.runtime.deviceSynchronize()

    return run


def scipy_steps(method: str, a: Any) -> Callable[[int], Any]:
    b, solvers = right_side(a), scipy.sparse.linalg
    if method == "cg":
        return lambda steps: solvers.cg(a, b, rtol=0, maxiter=steps)[0]
    return lambda steps: solvers.lsqr(a, b, atol=0, btol=0, conlim=0, iter_lim=steps)[0]


def compare_steps(peers: Peers, label: str, method: str, a: Any) -> None:
    on_cpu, count = scipy_steps(method, a), 100 if method == "cg" else 50
    expected = on_cpu(3)
    times = [seconds_a_step(on_cpu, 5, runs=1), seconds_a_step(cupy_steps(method, a), count)]
    for backend in "opencl", "cuda":
        with open_context(peers, backend) as context:
            steps = hoist_steps(context, method, a)
            error = np.linalg.norm(context.download(steps(3)) - expected)
            if not error < 1e4 * np.finfo(a.dtype).eps * np.linalg.norm(expected):
                raise SystemExit(f"{label}: {backend} differs from SciPy by {error}")
            times.append(seconds_a_step(steps, count))
    gains = (f"{other / times[-1]:.1f}" for other in times[:2])
    print_row(label, *(f"{1e6 * seconds:.0f}" for seconds in times), *gains)


def krylov_steps(peers: Peers) -> None:
    names = "SciPy", "CuPy", "Hoist, OpenCL", "Hoist", "SciPy / Hoist", "CuPy / Hoist"
    print_header("microseconds a step", *names)
    compare_steps(peers, "CG, Poisson 64^3", "cg", poisson(64))
    compare_steps(peers, "CG, Poisson 200^3", "cg", poisson(200))
    compare_steps(peers, "CG, Poisson 131^3, float", "cg", poisson(131, "float32"))
    compare_steps(peers, "LSQR, 1M x 100k, 10 a row", "lsqr", scattered(1_000_000, 100_000, 10))
    wide = scattered(30_011, 200_003, 171, "float32")
    compare_steps(peers, "LSQR, 30011 x 200003, 171 a row, float", "lsqr", wide)


def time_imate(*, gpu: bool) -> None:
    a, imate = poisson(LOGDET_SIDE), importlib.import_module("imate")
    options = {"min_num_samples": PROBES, "max_num_samples": PROBES, "lanczos_degree": DEGREE}
    found = []
    seconds = best_seconds(
        lambda: found.append(imate.logdet(a, method="slq", gpu=gpu, **options)), runs=2
    )
    print(seconds, found[-1])


def logdet(peers: Peers) -> None:
    """imate has a process of its own, since it ends it if it cannot load CUDA."""
    line = 2 - 2 * np.cos(np.pi * np.arange(1, LOGDET_SIDE + 1) / (LOGDET_SIDE + 1))
    exact = np.log(line[:, None, None] + line[:, None] + line).sum()
    print_header(f"Poisson {LOGDET_SIDE}^3, {PROBES} probes, degree {DEGREE}", "ms", "error")
    for place in "CPU", "GPU":
        code = f"import {__name__} as here; here.time_imate(gpu={place == 'GPU'})"
        run = subprocess.run(
            [sys.executable, "-c", code], cwd=Path(__file__).parent, capture_output=True, text=True
        )
        if run.returncode:
            print_row(f"imate on the {place}", "fails", " ".join(run.stderr.split())[-200:])
        else:
            seconds, estimate = map(float, run.stdout.split())
            print_row(f"imate on the {place}", milliseconds(seconds), f"{estimate - exact:.0f}")
    for backend in "opencl", "cuda":
        with open_context(peers, backend) as context:
            stored = context.sparse(poisson(LOGDET_SIDE))
            run_hoist = functools.partial(context.logdet, stored, probes=PROBES, degree=DEGREE)
            found = run_hoist()
            error = f"{found.estimate - exact:.0f}, said to be about {found.standard_error:.0f}"
            print_row(f"Hoist, {backend}", milliseconds(best_seconds(run_hoist)), error)


ALL = [krylov_steps, logdet]
