"""A seeded sweep of routines, flags and shapes, to find any call that Hoist makes slower."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from peers import ROUTINES, Call, Peers

LARGEST = 20_000
MOST_WORK = 1.5e10
MOST_ELEMENTS = 4e7
RETRIES = 4

AnyCall = TypeVar("AnyCall")


def random_call(rng: random.Random, routine: str) -> Call:
    operation = routine[1:]
    is_rank_update = operation.endswith("k")
    trans = ("NC" if operation[0] == "h" else "NT") if is_rank_update else "NTC"
    flags = "".join(rng.choice(letters) for letters in (trans, "NTC", "LR", "LU", "NU"))
    # Half of the calls come from the range where the choice between CPU and GPU is close.
    smallest = rng.choice((1, 150))
    while True:
        m, n, k = (round(smallest * (LARGEST / smallest) ** rng.random()) for _ in range(3))
        if is_rank_update:
            m = n
        elif operation != "gemm":
            k = m if flags[2] == "L" else n
        if m * n * k <= MOST_WORK and max(m * n, m * k, k * n) <= MOST_ELEMENTS:
            beta = 0 if operation.startswith("tr") else rng.choice((0, 1))
            return Call(routine, m, n, k, flags, rng.choice((0, 1, 37)), beta, runs=3)


def random_calls(count: int, seed: int) -> list[Call]:
    rng = random.Random(seed)
    return [random_call(rng, ROUTINES[i % len(ROUTINES)]) for i in range(count)]


def is_slower(hoist: float, cpu: float) -> bool:
    """A single call cannot be timed to better than a microsecond or so."""
    return hoist > 1.1 * cpu + 2e-6


def paired_times(
    calls: Sequence[AnyCall],
    time_both: Callable[[Sequence[AnyCall]], tuple[list[float], list[float]]],
    with_more_runs: Callable[[AnyCall], AnyCall],
) -> tuple[list[float], list[float]]:
    """The best times on the CPU and with Hoist. A call that seems slower is timed again."""
    cpu, hoist = time_both(calls)
    for _ in range(RETRIES):
        suspects = [i for i in range(len(calls)) if is_slower(hoist[i], cpu[i])]
        if not suspects:
            break
        again = time_both([with_more_runs(calls[i]) for i in suspects])
        for i, on_cpu, with_hoist in zip(suspects, *again, strict=True):
            cpu[i], hoist[i] = min(cpu[i], on_cpu), min(hoist[i], with_hoist)
    return cpu, hoist


def sweep(peers: Peers, count: int = 300, seed: int = 1) -> None:
    calls = random_calls(count, seed)
    cpu, hoist = paired_times(
        calls,
        lambda some: (peers.plain(some, "busy"), peers.hoist(some, mode="busy")),
        lambda call: replace(call, runs=10),
    )
    speedups = [on_cpu / with_hoist for on_cpu, with_hoist in zip(cpu, hoist, strict=True)]
    slower = [i for i in range(count) if is_slower(hoist[i], cpu[i])]
    print(f"{count} calls: {sum(speedup > 2 for speedup in speedups)} over twice as fast, ", end="")
    print(f"{len(slower)} over 10% slower; in all {math.fsum(cpu):.2f} s on the CPU ", end="")
    print(f"and {math.fsum(hoist):.2f} s with Hoist")
    for i in slower:
        print(f"  {calls[i].line()}: {1e3 * cpu[i]:.3f} ms on the CPU, {1e3 * hoist[i]:.3f} ms")
