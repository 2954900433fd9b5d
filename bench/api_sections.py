"""The benchmarks of the C API."""

import importlib
import math
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from peers import Peers
from tables import milliseconds, print_header, print_row

PRECISIONS = "sdcz"
BACKENDS = ("cuda", "opencl")
POISSON_SIDE = 40


def time_api(peers: Peers, *arguments: str) -> list[list[str]]:
    """The words of each line. A case that fails says why on stderr, and the others still count."""
    program = Path(peers.timer).with_name("time_api")
    if not program.exists():
        print("time_api was not built: it needs the CUDA toolkit.")
        return []
    run = subprocess.run([program, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode:
        print(f"`time_api {' '.join(arguments)}` failed with status {run.returncode}.\n")
    return [line.split() for line in run.stdout.splitlines()]


def microseconds(seconds: float) -> str:
    return f"{1e6 * seconds:.{0 if seconds >= 1e-4 else 1}f}"


@dataclass(frozen=True)
class Timing:
    name: str
    precision: str
    size: int
    direct: float
    hoist: float

    @property
    def misses_target(self) -> bool:
        """True of a case that failed, too."""
        return not self.hoist <= max(1.03 * self.direct, self.direct + 1e-6)

    @property
    def cell(self) -> str:
        if math.isnan(self.hoist):
            return "failed"
        return f"{microseconds(self.hoist)} ({self.hoist / self.direct:.2f})"


def api_operations(peers: Peers) -> None:
    timings = [
        Timing(name, precision, int(size), float(direct), float(hoist))
        for name, precision, size, direct, hoist in time_api(peers, "operations")
    ]
    print_header(
        "microseconds (against direct)",
        *(f"{size} {precision}" for size in ("small", "large") for precision in PRECISIONS),
    )
    for name in dict.fromkeys(timing.name for timing in timings):
        cells = {(t.size, t.precision): t.cell for t in timings if t.name == name}
        sizes = sorted({size for size, _ in cells})
        print_row(
            f"{name} {', '.join(map(str, sizes))}",
            *(cells.get((size, precision), "") for size in sizes for precision in PRECISIONS),
        )
    misses = [f"{t.name} {t.precision} {t.size}: {t.cell}" for t in timings if t.misses_target]
    count = f"{len(misses)} of {len(timings)} cases are beyond both 3% and 1 microsecond"
    print("\n" + "; ".join([count, *misses]) + ".")


def size_name(size: int) -> str:
    return f"{size >> 20} MiB" if size >> 20 else f"{size >> 10} KiB"


def transfers_on(peers: Peers, backend: str) -> None:
    lines = time_api(peers, "transfers", backend)
    rows: dict[str, dict[int, str]] = {}
    plain: dict[int, str] = {}
    for shape, size, up, down, plain_up, plain_down in (w for w in lines if w[0] != "host_gemm"):
        rows.setdefault(shape, {})[int(size)] = f"{up} / {down}"
        plain[int(size)] = f"{plain_up} / {plain_down}"
    print_header(f"{backend}, GB/s up / down", *map(size_name, plain))
    for name, cells in (rows | {"cudaMemcpy": plain}).items():
        print_row(name, *cells.values())
    for _, n, seconds in (words for words in lines if words[0] == "host_gemm"):
        print(f"\ndgemm on host arrays, n = {n}: {milliseconds(float(seconds))} ms\n")


def api_transfers(peers: Peers) -> None:
    for backend in BACKENDS:
        transfers_on(peers, backend)


def scipy_solve(side: int) -> tuple[float, float]:
    """Seconds and relative residual, for the system that time_api solves."""
    sparse: Any = importlib.import_module("scipy.sparse")
    linalg: Any = importlib.import_module("scipy.sparse.linalg")
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    a = sparse.kronsum(sparse.kronsum(line, line), line, format="csc")
    b = np.ones(side**3)
    start = time.perf_counter()
    x = linalg.spsolve(a, b)
    seconds = time.perf_counter() - start
    return seconds, float(np.linalg.norm(a @ x - b) / np.linalg.norm(b))


def api_sparse_solve(peers: Peers) -> None:
    results = {
        f"Hoist on {backend}, {method}": (float(seconds), float(residual))
        for backend in BACKENDS
        for method, seconds, residual in time_api(peers, "sparse_solve", backend, str(POISSON_SIDE))
    }
    results["SciPy's spsolve"] = scipy_solve(POISSON_SIDE)
    print_header(f"Poisson {POISSON_SIDE}^3", "ms", "relative residual")
    for name, (seconds, residual) in results.items():
        print_row(name, milliseconds(seconds), f"{residual:.1e}")


ALL = [api_operations, api_transfers, api_sparse_solve]
