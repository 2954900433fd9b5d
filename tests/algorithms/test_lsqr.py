import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg
from libhoist import Status, Stop
from operators import (
    as_operator,
    assert_about_as_many,
    assert_true_residual,
    noise,
    norm,
    residual_of,
    scattered,
    solve,
    strided,
    with_spectrum,
)
from outcomes import by_precision, epsilon, padded

pytest_plugins = ["backend_fixtures"]

SCIPY_STOPS = {1: Stop.SOLVED, 2: Stop.LEAST_SQUARES, 3: Stop.ILL_CONDITIONED}


@pytest.fixture
def tall(large, operator_kind, real):
    if not large:
        return scattered(real, 301, 53)
    return scattered(real, *((3001, 503) if operator_kind == "dense" else (100_003, 10_001)))


def lsqr(context, operator_kind, a, b, **options):
    operator, ignored = as_operator(context, operator_kind, a), np.full(a.shape[1], np.nan, a.dtype)
    return solve(context.lsqr, context, operator, b, ignored, **options)


def scipy_lsqr(a, b, **options):
    """In double, with the solution, the reason and the steps."""
    return scipy.sparse.linalg.lsqr(a.astype(float), b.astype(float), **options)[:3]


def tolerances(real):
    return dict.fromkeys(["a_tolerance", "b_tolerance"], by_precision(real, 1e-5, 1e-11))


def assert_true_norms(result, a, b, x, damping=0):
    assert_true_residual(result, a, b, x)
    residual, rounding = residual_of(a, b, x)
    normal = norm(a.T @ residual - damping**2 * x.astype(float))
    assert abs(result.normal_residual - normal) <= 2 * norm(abs(a.T) @ rounding) + 1e-5 * normal


def assert_like_scipy(found, a, b, damping=0):
    status, result, x = found
    tolerance = tolerances(a.dtype)["a_tolerance"]
    expected, reason, steps = scipy_lsqr(a, b, damp=damping, atol=tolerance, btol=tolerance)
    assert (status, result.stop) == (Status.OK, SCIPY_STOPS[reason])
    assert_about_as_many(result.iterations, steps)
    assert norm(x - expected) <= 100 * tolerance * norm(expected)
    assert_true_norms(result, a, b, x, damping)


def check_against_scipy(context, operator_kind, a, b, damping=0):
    found = lsqr(context, operator_kind, a, b, damping=damping, **tolerances(a.dtype))
    assert_like_scipy(found, a, b, damping)
    return found[1].stop


@pytest.mark.parametrize("damping", [0, 0.5, 30])
def test_a_tall_system(context, operator_kind, real, tall, damping):
    b = noise(real, tall.shape[0])
    assert check_against_scipy(context, operator_kind, tall, b, damping) == Stop.LEAST_SQUARES


def test_a_tall_system_that_has_a_solution(context, operator_kind, real, tall):
    b = tall @ noise(real, tall.shape[1])
    assert check_against_scipy(context, operator_kind, tall, b) == Stop.SOLVED


@pytest.mark.parametrize(("damping", "stop"), [(0, Stop.SOLVED), (2, Stop.LEAST_SQUARES)])
def test_a_wide_system(context, operator_kind, real, tall, damping, stop):
    b = noise(real, tall.shape[1])
    assert check_against_scipy(context, operator_kind, tall.T, b, damping) == stop


@pytest.mark.parametrize("shape", [(60, 40), (40, 40), (40, 60)], ids=str)
def test_a_deficient_rank_gives_the_least_solution(context, operator_kind, real, shape):
    a, b = with_spectrum(real, np.linspace(1, 3, 25), *shape), noise(real, shape[0])
    found = lsqr(context, operator_kind, a, b, **tolerances(real))
    assert_like_scipy(found, a, b)
    least = np.linalg.pinv(a.astype(float), 1e-4) @ b
    assert norm(found[2] - least) <= by_precision(real, 1e-3, 1e-9) * norm(least)


@pytest.mark.parametrize("transposed", [False, True])
def test_empty_rows_and_one_very_long_row(context, large, real, transposed):
    rows, columns = (200_001, 30_001) if large else (9001, 1501)
    kept = np.arange(rows) % 3 == 0
    kept[:200] = kept[-200:] = False
    body = sp.diags_array(kept.astype(float)) @ scattered(float, rows, columns, per_row=12)
    long_row = noise(float, columns)[None] / 10
    a = sp.vstack([body[: rows // 2], sp.csr_array(long_row), body[rows // 2 :]], "csr", real)
    a.eliminate_zeros()
    a = sp.csr_array(a.T if transposed else a)
    found = lsqr(context, "sparse", a, b := noise(real, a.shape[0], seed=1), **tolerances(real))
    assert_like_scipy(found, a, b)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2)], ids=str)
def test_tiny_systems(context, operator_kind, real, shape):
    a, b = with_spectrum(real, [2, 3][: min(shape)], *shape), noise(real, shape[0])
    status, result, x = lsqr(context, operator_kind, a, b)
    assert status == Status.OK
    assert norm(x - np.linalg.pinv(a) @ b) <= 30 * epsilon(real) * norm(x)
    assert_true_norms(result, a, b, x)


@pytest.mark.parametrize(
    ("diagonal", "b", "stop"),
    [
        ([1, 2, 3], [0, 0, 0], Stop.SOLVED),
        ([1, 2, 0], [0, 0, 5], Stop.LEAST_SQUARES),
        ([0, 0, 0], [0, 3, 4], Stop.LEAST_SQUARES),
    ],
    ids=["b_is_zero", "b_is_orthogonal", "a_is_zero"],
)
def test_solutions_that_are_zero(context, operator_kind, real, diagonal, b, stop):
    a, b = np.diag(diagonal).astype(real), np.array(b, real)
    status, result, x = lsqr(context, operator_kind, a, b)
    assert (status, result.stop, result.iterations) == (Status.OK, stop, 0)
    assert (result.residual, result.normal_residual) == (pytest.approx(norm(b)), 0)
    assert not x.any()


@pytest.mark.parametrize("is_consistent", [False, True])
def test_zeros_ask_for_all_the_precision(context, operator_kind, real, is_consistent):
    a = with_spectrum(real, np.linspace(1, 4, 60), 90, 60)
    b = a @ noise(real, 60) if is_consistent else noise(real, 90)
    options = {"a_tolerance": 0, "b_tolerance": 0, "condition_limit": 0}
    status, _, x = lsqr(context, operator_kind, a, b, **options)
    assert status == Status.OK
    exact = np.linalg.lstsq(a.astype(float), b.astype(float))[0]
    assert norm(x - exact) <= 100 * epsilon(real) * norm(exact)


def test_each_tolerance_has_its_own_rule(context, operator_kind, real, tall):
    b = tall @ noise(real, tall.shape[1])
    for a_tolerance, b_tolerance in (1e-4, 0), (0, 1e-2):
        options = {"a_tolerance": a_tolerance, "b_tolerance": b_tolerance}
        _, result, _ = lsqr(context, operator_kind, tall, b, **options)
        _, reason, steps = scipy_lsqr(tall, b, atol=a_tolerance, btol=b_tolerance)
        assert (result.stop, result.iterations) == (SCIPY_STOPS[reason], steps)


@pytest.mark.parametrize(("b_step", "x_step"), [(1, 1), (3, -1), (-2, 2)])
def test_strided_and_misaligned_vectors(context, operator_kind, real, tall, b_step, x_step):
    b = noise(real, tall.shape[0])
    b_view, _ = strided(context, b, b_step)
    x_view, are_gaps_intact = strided(context, noise(real, tall.shape[1]), x_step)
    operator = as_operator(context, operator_kind, tall)
    result = context.lsqr(operator, b_view, x_view, **tolerances(real))
    assert_like_scipy((Status.OK, result, context.download(x_view)), tall, b)
    assert are_gaps_intact()


def test_a_padded_and_misaligned_matrix(context, real):
    a, b = with_spectrum(real, np.linspace(1, 4, 33), 70, 33), noise(real, 70)
    view = context.block(context.matrix(padded(a)), 1, 1, *a.shape)
    assert_like_scipy(solve(context.lsqr, context, view, b, b[:33], **tolerances(real)), a, b)


@pytest.mark.parametrize(
    ("a_power", "b_power"), [(0, -1), (0, 1), (-1, 0), (1, 0), (1, 1), (-1, -1)]
)
def test_scale_does_not_matter(context, operator_kind, real, a_power, b_power):
    a, b = scattered(real, 120, 30), noise(real, 120)
    expected, _, steps = scipy_lsqr(a, b, atol=1e-6, btol=1e-6)
    unit = by_precision(real, 1e15, 1e100)
    a, b = a * real(unit**a_power), b * real(unit**b_power)
    status, result, x = lsqr(context, operator_kind, a, b)
    assert (status, result.stop) == (Status.OK, Stop.LEAST_SQUARES)
    assert_about_as_many(result.iterations, steps)
    assert norm(x * unit ** (a_power - b_power) - expected) <= 1e-4 * norm(expected)
    assert_true_norms(result, a, b, x)


def test_a_right_side_whose_squares_underflow(context, real):
    a, b, scale = scattered(real, 120, 30), noise(real, 120), by_precision(real, 1e-25, 1e-170)
    expected, _, _ = scipy_lsqr(a, b)
    status, _, x = lsqr(context, "sparse", a, b * real(scale))
    assert status == Status.OK
    assert norm(x / scale - expected) <= 1e-4 * norm(expected)


def test_each_run_gives_the_same_bits(context, operator_kind, real, tall):
    runs = [lsqr(context, operator_kind, tall, noise(real, tall.shape[0])) for _ in range(2)]
    assert len({(repr(result), x.tobytes()) for _, result, x in runs}) == 1


@pytest.mark.parametrize("steps", [1, 4])
def test_the_iteration_limit_gives_that_step(context, operator_kind, real, tall, steps):
    b = noise(real, tall.shape[0])
    status, result, x = lsqr(context, operator_kind, tall, b, damping=1, max_iterations=steps)
    assert status == Status.NOT_CONVERGED
    assert (result.stop, result.iterations) == (Stop.ITERATION_LIMIT, steps)
    assert_true_norms(result, tall, b, x, damping=1)
    expected, _, _ = scipy_lsqr(tall, b, damp=1, iter_lim=steps)
    assert norm(x - expected) <= 1000 * epsilon(real) * norm(expected)


@pytest.mark.parametrize(("columns", "limit"), [(40, 100), (70, 140)])
def test_the_default_limit(context, columns, limit):
    a, b = np.diag(np.geomspace(1, 1e6, columns)), np.ones(columns)
    status, result, _ = lsqr(context, "dense", a, b, **tolerances(float))
    assert (status, result.stop) == (Status.NOT_CONVERGED, Stop.ITERATION_LIMIT)
    assert result.iterations == limit


def test_the_condition_limit(context, operator_kind, real):
    a, b = with_spectrum(real, np.geomspace(1, 1e-3, 100), 150, 100), noise(real, 150)
    status, result, x = lsqr(context, operator_kind, a, b, condition_limit=20)
    _, reason, steps = scipy_lsqr(a, b, conlim=20)
    assert (status, result.stop) == (Status.NOT_CONVERGED, Stop.ILL_CONDITIONED)
    assert SCIPY_STOPS[reason] == result.stop
    assert_about_as_many(result.iterations, steps)
    assert_true_norms(result, a, b, x)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_data_that_is_not_finite(context, operator_kind, real, value):
    for spoiled in range(2):
        a, b = scattered(real, 120, 30), noise(real, 120)
        (a.data, b)[spoiled][-1] = value
        operator = as_operator(context, operator_kind, a)
        assert solve(context.lsqr, context, operator, b, b[:30])[0] == Status.NOT_FINITE, spoiled


def test_a_solution_that_overflows(context, operator_kind, real):
    big = real(by_precision(real, 1e25, 1e200))
    a, b = scattered(real, 40, 10) / big, noise(real, 40) * big
    assert lsqr(context, operator_kind, a.astype(real), b)[0] == Status.NOT_FINITE
