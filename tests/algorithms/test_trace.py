import math
import threading

import numpy as np
import pytest
import scipy.sparse as sp
from libhoist import Status
from operators import SHIFT, as_operator, grid_side, poisson, with_spectrum
from outcomes import by_precision, epsilon, outcome, padded

pytest_plugins = ["backend_fixtures"]


def exact_for_poisson(f, side, shift=SHIFT):
    """The trace of f(a), and the standard deviation of one probe, from the grid's sine waves."""
    angles = np.pi * np.arange(1, side + 1) / (side + 1)
    line = 2 - 2 * np.cos(angles)
    values = f(line[:, None] + line + shift)
    weights = 2 / (side + 1) * np.sin(np.outer(np.arange(1, side + 1), angles)) ** 2
    diagonal = weights @ values @ weights.T
    return values.sum(), np.sqrt(2 * (np.sum(values**2) - np.sum(diagonal**2)))


def exact_logdet(a):
    return np.linalg.slogdet(a.astype(float))[1]


def assert_covers(result, exact):
    assert abs(result.estimate - exact) <= 3 * result.standard_error


def assert_honest(result, exact, deviation, probes=64):
    """An inflated error would cover anything."""
    assert_covers(result, exact)
    assert 0.6 < result.standard_error / (deviation / np.sqrt(probes)) < 1.6


@pytest.mark.parametrize("degree", [0, 40])
def test_the_logdet_of_a_grid(context, large, operator_kind, real, degree):
    side = grid_side(large, operator_kind)
    result = context.logdet(as_operator(context, operator_kind, poisson(real, side)), degree=degree)
    assert_honest(result, *exact_for_poisson(np.log, side))
    assert result.degree == degree if degree else 2 <= result.degree < 100


@pytest.mark.parametrize(
    ("f", "shift"),
    [(np.reciprocal, SHIFT), (np.sqrt, SHIFT), (np.exp, -3), (np.square, -3), (np.sin, -9)],
)
def test_the_trace_of_a_function(context, large, operator_kind, real, f, shift):
    side = grid_side(large, operator_kind)
    result = context.trace(as_operator(context, operator_kind, poisson(real, side, shift)), f)
    assert_honest(result, *exact_for_poisson(f, side, shift))


@pytest.mark.parametrize("probes", [31, 65, 200])
def test_more_probes_give_a_smaller_error(context, large, real, probes):
    side = grid_side(large, "sparse")
    result = context.logdet(context.sparse(poisson(real, side)), probes=probes)
    assert_honest(result, *exact_for_poisson(np.log, side), probes)


def test_two_probes_are_enough(context, real):
    result = context.logdet(context.sparse(poisson(real, 13)), probes=2)
    exact, deviation = exact_for_poisson(np.log, 13)
    assert abs(result.estimate - exact) <= 3 * deviation / np.sqrt(2)
    assert 0 < result.standard_error <= 3 * deviation


def test_the_seeds_scatter_as_the_error_says(context, real):
    a, (exact, _) = context.sparse(poisson(real, 9)), exact_for_poisson(np.log, 9)
    seeds = [*range(22), 2**32, 2**63]
    results = [context.logdet(a, probes=16, seed=seed) for seed in seeds]
    scores = np.array([(result.estimate - exact) / result.standard_error for result in results])
    assert len(set(scores)) == len(seeds)
    assert abs(scores.mean()) < 0.7
    assert 0.6 < scores.std() < 1.6


def test_each_run_gives_the_same_bits(context, large, operator_kind, real):
    a = as_operator(context, operator_kind, poisson(real, grid_side(large, operator_kind)))
    assert repr(context.logdet(a, probes=9, seed=5)) == repr(context.logdet(a, probes=9, seed=5))


def test_logdet_is_the_trace_of_the_logarithm(context, real):
    a, options = context.sparse(poisson(real, 9)), {"probes": 8, "degree": 20, "seed": 3}
    expected = context.trace(a, math.log, **options).estimate
    assert context.logdet(a, **options).estimate == pytest.approx(expected, rel=100 * epsilon(real))


@pytest.mark.parametrize(
    "values",
    [[3], [1] * 40, [0.5] * 41, [1, 2, 7] * 30, np.linspace(1, 20, 150)],
    ids=["one", "identity", "multiple", "three_values", "spread"],
)
@pytest.mark.parametrize("degree", [0, 60])
def test_a_diagonal_matrix_leaves_only_rounding(context, operator_kind, real, values, degree):
    a = np.diag(values).astype(real)
    result = context.logdet(as_operator(context, operator_kind, a), probes=4, degree=degree)
    assert_covers(result, exact_logdet(a))
    assert result.standard_error <= by_precision(real, 1e-4, 1e-6) * len(values)


@pytest.mark.parametrize("order", [2, 3, 7])
def test_a_degree_above_the_order(context, operator_kind, real, order):
    a = with_spectrum(real, np.linspace(1, 9, order))
    for degree in 0, 30:
        result = context.logdet(as_operator(context, operator_kind, a), degree=degree)
        assert_covers(result, exact_logdet(a))
        assert result.standard_error < 0.5


def test_an_ill_conditioned_matrix_takes_more_steps(context, real):
    results = []
    for condition in 10, 1e4:
        a = with_spectrum(real, np.geomspace(1, condition, 120))
        results.append(context.logdet(context.matrix(a), probes=32))
        assert_covers(results[-1], exact_logdet(a))
    assert results[0].degree < results[1].degree


def test_a_padded_and_misaligned_matrix(context, real):
    a = with_spectrum(real, np.linspace(1, 9, 45))
    result = context.logdet(context.block(context.matrix(padded(a)), 1, 1, *a.shape))
    assert_covers(result, exact_logdet(a))


def test_empty_rows_and_one_very_long_row(context, large, real):
    order = 100_001 if large else 2001
    spokes = np.arange(1, order, 2)
    star = sp.csr_array((np.ones(len(spokes), real), (0 * spokes, spokes)), (order, order))
    result = context.trace(context.sparse(star + star.T), np.square)
    assert_covers(result, 2 * len(spokes))
    assert result.standard_error < len(spokes) / 3


@pytest.mark.parametrize("power", [-1, 1])
def test_scale_only_shifts_the_logdet(context, operator_kind, real, power):
    scale = by_precision(real, 1e15, 1e100) ** power
    result = context.logdet(as_operator(context, operator_kind, poisson(real, 9) * real(scale)))
    exact, deviation = exact_for_poisson(np.log, 9)
    assert_honest(result, exact + 81 * np.log(scale), deviation)


def test_a_matrix_of_zeros(context, operator_kind, real):
    a = as_operator(context, operator_kind, np.zeros((6, 6), real))
    assert context.trace(a, math.cos).estimate == pytest.approx(6)
    assert outcome(context.logdet, a)[0] == Status.NOT_DEFINITE


def test_f_is_called_in_this_thread_within_the_spectrum(context, real):
    calls = []

    def f(eigenvalue):
        calls.append((eigenvalue, threading.get_ident()))
        return math.exp(eigenvalue)

    for values in np.linspace(2, 5, 80), [2, 5] * 10:
        context.trace(context.matrix(with_spectrum(real, values)), f, degree=30)
    eigenvalues, threads = zip(*calls, strict=True)
    assert set(threads) == {threading.get_ident()}
    rounding = 500 * epsilon(real)
    assert 2 - rounding <= min(eigenvalues) <= max(eigenvalues) <= 5 + rounding


@pytest.mark.parametrize("degree", [2, 6])
def test_too_low_a_degree_is_reported(context, operator_kind, real, degree):
    a = np.diag(np.geomspace(1, 1e4, 200)).astype(real)
    status, result = outcome(context.logdet, as_operator(context, operator_kind, a), degree=degree)
    assert (status, result.degree) == (Status.NOT_CONVERGED, degree)
    assert_covers(result, exact_logdet(a))


def test_the_automatic_degree_ends_at_1000(context):
    a = sp.diags_array(np.geomspace(1, 1e10, 3000))
    status, result = outcome(context.logdet, context.sparse(a), probes=2)
    assert (status, result.degree) == (Status.NOT_CONVERGED, 1000)
    assert_covers(result, np.log(a.diagonal()).sum())


@pytest.mark.parametrize("least", [-5, -0.05, 0])
def test_a_matrix_that_is_not_definite(context, operator_kind, real, least):
    a = with_spectrum(real, [least, *np.linspace(1, 3, 29)])
    assert outcome(context.logdet, as_operator(context, operator_kind, a))[0] == Status.NOT_DEFINITE


@pytest.mark.parametrize("spoil", [sp.triu, lambda a: a + sp.triu(a, 1) / 5], ids=["half", "skew"])
def test_a_matrix_that_is_not_symmetric(context, large, operator_kind, real, spoil):
    a = spoil(poisson(real, grid_side(large, operator_kind), shift=1)).astype(real)
    operator = as_operator(context, operator_kind, a)
    assert outcome(context.logdet, operator)[0] == Status.BAD_ARGUMENT
    assert outcome(context.trace, operator, math.exp)[0] == Status.BAD_ARGUMENT


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_matrix_or_function_that_is_not_finite(context, operator_kind, real, value):
    a = poisson(real, 9)
    operator = as_operator(context, operator_kind, a)
    status, _ = outcome(context.trace, operator, lambda x: value if x > 6 else x)
    assert status == Status.NOT_FINITE
    a.data[-1] = value
    operator = as_operator(context, operator_kind, a)
    assert outcome(context.logdet, operator)[0] == Status.NOT_FINITE
    assert outcome(context.trace, operator, lambda _: 1)[0] == Status.NOT_FINITE


def behind_a_wall(order=600):
    """Half of the eigenvalues lie far above the rest, which look like one for many steps."""
    wall = np.zeros(order)
    wall[: order // 2] = np.linspace(1e7, 1e8, order // 2)
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(order, order))
    return sp.csr_array(line + sp.diags_array(wall))


@pytest.mark.parametrize("degree", [30, 200])
def test_a_cluster_below_a_wide_gap_is_not_taken_for_one_eigenvalue(context, degree):
    a = behind_a_wall()
    status, result = outcome(context.logdet, context.sparse(a), probes=8, degree=degree)
    assert status == Status.NOT_CONVERGED
    assert_covers(result, exact_logdet(a.toarray()))
    status, _ = outcome(context.trace, context.sparse(a), np.reciprocal, probes=8, degree=degree)
    assert status == Status.NOT_CONVERGED


@pytest.mark.parametrize("low", [-0.14, 1.6, 2.3, 3.9])
def test_a_narrow_function_is_not_missed(context, low):
    def is_within(eigenvalue):
        return 1.0 * ((low < eigenvalue) & (eigenvalue < low + 0.25))

    _, result = outcome(context.trace, context.sparse(poisson(float, 13, 0)), is_within, probes=8)
    assert_covers(result, exact_for_poisson(is_within, 13, 0)[0])
    assert result.standard_error < 3
