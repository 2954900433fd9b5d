"""repeat.py JOB...: times NumPy and SciPy jobs that use one matrix again and again.

A job is name:dtype:rows:columns:sides. Each prints its seconds."""

import functools
import mmap
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg as la
import scipy.sparse.linalg as iterative
from numpy.typing import NDArray

Array = NDArray[Any]
rng = np.random.default_rng(1)


def random(dtype: str, *shape: int) -> Array:
    real = rng.random(shape) - 0.5
    return (real + 1j * np.flip(real) if dtype in "FD" else real).astype(dtype)


def new_matrix(dtype: str, rows: int, columns: int) -> Array:
    """Hermitian if it is square, with eigenvalues of about -1 to 1. Quick to make at any size."""
    line = random(dtype, max(rows, columns)) / max(rows, columns) ** 0.5
    line[0] = 0
    return np.ascontiguousarray(la.toeplitz(line[:rows], line[:columns].conj()))


def add_to_diagonal(a: Array, values: Any) -> Array:
    a[np.diag_indices(len(a))] += values
    return a


def on_small_pages(a: Array) -> Array:
    memory = mmap.mmap(-1, a.nbytes, flags=mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    copy = np.ndarray(a.shape, a.dtype, memory)
    copy[:] = a
    return copy


def operation(name: str, a: Array) -> Callable[[Array], Array]:
    blas: Callable[[str], Any] = functools.partial(la.get_blas_funcs, arrays=[a])
    match name:
        case "product":
            return lambda x: a @ x
        case "small_pages":
            return operation("product", on_small_pages(a))
        case "transposed":
            return lambda x: a.T @ x
        case "symv":
            return functools.partial(blas("hemv" if a.dtype.kind == "c" else "symv"), 1, a.T)
        case "symm":
            return functools.partial(blas("symm"), 1, a.T)
    add_to_diagonal(a, 4)
    match name:
        case "lu_solve":
            return functools.partial(la.lu_solve, la.lu_factor(a[::-1], check_finite=False))
        case "cho_solve":
            # From 1.18 on SciPy gives it in C order, and would then copy it at each call.
            factor = np.asfortranarray(la.cholesky(a, check_finite=False)), False
            return functools.partial(la.cho_solve, factor, check_finite=False)
        case "trsm":
            return functools.partial(blas("trsm"), 1, a.T)
    return functools.partial(la.solve_triangular, a, check_finite=False)


def seconds_of(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def settled_call(name: str, a: Array, sides: int, calls: int) -> float:
    """The median of the last calls, each with new columns. The last result must match the first."""
    call = operation(name, a)
    length = a.shape[name != "transposed"]
    inputs = [random(a.dtype.char, length, *[sides][: sides - 1]) for _ in range(4)]
    first = call(inputs[0])
    times = [seconds_of(functools.partial(call, inputs[i % 4].copy())) for i in range(calls)]
    error = np.linalg.norm(call(inputs[0]) - first) / np.linalg.norm(first)
    if not error < 10 * length**0.5 * np.finfo(a.dtype).eps:
        raise SystemExit(f"{name}: the results differ by {error}")
    return statistics.median(times[-max(calls // 4, 3) :])


def whole_solve(name: str, a: Array) -> float:
    n = len(a)
    start = np.ones(n)
    if name == "cg":
        add_to_diagonal(a, np.geomspace(2, 3000, n))
        return seconds_of(lambda: iterative.cg(a, start, rtol=1e-8))
    add_to_diagonal(a, np.linspace(0, 1, n))
    return seconds_of(lambda: getattr(iterative, name)(a, k=10, v0=start, tol=1e-8))


def changing(name: str, a: Array, period: int) -> float:
    """The whole of a loop that changes its matrix after so many products."""
    x = random(a.dtype.char, a.shape[1])

    def loop() -> None:
        for step in range(max(40, 3 * period)):
            (a.copy() if name == "used_once" else a) @ x
            if (step + 1) % period == 0 and name == "one_element":
                a[1001, 77] += 1
            elif (step + 1) % period == 0 and name != "used_once":
                np.multiply(a, -1 if name == "rewritten" else 1, out=a)

    return seconds_of(loop)


def main() -> None:
    calls = 6
    for job in sys.argv[1:]:
        if job == "start":
            a = add_to_diagonal(new_matrix("d", 2800, 2800), 1)
            np.linalg.eigh(a)
            calls = 80
            continue
        name, dtype, *sizes = job.split(":")
        rows, columns, sides = map(int, sizes)
        a = new_matrix(dtype, rows, columns)
        if name in ("eigsh", "svds", "cg"):
            print(whole_solve(name, a), flush=True)
        elif name in ("rewritten", "same_values", "one_element", "used_once"):
            print(changing(name, a, sides), flush=True)
        else:
            print(settled_call(name, a, sides, calls), flush=True)


if __name__ == "__main__":
    main()
