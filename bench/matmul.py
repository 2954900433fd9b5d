"""Prints the best time of `A @ B` into a fresh array: matmul.py numpy|cupy SIZE RUNS."""

import importlib
import sys
import time

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


def with_cupy(a: Matrix, b: Matrix) -> Matrix:
    cupy = importlib.import_module("cupy")
    product: Matrix = cupy.asnumpy(cupy.asarray(a) @ cupy.asarray(b))
    return product


def main(library: str, size: int, runs: int) -> None:
    rng = np.random.default_rng(1)
    a, b, x = rng.random((size, size)), rng.random((size, size)), rng.random(size)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        product = with_cupy(a, b) if library == "cupy" else a @ b
        times.append(time.perf_counter() - start)
        np.testing.assert_allclose(product @ x, a @ (b @ x), rtol=1e-12)
        del product
    print(min(times))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
