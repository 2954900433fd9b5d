"""Runs orthogonalize.py without Hoist and with it: compare.py PATH_TO_HOIST"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def run(launcher: list[str], size: int) -> tuple[float, NDArray[np.float64]]:
    program = Path(__file__).with_name("orthogonalize.py")
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/x.npy"
        start = time.perf_counter()
        subprocess.run([*launcher, sys.executable, str(program), str(size), output], check=True)
        return time.perf_counter() - start, np.load(output)


def main(hoist: str) -> None:
    launcher, size = [hoist, "run", "--summary"], 8000
    if "will use" not in subprocess.check_output([hoist, "info"], text=True):
        print("There is no usable GPU here (`hoist info` says why), so this shows the offload on")
        print("the host back end, which computes on the CPU. Expect no speed-up.\n")
        launcher, size = [*launcher, "--backend", "host", "--offload", "always"], 1500

    print(
        f"Running examples/orthogonalize.py at n = {size}, without Hoist and with it\n", flush=True
    )
    alone, expected = run([], size)
    hoisted, result = run(launcher, size)
    difference = np.abs(result - expected).max()
    print(
        f"\nwithout Hoist  {alone:.2f} s\nwith Hoist     {hoisted:.2f} s ({alone / hoisted:.1f}x)"
    )
    print(f"largest difference between the results: {difference:.1e}")
    if not difference < 1e-12:
        sys.exit("the results disagree")


if __name__ == "__main__":
    main(sys.argv[1])
