"""Points that are hard to cluster, and checks by brute force.

CUDA compiles a kernel for each dimension, so the tests keep to those in GPU_SHAPES.
"""

from dataclasses import dataclass

import numpy as np
import pytest
from libhoist import Start, Status
from outcomes import by_precision, epsilon, outcome
from scipy.spatial.distance import cdist

UNSET = -7

# (points, dimension, clusters)
CPU_SHAPES = [(1, 1, 1), (301, 1, 5), (1000, 3, 1), (777, 17, 33), (300, 129, 7)]
GPU_SHAPES = [
    *CPU_SHAPES,
    *[(100_003, 1, 2), (9001, 1, 257), (300_001, 3, 9), (20_000, 3, 2001)],
    *[(200_000, 16, 16), (63, 16, 63), (8191, 16, 1024), (50_001, 17, 65), (6000, 17, 1999)],
    *[(40_000, 50, 100), (30_001, 50, 1), (5003, 50, 513), (20_000, 128, 8), (2500, 128, 1024)],
    *[(129, 128, 127), (10_007, 129, 31), (3000, 129, 255), (5000, 300, 3), (2049, 300, 601)],
]
every_shape = pytest.mark.parametrize(
    ("context", "count", "dimension", "k"),
    [(backend, *shape) for backend in ("host", "opencl") for shape in CPU_SHAPES]
    + [("cuda", *shape) for shape in GPU_SHAPES],
    indirect=["context"],
)


def blobs(real, count, dimension, k, *, separation=3.0, seed=0):
    rng = np.random.default_rng(seed)
    centres = separation * rng.standard_normal((k, dimension))
    members = rng.permutation(count) % k
    return (centres[members] + rng.standard_normal((count, dimension))).astype(real)


def far_from_origin(real, *shape):
    return blobs(real, *shape) + real(by_precision(real, 1e4, 1e11))


def tight_and_far_apart(real, count, dimension, k):
    """Several centroids share each group, where |x|^2 - 2 x.c + |c|^2 cancels to noise."""
    return blobs(real, count, dimension, max(k // 4, 2), separation=by_precision(real, 1e4, 1e10))


def with_outlier(real, *shape):
    points = blobs(real, *shape)
    points[-1] = 1e12
    return points


def with_duplicates(real, count, dimension, k):
    return np.resize(blobs(real, 3 * k, dimension, k), (count, dimension))


def on_a_lattice(real, count, dimension, k):
    """Many distances are equal."""
    points = np.random.default_rng(0).integers(0, 3, (count, dimension))
    points[:, 0] = np.arange(count) % (2 * k)
    return points.astype(real)


def with_unequal_coordinates(real, count, dimension, k):
    return blobs(real, count, dimension, k) * np.geomspace(1e6, 1e-6, dimension).astype(real)


def tiny(real, *shape):
    return blobs(real, *shape) * real(by_precision(real, 1e-25, 1e-140))


def huge(real, *shape):
    return blobs(real, *shape) * real(by_precision(real, 1e15, 1e140))


HARD_POINTS = [
    far_from_origin,
    tight_and_far_apart,
    with_outlier,
    with_duplicates,
    on_a_lattice,
    with_unequal_coordinates,
    tiny,
    huge,
]


def hard_shapes(large):
    if large:
        return [(20_001, 3, 37), (6000, 16, 300), (5001, 50, 100), (2000, 129, 65)]
    return [(600, 3, 9), (400, 17, 12)]


@dataclass
class Fit:
    status: Status
    centroids: np.ndarray
    labels: np.ndarray
    inertia: float
    iterations: int

    def bits(self):
        return self.centroids.tobytes(), self.labels.tobytes(), self.inertia, self.iterations


def fit(context, points, start, *, labels=None, on_device=False, **options):
    """`start` is the first centroids, or their number if k-means++ or `labels` is to give them."""
    if np.isscalar(start):
        centroids = np.full((start, points.shape[1]), UNSET, points.dtype)
        options["start"] = Start.PLUS_PLUS if labels is None else Start.FROM_LABELS
    else:
        centroids = np.array(start, points.dtype)
        options["start"] = Start.FROM_CENTROIDS
    labels = np.full(len(points), UNSET, np.int32) if labels is None else labels.astype(np.int32)
    before = centroids.tobytes(), labels.tobytes()
    operands = [context.matrix(array.T) if on_device else array for array in (points, centroids)]
    status, result = outcome(context.kmeans, *operands, labels, **options)
    if on_device:
        assert context.download(operands[0]).T.tobytes() == points.tobytes()
        centroids = context.download(operands[1]).T
    if status not in (Status.OK, Status.NOT_CONVERGED):
        assert (centroids.tobytes(), labels.tobytes()) == before
    return Fit(status, centroids, labels, result.inertia, result.iterations)


def assign(context, points, centroids):
    labels = np.full(len(points), UNSET, np.int32)
    return labels, context.kmeans_assign(points, centroids, labels)


def assert_nearest(points, centroids, labels, inertia):
    """Only the rounding of a sum of squared differences may decide between two centroids."""
    assert 0 <= labels.min() <= labels.max() < len(centroids)
    distances = cdist(points, centroids, "sqeuclidean")
    chosen = distances[np.arange(len(points)), labels]
    rounding = (4 + 2 * np.sqrt(points.shape[1])) * epsilon(points.dtype)
    wrong = np.flatnonzero(~(chosen <= distances.min(axis=1) * (1 + rounding)))
    assert wrong.size == 0
    assert inertia == pytest.approx(chosen.sum(), rel=max(rounding, 1e-12), abs=0)


def means_of(points, labels, k):
    sums = np.zeros((k, points.shape[1]), np.longdouble)
    np.add.at(sums, labels, points.astype(np.longdouble))
    return sums / np.bincount(labels, minlength=k)[:, None]


def assert_means(points, labels, centroids):
    """Each is accurate for the size of its own points, whatever the other clusters hold."""
    sizes = np.zeros(len(centroids))
    np.maximum.at(sizes, labels, abs(points).max(axis=1))
    errors = abs(centroids - means_of(points, labels, len(centroids))).max(axis=1)
    assert (errors / sizes).max() <= by_precision(points.dtype, 4, 100) * epsilon(points.dtype)


def assert_converged(points, found):
    """For a fit with no tolerance, which ends at a fixed point of Lloyd's step."""
    assert found.status == Status.OK
    assert_nearest(points, found.centroids, found.labels, found.inertia)
    assert len(np.unique(found.labels)) == len(found.centroids)
    assert_means(points, found.labels, found.centroids)
