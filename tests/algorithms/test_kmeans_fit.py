import numpy as np
import pytest
from clustering import (
    HARD_POINTS,
    UNSET,
    assert_converged,
    assert_means,
    assert_nearest,
    assign,
    blobs,
    every_shape,
    fit,
    hard_shapes,
    means_of,
)
from libhoist import Start, Status
from outcomes import by_precision, is_frame_intact, padded
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

pytest_plugins = ["backend_fixtures"]

STARTS = ["plus_plus", "centroids", "labels"]


def fit_from(start, context, points, k, **options):
    if start == "labels":
        options["labels"] = np.arange(len(points)) % k
    first = np.resize(points, (k, points.shape[1])) if start == "centroids" else k
    return fit(context, points, first, **options)


def scikit_learn(points, centroids, tolerance=1e-4, max_iterations=300):
    """In double, since in float its distances are the less accurate."""
    start = centroids.astype(float)
    model = KMeans(len(start), init=start, n_init=1, tol=tolerance, max_iter=max_iterations)
    return model.fit(points.astype(float))


def assert_same_fit(found, model):
    np.testing.assert_array_equal(found.labels, model.labels_)
    assert found.iterations == model.n_iter_
    accuracy = by_precision(found.centroids.dtype, 1e-5, 1e-11)
    assert found.inertia == pytest.approx(model.inertia_, rel=accuracy)
    np.testing.assert_allclose(found.centroids, model.cluster_centers_, accuracy, accuracy)


@pytest.mark.parametrize("tolerance", [0, 1e-4, 1e-2])
@pytest.mark.parametrize("shape", [(500, 1, 4), (900, 3, 7), (700, 50, 11)], ids=str)
def test_the_same_start_gives_scikit_learns_fit(context, real, shape, tolerance):
    points = blobs(real, *shape, separation=1) + 5
    start = points[: shape[2]]
    found = fit(context, points, start, tolerance=tolerance)
    assert found.status == Status.OK
    assert_same_fit(found, scikit_learn(points, start, tolerance))


@every_shape
def test_steps_follow_scikit_learn_at_every_shape(context, real, count, dimension, k):
    points = blobs(real, count, dimension, k, separation=1)
    found = fit(context, points, points[:k], on_device=True, max_iterations=3, tolerance=0)
    model = scikit_learn(points, points[:k], tolerance=0, max_iterations=3)
    assert found.status in (Status.OK, Status.NOT_CONVERGED)
    assert_nearest(points, found.centroids, found.labels, found.inertia)
    # Among many points a few are tied in float, and each of those moves two centroids.
    assert np.mean(found.labels != model.labels_) <= by_precision(real, 2e-3, 0)
    assert found.inertia == pytest.approx(model.inertia_, rel=by_precision(real, 1e-4, 1e-11))


@pytest.mark.parametrize("make", HARD_POINTS)
def test_hard_points_reach_a_fixed_point(context, large, real, make):
    for count, dimension, k in hard_shapes(large):
        points = make(real, count, dimension, k)
        for start in k, points[:k]:
            assert_converged(points, fit(context, points, start, tolerance=0, max_iterations=2000))


def test_scaling_by_a_power_of_two_changes_no_label(context, real):
    points = blobs(real, 800, 17, 6, separation=0.5)
    plain = fit(context, points, points[:6])
    for exponent in by_precision(real, (-83, 50), (-460, 460)):
        scaled = np.ldexp(points, exponent)
        found = fit(context, scaled, scaled[:6])
        np.testing.assert_array_equal(found.labels, plain.labels)
        assert found.iterations == plain.iterations


@pytest.mark.parametrize("scale", [1e-26, 1e19])
@pytest.mark.parametrize("on_device", [False, True])
def test_points_that_are_nearly_all_zero_set_the_scale(context, scale, on_device):
    points = np.zeros((6400, 3), np.float32)
    points[[1234, 6399]] = scale * np.eye(2, 3)
    found = fit(context, points, 3, on_device=on_device)
    assert (found.status, found.inertia) == (Status.OK, 0)
    assert sorted(np.bincount(found.labels)) == [1, 1, 6398]


def test_labels_start_from_their_means(context, real):
    points = blobs(real, 900, 3, 6)
    labels = points[:, 0].argsort().argsort() // 150
    found = fit(context, points, 6, labels=labels)
    assert_same_fit(found, scikit_learn(points, means_of(points, labels, 6)))


def test_labels_that_leave_clusters_empty(context, real):
    points = blobs(real, 500, 3, 5)
    assert_converged(points, fit(context, points, 5, labels=np.full(500, 3), tolerance=0))


def test_a_converged_fit_is_its_own_start(context, real):
    points = blobs(real, 500, 16, 5)
    first = fit(context, points, 5, tolerance=0)
    for again in (
        fit(context, points, first.centroids),
        fit(context, points, 5, labels=first.labels),
    ):
        assert (again.status, again.iterations) == (Status.OK, 1)
        np.testing.assert_array_equal(again.labels, first.labels)
    np.testing.assert_array_equal(assign(context, points, first.centroids)[0], first.labels)


def test_plus_plus_is_as_good_as_scikit_learns(context, real):
    """One step, since more would hide a poor start. Without the greedy trials it is 1.5 times."""
    points = blobs(real, 1000, 16, 25, separation=4)
    ours = [fit(context, points, 25, seed=seed, max_iterations=1).inertia for seed in range(12)]
    models = [KMeans(25, n_init=1, max_iter=1, random_state=seed) for seed in range(12)]
    assert np.mean(ours) < 1.2 * np.mean([model.fit(points).inertia_ for model in models])


def test_plus_plus_finds_small_far_clusters(context, large, real):
    count, k = (100_000, 41) if large else (1000, 9)
    points = blobs(real, count, 50, 1)
    loners = np.linspace(0, count - 1, k - 1).astype(int)
    points[loners] += 1e5 * np.eye(k - 1, 50, dtype=real)
    found = fit(context, points, k, max_iterations=1)
    assert (np.bincount(found.labels)[found.labels[loners]] == 1).all()


def test_each_seed_gives_its_own_start(context, real):
    points = blobs(real, 500, 3, 1)
    seeds = [0, 1, 2, 2**32, 2**63, 2**64 - 1]
    fits = {fit(context, points, 10, seed=seed, max_iterations=1).bits() for seed in seeds}
    assert len(fits) == len(seeds)


@pytest.mark.parametrize("start", STARTS)
def test_each_run_gives_the_same_bits(context, large, real, start):
    count, k = (200_000, 100) if large else (3000, 10)
    points = blobs(real, count, 17, k, separation=0.5)
    runs = [fit_from(start, context, points, k, max_iterations=8) for _ in range(3)]
    assert {run.status for run in runs} == {Status.NOT_CONVERGED}
    assert len({run.bits() for run in runs}) == 1


@pytest.mark.parametrize("distance", [1e3, 1e15])
@pytest.mark.parametrize("empty", [1, 3])
def test_empty_clusters_take_the_farthest_points(context, large, real, empty, distance):
    points = blobs(real, 50_000 if large else 600, 3, 4)
    start = np.vstack([points[:4], np.full((empty, 3), distance, real)])
    farthest = cdist(points, start).min(axis=1).argsort()[-empty:]
    taken = fit(context, points, start, max_iterations=1).centroids[4:]
    assert sorted(cdist(taken, points).argmin(axis=1)) == sorted(farthest)
    assert_converged(points, fit(context, points, start, tolerance=0, max_iterations=2000))


def test_an_empty_cluster_is_filled_as_scikit_learn_does(context, real):
    points = blobs(real, 600, 3, 5)
    start = points[[0, 1, 2, 1, 4]]
    assert_same_fit(fit(context, points, start), scikit_learn(points, start))


@pytest.mark.parametrize("offset", [0, 1e4, 1e15])
def test_centroids_that_start_together_or_far_off(context, large, real, offset):
    for count, dimension, k in hard_shapes(large):
        points = blobs(real, count, dimension, k)
        start = offset * (1 + np.random.default_rng(4).random((k, dimension)))
        assert_converged(points, fit(context, points, start, tolerance=0, max_iterations=2000))


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("copies", [1, 40])
def test_as_many_distinct_points_as_clusters(context, real, start, copies):
    distinct = blobs(real, 7, 3, 7)
    points = np.repeat(distinct, copies, axis=0)
    found = fit_from(start, context, points, 7, tolerance=0)
    assert_converged(points, found)
    assert len(set(found.labels[::copies])) == 7


@pytest.mark.parametrize("start", ["centroids", "labels"])
def test_streamed_points_give_the_same_fit(context, large, real, start):
    count, k = (200_003, 21) if large else (6001, 5)
    points = blobs(real, count, 50, k, separation=1)
    whole = fit_from(start, context, points, k, max_iterations=4)
    limited = {"max_iterations": 4, "memory_limit": points.nbytes // 3}
    streamed = fit_from(start, context, points, k, **limited)
    assert_nearest(points, streamed.centroids, streamed.labels, streamed.inertia)
    assert (streamed.status, streamed.iterations) == (whole.status, whole.iterations)
    assert np.mean(streamed.labels != whole.labels) < 1e-3
    assert streamed.inertia == pytest.approx(whole.inertia, rel=1e-5)
    assert fit_from(start, context, points, k, **limited).bits() == streamed.bits()


def test_streamed_points_are_seeded_from_all_over(context, large, real):
    points = blobs(real, 200_003 if large else 6001, 50, 1)
    groups = np.arange(len(points)) * 7 // len(points)
    points[:, 0] += 1000 * groups
    limited = {"max_iterations": 1, "memory_limit": points.nbytes // 5}
    found = fit(context, points, 7, **limited)
    assert len(set(zip(found.labels, groups, strict=True))) == len(set(found.labels)) == 7
    assert fit(context, points, 7, **limited).bits() == found.bits()


def test_streaming_reaches_the_last_point(context, large, real):
    points = padded(blobs(real, 100_001 if large else 6001, 50, 3))[1:-2, 1:-2]
    points[-1] = 100
    start = np.vstack([points[:3], np.full(50, -1e3)])
    limited = {"tolerance": 0, "max_iterations": 2000, "memory_limit": points.nbytes // 3}
    found = fit(context, points, start, **limited)
    assert_converged(points, found)
    assert np.flatnonzero(found.labels == 3).tolist() == [len(points) - 1]
    points[-1, -1] = np.nan
    assert fit(context, points, start, **limited).status == Status.NOT_FINITE


@pytest.mark.parametrize("dimension", [1, 16, 17])
@pytest.mark.parametrize("centroids_on", ["cpu", "device"])
@pytest.mark.parametrize("points_on", ["cpu", "device"])
def test_padded_and_misaligned_views(context, large, real, points_on, centroids_on, dimension):
    count, k = (10_001, 33) if large else (301, 4)
    points = blobs(real, count, dimension, k, separation=30)
    expected = fit(context, points, k)

    def framed(array, place):
        frame = padded(array)
        if place == "cpu":
            return frame[1:-2, 1:-2], lambda: frame
        whole = context.matrix(frame.T)
        return context.block(whole, 1, 1, dimension, len(array)), lambda: context.download(whole).T

    point_view, read_points = framed(points, points_on)
    centroid_view, read_centroids = framed(np.full((k, dimension), np.nan, real), centroids_on)
    labels = np.full(count + 2, UNSET, np.int32)
    result = context.kmeans(point_view, centroid_view, labels[1:-1])
    np.testing.assert_array_equal(labels, [UNSET, *expected.labels, UNSET])
    assert_nearest(points, read_centroids()[1:-2, 1:-2], labels[1:-1], result.inertia)
    assert is_frame_intact(read_centroids())
    np.testing.assert_array_equal(read_points(), padded(points))


def test_labels_may_be_left_out(context, real):
    points = blobs(real, 400, 3, 5)
    centroids = points[:5].copy()
    result = context.kmeans(points, centroids, start=Start.FROM_CENTROIDS)
    expected = fit(context, points, points[:5])
    np.testing.assert_array_equal(centroids, expected.centroids)
    assert result.inertia == expected.inertia


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_no_convergence_gives_the_last_step(context, real, steps):
    points = blobs(real, 900, 3, 1)
    found = fit(context, points, points[:8], max_iterations=steps)
    assert found.status == Status.NOT_CONVERGED
    assert_same_fit(found, scikit_learn(points, points[:8], max_iterations=steps))


def test_converging_on_the_last_step_allowed_is_success(context, real):
    points = blobs(real, 900, 3, 4)
    for tolerance in 0, 1e-2:
        free = fit(context, points, points[:4], tolerance=tolerance)
        tight = fit(
            context, points, points[:4], tolerance=tolerance, max_iterations=free.iterations
        )
        assert (tight.status, tight.bits()) == (Status.OK, free.bits())


def test_the_mean_of_many_points_loses_nothing(context, large, real):
    points = blobs(real, 3_000_000 if large else 200_000, 1, 1) + real(1000)
    found = fit(context, points, 1)
    assert_means(points, found.labels, found.centroids)
    assert_nearest(points, found.centroids, found.labels, found.inertia)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_point_that_is_not_finite(context, large, real, start, value):
    for on_device, spoiled in (False, -1), (True, 100):
        points = blobs(real, 30_001 if large else 300, 17, 4)
        points[spoiled, -1] = value
        found = fit_from(start, context, points, 4, on_device=on_device)
        assert found.status == Status.NOT_FINITE


def test_a_first_centroid_that_is_not_finite(context, real):
    points = blobs(real, 300, 3, 4)
    for value in np.nan, np.inf:
        start = np.vstack([points[:3], [0, value, 0]])
        assert fit(context, points, start).status == Status.NOT_FINITE


@pytest.mark.parametrize("start", STARTS)
def test_an_overflow_is_never_a_wrong_answer(context, real, start):
    points = blobs(real, 300, 3, 4) * real(by_precision(real, 1e36, 1e200))
    found = fit_from(start, context, points, 4, tolerance=0)
    # The inertia is a double, so points in float may have an answer.
    if real == np.float32 and found.status == Status.OK:
        assert_converged(points, found)
    else:
        assert found.status == Status.NOT_FINITE


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize(("count", "distinct", "k"), [(3, 3, 4), (200, 1, 2), (200, 6, 7)])
def test_too_few_distinct_points(context, real, start, count, distinct, k):
    points = np.resize(blobs(real, distinct, 3, distinct), (count, 3))
    for on_device in False, True:
        found = fit_from(start, context, points, k, on_device=on_device)
        assert found.status == Status.TOO_FEW_POINTS
