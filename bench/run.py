#!/usr/bin/env python3
"""Builds Hoist, times it beside its peers, and prints Markdown tables."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import api_sections
import kmeans_sections
import krylov_sections
import lapack_sections
import opencl_sections
import resident_sections
from peers import ROUTINES, Call, Peers, square
from sweep import sweep
from tables import milliseconds, print_header, print_row

HERE = Path(__file__).resolve().parent


def slow_peers(peers: Peers, calls: Sequence[Call]) -> dict[str, list[float]]:
    """A call that takes them seconds is run once, after a small one that loads its code."""
    warm_up = [replace(call, m=1500, n=1500, k=1500, runs=1) for call in calls]
    once = warm_up + [replace(c, runs=1) if c.m * c.n * c.k > 1e11 else c for c in calls]
    return {
        "CPU": peers.plain(once)[len(calls) :],
        "NVBLAS": peers.nvblas(once)[len(calls) :],
        "copy, cuBLAS, copy": peers.plain(once, "copy")[len(calls) :],
    }


def compare(
    peers: Peers, labels: Sequence[str], calls: Sequence[Call], *, with_slow_peers: bool = True
) -> None:
    columns = slow_peers(peers, calls) if with_slow_peers else {}
    columns["NVBLAS tuned"] = peers.nvblas_tuned(calls)
    columns["card alone"] = peers.plain(calls, "card")
    columns["Hoist"] = peers.hoist(calls)
    print_header("ms", *columns, "tuned / Hoist", "Hoist / card")
    for i, label in enumerate(labels):
        times = {name: column[i] for name, column in columns.items()}
        ratios = times["NVBLAS tuned"] / times["Hoist"], times["Hoist"] / times["card alone"]
        print_row(label, *map(milliseconds, times.values()), *(f"{r:.2f}" for r in ratios))


def gemm(peers: Peers) -> None:
    runs = {1024: 20, 2048: 20, 4096: 10, 8192: 5, 16384: 3}
    compare(peers, [f"dgemm {n}" for n in runs], [square("dgemm", n, r) for n, r in runs.items()])


def routines(peers: Peers) -> None:
    compare(
        peers, ROUTINES, [square(routine, 8000, 2) for routine in ROUTINES], with_slow_peers=False
    )


def shapes(peers: Peers) -> None:
    calls = {
        "dgemm 5001 x 4999 x 5003, TN, padded, beta 1": Call(
            "dgemm", 5001, 4999, 5003, "TNLLN", 7, 1
        ),
        "sgemm 200000 x 512 x 512": Call("sgemm", 200_000, 512, 512),
        "dgemm 600 x 600 x 200000, TN": Call("dgemm", 600, 600, 200_000, "TNLLN"),
        "zgemm 9000 x 9000 x 300, NC, beta 1": Call("zgemm", 9000, 9000, 300, "NCLLN", 0, 1),
        "dsyrk 1500 x 100000, upper, T": Call("dsyrk", 1500, 1500, 100_000, "TNLUN"),
        "dsyrk 500 x 400000, T": Call("dsyrk", 500, 500, 400_000, "TNLLN"),
        "ctrsm 3001 x 7001, right, upper, C": Call("ctrsm", 3001, 7001, 7001, "CNRUN"),
        "dtrsm 12000 x 700": Call("dtrsm", 12_000, 700, 12_000),
    }
    compare(peers, list(calls), list(calls.values()))


def streaming(peers: Peers) -> None:
    calls = [square("dgemm", 16384, 2), square("dtrsm", 16384, 2)]
    print_header("ms at n = 16384, with --memory-limit", *(call.routine for call in calls))
    for limit in ("16G", "2G", "512M"):
        print_row(limit, *map(milliseconds, peers.hoist(calls, "--memory-limit", limit)))


def numpy(peers: Peers) -> None:
    script = [sys.executable, str(HERE / "matmul.py")]
    commands = {
        "NumPy": [*script, "numpy", "8192", "3"],
        "CuPy with its copies": [*script, "cupy", "8192", "6"],
        "NumPy under Hoist": [peers.launcher, "run", *script, "numpy", "8192", "6"],
    }
    print_header("A @ B, n = 8192", "ms")
    for name, command in commands.items():
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        print_row(name, "failed" if run.returncode else milliseconds(float(run.stdout)))


def run_time(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def overhead(peers: Peers) -> None:
    tiny = [Call("dgemm", 4, 4, 4, runs=500, calls_per_run=1000)]
    print_header("", "alone", "with Hoist")
    rounds = [(peers.plain(tiny)[0], peers.hoist(tiny)[0]) for _ in range(3)]
    call_times = map(min, zip(*rounds, strict=True))
    print_row("a 4 x 4 dgemm, ns", *(f"{1e9 * seconds:.1f}" for seconds in call_times))
    for name, command in {
        "true": ["true"],
        "python -c pass": [sys.executable, "-c", "pass"],
    }.items():
        pairs = [
            (run_time(command), run_time([peers.launcher, "run", *command])) for _ in range(40)
        ]
        print_row(
            f"`{name}`, ms",
            *(f"{1e3 * statistics.median(t):.2f}" for t in zip(*pairs, strict=True)),
        )


def main() -> None:
    sections: list[Callable[[Peers], None]] = [
        gemm,
        routines,
        shapes,
        streaming,
        numpy,
        sweep,
        overhead,
        *lapack_sections.ALL,
        *api_sections.ALL,
        *opencl_sections.ALL,
        *resident_sections.ALL,
        *kmeans_sections.ALL,
        *krylov_sections.ALL,
    ]
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(by_name)} (default: all)")
    names = parser.parse_args().sections or list(by_name)
    if unknown := set(names) - set(by_name):
        parser.error(f"unknown section: {', '.join(sorted(unknown))}")

    build = HERE.parent / "build-bench"
    for step in (
        ["-S", str(HERE.parent), "-B", str(build), "-DHOIST_BENCH=ON"],
        ["--build", str(build), "-j"],
    ):
        subprocess.run(["cmake", *step], stdout=subprocess.DEVNULL, check=True)
    # The other sections repeat a call to time it, and are about matrices that are new each time.
    os.environ["HOIST_RESIDENCY"] = "off"
    for name in names:
        print(f"\n## {name}\n", flush=True)
        by_name[name](Peers(build))


if __name__ == "__main__":
    main()
