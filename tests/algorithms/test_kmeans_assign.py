import numpy as np
import pytest
from clustering import HARD_POINTS, UNSET, assert_nearest, assign, blobs, every_shape, hard_shapes
from libhoist import Status
from outcomes import by_precision, outcome, padded
from scipy.spatial.distance import cdist

pytest_plugins = ["backend_fixtures"]


@every_shape
def test_each_point_gets_its_nearest_centroid(context, real, count, dimension, k):
    points, centroids = np.split(blobs(real, count + k, dimension, k, separation=1), [count])
    assert_nearest(points, centroids, *assign(context, points, centroids))


@every_shape
def test_near_ties_are_decided_in_full_precision(context, real, count, dimension, k):
    rng = np.random.default_rng(1)
    centroids = rng.standard_normal((k, dimension)).astype(real)
    first = rng.integers(k, size=count)
    second = cdist(centroids, centroids).argsort(axis=1)[first, min(1, k - 1)]
    leans = 10 ** rng.uniform(by_precision(real, -7, -15), -2, (count, 1))
    shares = 0.5 + leans * rng.choice([-1, 1], (count, 1))
    points = (shares * centroids[first] + (1 - shares) * centroids[second]).astype(real)
    assert_nearest(points, centroids, *assign(context, points, centroids))


@pytest.mark.parametrize("make", HARD_POINTS)
def test_hard_points_get_their_nearest_centroids(context, large, real, make):
    for count, dimension, k in hard_shapes(large):
        points = make(real, count, dimension, k)
        for centroids in points[:k], points[-k:]:
            assert_nearest(points, centroids, *assign(context, points, centroids))


def test_many_centroids_that_are_almost_as_near(context, large, real):
    for count, dimension, k in hard_shapes(large):
        points = blobs(real, count, dimension, 1)
        noise = np.random.default_rng(2).standard_normal((k, dimension))
        centroids = (1 + by_precision(real, 1e-4, 1e-10) * noise).astype(real)
        centroids[0] = -20
        assert_nearest(points, centroids, *assign(context, points, centroids))


def test_the_lowest_number_wins_a_tie(context, large, real):
    rng = np.random.default_rng(3)
    for count, dimension, k in hard_shapes(large):
        points = rng.integers(-1, 2, (count, dimension)).astype(real)
        centroids = np.tile(rng.integers(-1, 2, (k, dimension)).astype(real), (2, 1))
        distances = cdist(points, centroids, "sqeuclidean")
        labels, inertia = assign(context, points, centroids)
        np.testing.assert_array_equal(labels, distances.argmin(axis=1))
        assert inertia == distances.min(axis=1).sum()


@pytest.mark.parametrize("dimension", [1, 16, 17])
def test_padded_and_misaligned_operands(context, large, real, dimension):
    count, k = (10_001, 70) if large else (201, 5)
    points, centroids = np.split(blobs(real, count + k, dimension, k), [count])

    def views_of(array):
        on_device = context.block(context.matrix(padded(array).T), 1, 1, dimension, len(array))
        return padded(array)[1:-2, 1:-2], on_device

    for point_view in views_of(points):
        for centroid_view in views_of(centroids):
            labels = np.full(count, UNSET, np.int32)
            inertia = context.kmeans_assign(point_view, centroid_view, labels)
            assert_nearest(points, centroids, labels, inertia)
            assert context.kmeans_assign(point_view, centroid_view) == inertia


def test_there_may_be_more_centroids_than_points(context, real):
    points, centroids = np.split(blobs(real, 42, 3, 5), [2])
    assert_nearest(points, centroids, *assign(context, points, centroids))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_point_or_centroid_that_is_not_finite(context, large, real, value):
    count, k = (20_001, 100) if large else (300, 5)
    for spoiled in 0, count - 1, count, count + k - 1:
        both = blobs(real, count + k, 17, k)
        both[spoiled, -1] = value
        labels = np.full(count, UNSET, np.int32)
        status, _ = outcome(context.kmeans_assign, both[:count], both[count:], labels)
        assert status == Status.NOT_FINITE
        assert (labels == UNSET).all()
