"""The benchmarks of LAPACK."""

import importlib.util
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lapack_cases import FAMILIES, SPECTRAL, Case, square
from peers import Peers
from sweep import is_slower, paired_times
from tables import milliseconds, print_header, print_row

HERE = Path(__file__).resolve().parent
SYSTEM = "liblapack.so.3"
PRECISIONS = "sdcz"


def seconds_from(command: Sequence[str], lines: str = "") -> list[float]:
    run = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
    return [float(word) for word in run.stdout.split()]


def time_cases(library: str, cases: Sequence[Case], *launcher: str) -> list[float]:
    lines = "".join(json.dumps(asdict(case)) + "\n" for case in cases)
    return seconds_from([*launcher, sys.executable, str(HERE / "time_lapack.py"), library], lines)


def with_hoist(peers: Peers, cases: Sequence[Case], *options: str) -> list[float]:
    """After a call that is large enough to start the device and its solver."""
    starter = square("d", "syevd", 2800, runs=1)
    return time_cases(SYSTEM, [starter, *cases], peers.launcher, "run", *options)[1:]


def mkl() -> str:
    """PyTorch has MKL built in."""
    torch = importlib.util.find_spec("torch")
    return os.environ.get("MKL") or str(
        Path(str(torch and torch.origin)).parent / "lib/libtorch_cpu.so"
    )


def against_the_floor(peers: Peers, families: Sequence[str], precisions: str = PRECISIONS) -> None:
    """Each against cuSOLVER on the card, plus its bytes at 50 GB/s."""
    columns = [(precision, n) for n in (4096, 8192) for precision in precisions]
    cases = [
        square(precision, family, n, 1 if family in SPECTRAL else 5 if n == 4096 else 2)
        for precision, n in columns
        for family in families
    ]
    warm_up = [square(p, family, 700, 1) for p in precisions for family in families]
    card = time_cases("card", warm_up + cases)[len(warm_up) :]
    hoist = with_hoist(peers, warm_up + cases, "--offload", "always")[len(warm_up) :]
    cells = {
        (
            case.family,
            case.precision,
            case.n,
        ): f"{milliseconds(ours)} ({ours / (theirs + case.link_seconds):.2f})"
        for case, ours, theirs in zip(cases, hoist, card, strict=True)
    }
    print_header("ms (against the floor)", *(f"{precision} {n}" for precision, n in columns))
    for family in families:
        print_row(family, *(cells[family, precision, n] for precision, n in columns))


def lapack_routines(peers: Peers) -> None:
    against_the_floor(peers, [family for family in FAMILIES if family not in SPECTRAL])


def lapack_spectra(peers: Peers) -> None:
    against_the_floor(peers, SPECTRAL)


def lapack_cpu(peers: Peers) -> None:
    orders = {"getrf": 8192, "potrf": 8192, "geqrf": 8192, "syevd": 4096, "syevr": 4096}
    orders |= {"gesdd": 4096, "geev": 2048}
    cases = [square("d", family, n) for family, n in orders.items()]
    once = [replace(case, runs=3 if case.family in ("getrf", "potrf") else 1) for case in cases]
    columns = time_cases(SYSTEM, once), time_cases(mkl(), once), with_hoist(peers, cases)
    print_header("ms", "OpenBLAS", "MKL", "Hoist", "faster CPU / Hoist")
    for case, *times in zip(cases, *columns, strict=True):
        gain = min(seconds for seconds in times[:2] if not math.isnan(seconds)) / times[2]
        cells = ("" if math.isnan(seconds) else milliseconds(seconds) for seconds in times)
        print_row(f"{case.routine} {case.n}", *cells, f"{gain:.1f}")


def program(module: str, jobs: dict[str, int], runs: int, *launcher: str) -> list[float]:
    names = (f"{name}:{n}:{runs}" for name, n in jobs.items())
    return seconds_from([*launcher, sys.executable, str(HERE / "programs.py"), module, *names])


def linalg(peers: Peers) -> None:
    jobs = dict.fromkeys(("eigh", "svd", "lstsq", "pinv"), 4000)
    jobs |= dict.fromkeys(("solve", "inv", "cholesky", "qr"), 8000)
    columns = program("numpy", jobs, 1), program("numpy", jobs, 3, peers.launcher, "run")
    print_header("ms", "NumPy", "under Hoist", "gain")
    for (name, n), alone, hoisted in zip(jobs.items(), *columns, strict=True):
        print_row(
            f"{name} {n}", milliseconds(alone), milliseconds(hoisted), f"{alone / hoisted:.1f}"
        )


def svd_peers(peers: Peers) -> None:
    jobs = {"svd": 4096}
    times = [program(module, jobs, 2)[0] for module in ("cupy", "torch")]
    times += [
        *program("numpy", jobs, 3, peers.launcher, "run"),
        *with_hoist(peers, [square("d", "gesdd", 4096)]),
    ]
    print_header("CuPy", "PyTorch", "NumPy under Hoist", "dgesdd under Hoist")
    print_row(*map(milliseconds, times))


def learning(peers: Peers) -> None:
    print_header(
        "ms", "alone", "under Hoist", "gain", "on the device", "BLAS and LAPACK on the CPU"
    )
    for name, n in {"PCA": 3000, "KernelRidge": 12000, "GaussianProcess": 10000}.items():
        (alone,) = program("numpy", {name: n}, 1)
        with tempfile.NamedTemporaryFile("r") as report:
            (hoisted,) = program(
                "numpy", {name: n}, 1, peers.launcher, "run", "--report", report.name
            )
            routines: list[dict[str, Any]] = json.loads(report.readline())["routines"]
        shares = (
            ", ".join(f"{r['name']} {milliseconds(r[key])}" for r in routines if r[key] > 0.005)
            for key in ("device_seconds", "cpu_seconds")
        )
        print_row(
            f"{name} {n}",
            milliseconds(alone),
            milliseconds(hoisted),
            f"{alone / hoisted:.1f}",
            *shares,
        )


def sweep_cases(precision: str) -> list[Case]:
    """Up to where the device is well ahead. Calls with vectors go only from a size beyond doubt."""
    scale = {"s": 1, "d": 0.73, "c": 0.68, "z": 0.49}[precision]
    larger = (round(scale * n) for n in (450, 700, 1000, 1400, 1850, 2450, 3450))
    cases = []
    for i, n in enumerate((1, 3, 10, 40, 150, 200, *larger)):
        runs = 10 if n <= 200 else 2
        for family in FAMILIES:
            largest = 3450 if family not in SPECTRAL else 450 if family[:4] == "geev" else 1850
            if n <= round(scale * largest):
                count = 1 if family in SPECTRAL and n > 200 else runs
                cases.append(Case(precision, family, n, n, n, "N", "LU"[i % 2], count))
        cases += [
            Case(precision, f, n, n, 1, runs=runs) for f in ("getrs", "gesv", "posv", "ormqr")
        ]
    for family in "geev", "gesdd":
        n = round(scale * 2600)
        cases.append(Case(precision, family, n, n, n, "N", runs=1))
    for m, n in (3000, 20), (100_000, 20), (10_000, 100), (50_000, 100), (5000, 500):
        tall = "getrf", "geqrf", "orgqr", "gels", "gelsd", "gesdd"
        cases += [Case(precision, family, m, n, 1, "N", runs=2) for family in tall]
    return cases


def sweep_in(peers: Peers, precision: str) -> None:
    cases = sweep_cases(precision)
    cpu, hoist = paired_times(
        cases,
        lambda some: (time_cases(SYSTEM, some), with_hoist(peers, some)),
        lambda case: replace(case, runs=2 * case.runs),
    )
    slower = [i for i in range(len(cases)) if is_slower(hoist[i], cpu[i])]
    doubled = sum(alone > 2 * hoisted for alone, hoisted in zip(cpu, hoist, strict=True))
    print_row(
        precision,
        len(cases),
        doubled,
        len(slower),
        f"{math.fsum(cpu):.1f}",
        f"{math.fsum(hoist):.1f}",
    )
    for i in slower:
        print(f"  {cases[i]}: {1e3 * cpu[i]:.3f} ms on the CPU, {1e3 * hoist[i]:.3f} ms")


def lapack_sweep(peers: Peers) -> None:
    print_header("", "calls", "over twice as fast", "over 10% slower", "CPU, s", "Hoist, s")
    for precision in PRECISIONS:
        sweep_in(peers, precision)


ALL = [lapack_routines, lapack_spectra, lapack_cpu, linalg, svd_peers, learning, lapack_sweep]
