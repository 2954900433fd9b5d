"""The benchmarks of resident matrices."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from lapack_sections import seconds_from
from peers import Peers
from tables import milliseconds, print_header, print_row

REPEAT = [sys.executable, str(Path(__file__).resolve().parent / "repeat.py")]


def with_hoist(peers: Peers, jobs: Sequence[str], *options: str) -> list[float]:
    return seconds_from([peers.launcher, "run", "--residency=on", *options, *REPEAT, *jobs])


def compare(peers: Peers, jobs: Sequence[str]) -> None:
    cpu = seconds_from([*REPEAT, *jobs])
    hoist = with_hoist(peers, ["start", *jobs])
    print_header("ms a call", "CPU", "Hoist", "gain")
    for job, alone, ours in zip(jobs, cpu, hoist, strict=True):
        print_row(job, milliseconds(alone), milliseconds(ours), f"{alone / ours:.1f}")


def resident_calls(peers: Peers) -> None:
    jobs = [f"{name}:d:16384:16384:1" for name in ("product", "small_pages")]
    compare(peers, jobs + [f"product:d:8192:8192:{sides}" for sides in (4, 64)])


def resident_factors(peers: Peers) -> None:
    jobs = [
        f"{name}:d:8192:8192:{sides}" for name in ("lu_solve", "cho_solve") for sides in (1, 64)
    ]
    jobs += [f"lu_solve:{dtype}:6001:6001:{sides}" for dtype in "fD" for sides in (1, 5)]
    jobs += [f"lu_solve:d:3001:3001:{sides}" for sides in (1, 9)]
    jobs += ["lu_solve:d:6001:6001:700", "solve_triangular:d:6001:6001:1", "trsm:d:6001:6001:30"]
    compare(peers, jobs)


def resident_shapes(peers: Peers) -> None:
    jobs = [f"product:d:{n}:{n}:1" for n in (1500, 2501, 4001, 6001)]
    jobs += [f"product:{dtype}:9001:7003:{sides}" for dtype in "fFD" for sides in (1, 13)]
    jobs += [
        f"{name}:d:{shape}:1"
        for name in ("product", "transposed")
        for shape in ("1000003:61", "61:1000003")
    ]
    jobs += ["product:d:200003:301:7", "transposed:d:200003:301:7", "product:d:3001:3001:30"]
    jobs += ["product:d:6001:6001:500", "symv:D:6001:6001:1", "symm:d:6001:6001:8"]
    compare(peers, jobs)


def resident_solvers(peers: Peers) -> None:
    print_header("s", "products", "CPU", "Hoist", "gain", "with the device's start", "gain")
    for name in "eigsh", "svds", "cg":
        job = f"{name}:d:16384:16384:1"
        (alone,) = seconds_from([*REPEAT, job])
        (warm,) = with_hoist(peers, ["start", job])
        with tempfile.NamedTemporaryFile() as report:
            (cold,) = with_hoist(peers, [job], "--report", report.name)
            routines = json.load(report)["routines"]
        (gemv,) = (counts for counts in routines if counts["name"] == "dgemv")
        stayed = gemv["stayed"]
        products = gemv["offloaded"] + stayed.get("not_reused", 0) + stayed.get("start_up", 0)
        cells = [(f"{seconds:.2f}", f"{alone / seconds:.1f}") for seconds in (warm, cold)]
        print_row(name, str(products), f"{alone:.2f}", *cells[0], *cells[1])


def resident_changes(peers: Peers) -> None:
    """The two alternate, and the best round of each counts."""
    names = "rewritten", "same_values", "one_element", "used_once"
    jobs = [f"{name}:d:6000:6000:1" for name in names]
    jobs += [f"rewritten:d:6000:6000:{period}" for period in (10, 100)]
    rounds = [
        [with_hoist(peers, ["start", *jobs], f"--residency={state}") for state in ("off", "on")]
        for _ in range(2)
    ]
    print_header("ms a loop", "without residency", "with it", "ratio")
    for i, job in enumerate(jobs):
        off, on = (min(times[state][i] for times in rounds) for state in (0, 1))
        print_row(job, milliseconds(off), milliseconds(on), f"{on / off:.2f}")


ALL = [resident_calls, resident_factors, resident_shapes, resident_solvers, resident_changes]
