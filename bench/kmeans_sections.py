"""The benchmarks of k-means. They need PyTorch, scikit-learn and flash-kmeans."""

import functools
import importlib
import statistics
from collections.abc import Callable
from ctypes import byref, c_int64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from iterative_timing import best_seconds, open_context, seconds_a_step, unless_stopped
from libhoist import TYPES, Context, Matrix, Start
from peers import Peers
from tables import milliseconds, print_header, print_row


@dataclass(frozen=True)
class Shape:
    count: int
    dimension: int
    k: int
    dtype: str = "float32"

    def __str__(self) -> str:
        precision = "double" if self.dtype == "float64" else "float"
        return f"{self.count} x {self.dimension}, k = {self.k}, {precision}"


def random_shape(rng: np.random.Generator) -> Shape:
    """Each size is uniform in its logarithm."""
    elements, dimension, k = np.geomspace((5e7, 4, 8), (4e8, 512, 2048), 1000)[
        rng.integers(1000, size=3), range(3)
    ]
    count = min(elements / dimension, 2e9 / k)
    return Shape(int(count), int(dimension), int(k), str(rng.choice(["float32", "float64"])))


LISTED = [
    Shape(5_000_000, 50, 100),
    Shape(5_000_000, 50, 100, "float64"),
    Shape(1_000_000, 128, 1024),
    Shape(10_000_000, 8, 16),
]
DRAWN = [random_shape(np.random.default_rng(seed)) for seed in (1, 2)]


def torch() -> Any:
    return importlib.import_module("torch")


def new_points(shape: Shape) -> Any:
    """With no clusters to find, so that many points lie near a boundary and no fit ends early."""
    torch().manual_seed(0)
    dtype = getattr(torch(), shape.dtype)
    points = torch().randn(shape.count, shape.dimension, dtype=dtype, device="cuda")
    torch().cuda.synchronize()
    return points


def wrapped(context: Context, points: Any, shape: Shape) -> Matrix:
    made, sizes = Matrix(), map(c_int64, (shape.dimension, shape.count, shape.dimension))
    memory = c_void_p(points.data_ptr())
    context.call("matrix_wrap", TYPES[np.dtype(shape.dtype)], memory, *sizes, byref(made))
    return made


def hoist_steps(context: Context, points: Any, shape: Shape) -> Callable[[int], Any]:
    view, first = wrapped(context, points, shape), points[: shape.k].cpu().numpy()
    fit = functools.partial(context.kmeans, view, start=Start.FROM_CENTROIDS, tolerance=0)
    return lambda steps: unless_stopped(lambda: fit(first.copy(), max_iterations=steps), steps)


def torch_steps(points: Any, k: int, steps: int, *, moves: bool = True) -> Any:
    centroids = points[:k]
    for _ in range(steps):
        labels = torch().addmm(centroids.square().sum(1), points, centroids.T, alpha=-2).argmin(1)
        if moves:
            sums = torch().zeros_like(centroids).index_add_(0, labels, points)
            centroids = sums / torch().bincount(labels, minlength=k)[:, None]
    torch().cuda.synchronize()
    return centroids


def flash_step(points: Any, k: int) -> float | None:
    fit = importlib.import_module("flash_kmeans").batch_kmeans_Euclid
    try:
        return seconds_a_step(
            lambda steps: fit(points[None], k, steps, 0, points[None, :k].clone())[1].cpu()
        )
    except Exception as error:  # Triton's errors have no base of their own
        print(f"flash-kmeans failed: {str(error).splitlines()[-1][:200]}")
        return None


def compare_steps(peers: Peers, shape: Shape) -> float:
    points = new_points(shape)
    with open_context(peers) as context:
        steps = hoist_steps(context, points, shape)
        free_before = torch().cuda.mem_get_info()[0]
        inertia = steps(3).inertia
        memory = free_before - torch().cuda.mem_get_info()[0]
        ours = seconds_a_step(steps)
        expected = context.kmeans_assign(
            wrapped(context, points, shape), torch_steps(points, shape.k, 3).cpu().numpy()
        )
    if not abs(inertia - expected) < 1e-4 * expected:
        raise SystemExit(f"{shape}: the inertia is {inertia}, but PyTorch's is {expected}")
    labelling = seconds_a_step(functools.partial(torch_steps, points, shape.k, moves=False))
    theirs = seconds_a_step(functools.partial(torch_steps, points, shape.k))
    flash = flash_step(points, shape.k)
    print_row(
        shape,
        *map(milliseconds, (labelling, theirs)),
        milliseconds(flash) if flash else "fails",
        milliseconds(ours),
        *(f"{other / ours:.1f}" if other else "" for other in (theirs, flash)),
        f"{memory / 2**20:.0f}",
    )
    return theirs / ours


def kmeans_steps(peers: Peers) -> None:
    peer_names = "PyTorch's labels", "its step", "flash-kmeans"
    print_header("ms a step", *peer_names, "Hoist", "PyTorch / Hoist", "flash / Hoist", "MiB")
    gains = [compare_steps(peers, shape) for shape in LISTED + DRAWN]
    print(f"\nThe geometric mean of PyTorch / Hoist is {statistics.geometric_mean(gains):.1f}.")


def compare_fits(context: Context, shape: Shape, *, seeds: bool, memory_limit: int = 0) -> None:
    steps = 20
    points = new_points(shape).cpu().numpy()
    first, labels = points[: shape.k], np.empty(shape.count, np.int32)
    model = importlib.import_module("sklearn.cluster").KMeans(
        shape.k, init="k-means++" if seeds else first, n_init=1, max_iter=steps, random_state=0
    )
    start = Start.PLUS_PLUS if seeds else Start.FROM_CENTROIDS
    fit = functools.partial(context.kmeans, points, start=start, memory_limit=memory_limit)

    def ours() -> Any:
        return unless_stopped(lambda: fit(first.copy(), labels, max_iterations=steps), steps)

    found, seconds = ours(), best_seconds(ours)
    theirs = best_seconds(lambda: model.fit(points), runs=1)
    if model.n_iter_ != steps or not abs(found.inertia / model.inertia_ - 1) < 0.02:
        raise SystemExit(f"{shape}: {found}, but {model.inertia_} after {model.n_iter_} steps")
    notes = ", k-means++" * seeds + f", in {memory_limit >> 20} MiB" * bool(memory_limit)
    print_row(f"{shape}{notes}", *map(milliseconds, (theirs, seconds)), f"{theirs / seconds:.0f}")


def kmeans_fits(peers: Peers) -> None:
    print_header("ms for 20 steps from a host array", "scikit-learn", "Hoist", "gain")
    with open_context(peers) as context:
        for shape in LISTED:
            compare_fits(context, shape, seeds=False)
        compare_fits(context, Shape(1_000_000, 50, 100), seeds=True)
        compare_fits(context, LISTED[0], seeds=False, memory_limit=256 << 20)


ALL = [kmeans_steps, kmeans_fits]
