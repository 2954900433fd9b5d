"""Runs a list of calls through Hoist or one of its peers."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

OPERATIONS = ("gemm", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm", "trsm")
ROUTINES = [t + op for op in OPERATIONS for t in "sdcz" if op[0] != "h" or t in "cz"]
NVBLAS_TILES = (2048, 4096, 8192)


@dataclass(frozen=True)
class Call:
    routine: str
    m: int
    n: int
    k: int
    flags: str = "NNLLN"  # transa, transb, side, uplo, diag
    padding: int = 0
    beta: int = 0
    runs: int = 3
    calls_per_run: int = 1

    def line(self) -> str:
        sizes = (self.m, self.n, self.k, self.padding, self.beta, self.runs, self.calls_per_run)
        return " ".join([self.routine, self.flags, *map(str, sizes)])


def square(routine: str, n: int, runs: int = 3) -> Call:
    return Call(routine, n, n, n, runs=runs)


class Peers:
    """Each method returns the best time of each call, in seconds."""

    def __init__(self, build: Path) -> None:
        self.launcher = str(build / "bin/hoist")
        self.timer = str(build / "bench/time_level3")

    def _time(self, command: list[str], calls: Sequence[Call], **variables: str) -> list[float]:
        # The timer's own threads make and check the matrices, and must sleep in between.
        environment = {**os.environ, "OMP_WAIT_POLICY": "passive", **variables}
        lines = "".join(call.line() + "\n" for call in calls)
        run = subprocess.run(command, input=lines, env=environment, text=True, capture_output=True)
        if run.returncode or "hoist:" in run.stderr:
            raise SystemExit(f"{' '.join(command)} {variables}: {run.stderr}")
        output = run.stdout
        answers = [line.split(maxsplit=1) for line in output.splitlines() if line[:1].isdigit()]
        for call, (_, verdict) in zip(calls, answers, strict=True):
            if verdict != "ok":
                raise SystemExit(f"{' '.join(command)} {variables}: {call.line()}: {verdict}")
        return [float(seconds) for seconds, _ in answers]

    def plain(self, calls: Sequence[Call], mode: str = "blas") -> list[float]:
        return self._time([self.timer, mode], calls)

    def hoist(self, calls: Sequence[Call], *options: str, mode: str = "blas") -> list[float]:
        """With the default options, after a call that is large enough to start the device."""
        command = [self.launcher, "run", *options, self.timer, mode]
        return self._time(command, [square("dgemm", 8192, runs=1), *calls])[1:]

    def nvblas(self, calls: Sequence[Call], settings: str = "") -> list[float]:
        with tempfile.NamedTemporaryFile("w") as config:
            config.write("NVBLAS_LOGFILE /dev/null\nNVBLAS_CPU_BLAS_LIB libblas.so.3\n")
            config.write("NVBLAS_GPU_LIST 0\n" + settings)
            config.flush()
            library = os.environ.get("NVBLAS", "libnvblas.so.13")
            return self._time(
                [self.timer, "blas"],
                [square("dgemm", 4096, runs=1), *calls],
                LD_PRELOAD=library,
                NVBLAS_CONFIG_FILE=config.name,
            )[1:]

    def nvblas_tuned(self, calls: Sequence[Call]) -> list[float]:
        tries = [
            self.nvblas(calls, f"NVBLAS_TILE_DIM {tile}\nNVBLAS_AUTOPIN_MEM_ENABLED\n")
            for tile in NVBLAS_TILES
        ]
        return [min(times) for times in zip(*tries, strict=True)]
