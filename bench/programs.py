"""programs.py MODULE NAME...: times whole jobs as a user would write them, and prints seconds.

MODULE is numpy, cupy or torch; the last two are timed with their copies to the card and back."""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Job = Callable[[], object]
rng = np.random.default_rng(1)


def linalg_job(module: str, name: str, n: int) -> Job:
    a = rng.random((n, n)) - 0.5
    if name == "cholesky":
        np.fill_diagonal(a, n)
    operands = (a, rng.random(n)) if name in ("solve", "lstsq") else (a,)
    library: Any = importlib.import_module(module)
    function = getattr(library.linalg, name)
    if module == "cupy":
        return lambda: [part.get() for part in function(library.asarray(a))]
    if module == "torch":
        return lambda: [part.cpu() for part in function(library.from_numpy(a).cuda())]
    return lambda: function(*operands)


def learning_job(name: str, n: int) -> Job:
    def sklearn(module: str) -> Any:
        return importlib.import_module("sklearn." + module)

    if name == "PCA":
        features = rng.random((5 * n, n))
        pca = sklearn("decomposition").PCA(svd_solver="full")
        return lambda: pca.fit(features)
    x, y = rng.random((n, 20)), rng.random(n)
    if name == "KernelRidge":
        model = sklearn("kernel_ridge").KernelRidge(kernel="rbf")
    else:
        model = sklearn("gaussian_process").GaussianProcessRegressor(alpha=1e-2, optimizer=None)
    return lambda: model.fit(x, y)


def main() -> None:
    for argument in sys.argv[2:]:
        name, order, runs = argument.split(":")
        n = int(order)
        job = learning_job(name, n) if name[0].isupper() else linalg_job(sys.argv[1], name, n)
        times = []
        for _ in range(int(runs)):
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
        print(min(times), flush=True)


if __name__ == "__main__":
    main()
