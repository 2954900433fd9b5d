"""time_lapack.py LIBRARY: times the cases on stdin, a JSON object a line, and prints their seconds.

LIBRARY is a shared library with 32-bit integers, or `card` for cuSOLVER on resident matrices.
A routine that the library lacks gives nan."""

import ctypes
import functools
import json
import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from lapack_cases import ARGUMENTS, DTYPES, Case

Array = Any
THREADS = ThreadPoolExecutor(8)


@functools.lru_cache(maxsize=1)
def random_matrix(m: int, n: int, precision: str) -> Array:
    matrix = np.empty((m, n), DTYPES[precision], order="F")
    parts = np.array_split(matrix.T.view(matrix.real.dtype), 8)

    def fill(seed: int) -> None:
        np.random.default_rng(seed).random(out=parts[seed], dtype=parts[seed].dtype)
        parts[seed] -= 0.5

    list(THREADS.map(fill, range(8)))
    return matrix


def restore(matrix: Array, source: Array, diagonal: float) -> None:
    if matrix.size < 1 << 20:
        matrix[:] = source
    else:
        list(THREADS.map(np.copyto, np.array_split(matrix.T, 8), np.array_split(source.T, 8)))
    if diagonal:
        np.fill_diagonal(matrix, diagonal)


def diagonal_for(case: Case) -> float:
    """A large diagonal makes a matrix definite, or a factor well conditioned."""
    return case.n if case.family[:2] in ("po", "tr") else 0


class Problem:
    def __init__(self, library: ctypes.CDLL, case: Case) -> None:
        self.case = case
        self.function = getattr(library, case.routine + "_")
        m, n, dtype = case.m, case.n, DTYPES[case.precision]
        names = ARGUMENTS[case.family].split()
        side = int(case.precision in "cz")
        self.names = [x[1:-1].split("|")[side] if x[0] == "(" else x for x in names]
        self.source = random_matrix(m, n, case.precision)
        if case.family in ("getrs", "getri"):
            self.source = np.asfortranarray(self.source / n)
            np.fill_diagonal(self.source, 1)
        b_columns = n if case.family == "sygvd" else case.nrhs
        shapes = {"a": (m, n), "b": (m, b_columns), "u": (m, n), "v": (n, n), "w": n, "wi": n}
        self.values: dict[str, Array] = {
            name: np.zeros(shape, dtype, order="F")
            for name, shape in shapes.items()
            if name in self.names
        }
        integers = {"m": m, "n": n, "k": n, "nrhs": case.nrhs, "one": 1, "found": 0, "info": 0}
        integers |= dict.fromkeys(("lwork", "lrwork", "liwork"), -1)
        self.values |= {name: np.array([value], np.int32) for name, value in integers.items()}
        self.values |= {name: np.zeros(2, dtype) for name in ("zero", "work", "rwork", "iwork")}
        self.values["pivots"] = np.arange(2 * n, dtype=np.int32) // 2 % n + (n + 1) // 2
        self.values["tau"] = np.zeros(n, dtype)
        if case.family in ("orgqr", "ormqr"):
            squares = np.cumsum(np.full(m, 1 / 12 * (1 + side)))[::-1][:n]
            self.values["tau"][:] = 2 / (1 + squares)
        if "lwork" in self.names:
            self.make_workspace()

    def make_workspace(self) -> None:
        self.call()
        values, n = self.values, self.case.n
        lwork = int(values["work"][0].real * 1.001) + 1
        lrwork = 8 * n * n + 200 * n + 3 * n * self.case.nrhs + 2000
        for name, size in {"work": lwork, "rwork": lrwork, "iwork": 64 * n}.items():
            values["l" + name][0] = size
            values[name] = np.zeros(size, values["a"].dtype if name == "work" else np.float64)

    def call(self) -> float:
        case = self.case
        flags = {"job": case.job, "uplo": case.uplo, "svd_job": "S" if case.job == "V" else "N"}
        letters = [flags.get(name, name) for name in self.names if name]
        arguments = [
            x.encode() if x.isupper() else ctypes.c_void_p(self.values[x].ctypes.data)
            for x in (*letters, "info")
        ]
        lengths = [ctypes.c_size_t(1) for x in letters if x.isupper()]
        start = time.perf_counter()
        self.function(*arguments, *lengths)
        seconds = time.perf_counter() - start
        if self.values["info"][0]:
            raise SystemExit(f"{case} gave info {self.values['info'][0]}")
        return seconds

    def time(self) -> float:
        restore(self.values["a"], self.source, diagonal_for(self.case))
        if "b" in self.values:
            b = self.values["b"]
            restore(b, self.source[:, : b.shape[1]], self.case.n * (self.case.family == "sygvd"))
        return self.call()


def best_time(library: ctypes.CDLL, case: Case) -> float:
    if not hasattr(library, case.routine + "_"):
        return math.nan
    problem = Problem(library, case)
    return min(problem.time() for _ in range(case.runs))


def main() -> None:
    if sys.argv[1] == "card":
        from time_cusolver import Card

        timer = Card(random_matrix).best_time
    else:
        timer = functools.partial(best_time, ctypes.CDLL(sys.argv[1]))
    for line in sys.stdin:
        print(timer(Case(**json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
