"""What the benchmarks of the iterative methods share."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from libhoist import Context, HoistError, Status
from peers import Peers


def open_context(peers: Peers, backend: str = "cuda") -> Context:
    return Context(Path(peers.launcher).parents[1] / "lib/libhoist.so", backend)


def best_seconds(job: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def seconds_a_step(job: Callable[[int], object], steps: int = 10, runs: int = 3) -> float:
    """The difference between a long run and a short one leaves out what comes before the steps."""
    job(2)
    longer = best_seconds(lambda: job(2 + steps), runs)
    return (longer - best_seconds(lambda: job(2), runs)) / steps


def unless_stopped(method: Callable[[], Any], steps: int) -> Any:
    """The result of a method that is meant to run into its limit of steps."""
    try:
        result = method()
    except HoistError as error:
        if error.status != Status.NOT_CONVERGED:
            raise
        result = error.result
    if result.iterations != steps:
        raise SystemExit(f"{steps} steps were asked for: {result}")
    return result
