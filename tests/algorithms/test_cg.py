import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg
from libhoist import Status, Stop
from operators import (
    as_operator,
    assert_about_as_many,
    assert_true_residual,
    grid_side,
    noise,
    norm,
    poisson,
    residual_of,
    solve,
    strided,
    with_spectrum,
)
from outcomes import by_precision, epsilon, padded

pytest_plugins = ["backend_fixtures"]


@pytest.fixture
def system(large, operator_kind, real):
    a = poisson(real, grid_side(large, operator_kind))
    return a, noise(real, a.shape[0])


def cg(context, operator_kind, a, b, guess=None, **options):
    if options.get("jacobi") and operator_kind == "callback":
        options.setdefault("diagonal", context.vector(a.diagonal()))
    guess = np.zeros_like(b) if guess is None else guess
    return solve(context.cg, context, as_operator(context, operator_kind, a), b, guess, **options)


def scipy_cg(a, b, guess=None, **options):
    steps = []
    x, _ = scipy.sparse.linalg.cg(a, b, guess, callback=lambda _: steps.append(1), **options)
    return x, len(steps)


def assert_solved(found, a, b, bound):
    status, result, x = found
    assert (status, result.stop, result.normal_residual) == (Status.OK, Stop.SOLVED, 0)
    assert result.residual <= bound * (1 + 1e-6)
    assert_true_residual(result, a, b, x)


def assert_like_scipy(found, a, b, tolerance, **options):
    assert_solved(found, a, b, tolerance * norm(b))
    _, result, x = found
    expected, steps = scipy_cg(a, b, rtol=tolerance, **options)
    assert_about_as_many(result.iterations, steps)
    assert norm(x - expected) <= 10 * tolerance * norm(expected)


def usual_tolerance(real):
    return by_precision(real, 1e-4, 1e-11)


def test_it_gives_scipys_solution(context, operator_kind, real, system):
    tolerance = usual_tolerance(real)
    found = cg(context, operator_kind, *system, tolerance=tolerance)
    assert_like_scipy(found, *system, tolerance)


def test_it_starts_from_the_guess(context, operator_kind, real, system):
    tolerance = usual_tolerance(real)
    guess, _ = scipy_cg(*system, rtol=30 * tolerance)
    found = cg(context, operator_kind, *system, guess, tolerance=tolerance)
    assert_like_scipy(found, *system, tolerance, guess=guess)


def test_a_guess_that_is_good_enough_takes_no_step(context, operator_kind, system):
    guess, _ = scipy_cg(*system, rtol=1e-4)
    status, result, x = cg(context, operator_kind, *system, guess, tolerance=1e-3)
    assert (status, result.stop, result.iterations) == (Status.OK, Stop.SOLVED, 0)
    np.testing.assert_array_equal(x, guess)


def test_the_larger_tolerance_counts(context, operator_kind, system):
    a, b = system
    _, steps = scipy_cg(a, b, rtol=1e-2)
    for relative, absolute in (0, 1e-2), (1e-4, 1e-2), (1e-2, 1e-4):
        options = {"tolerance": relative, "absolute_tolerance": absolute * norm(b)}
        found = cg(context, operator_kind, a, b, **options)
        assert_solved(found, a, b, 1e-2 * norm(b))
        assert_about_as_many(found[1].iterations, steps)


def test_jacobi_undoes_a_bad_scaling(context, operator_kind, real, system):
    a, b = system
    scales = sp.diags_array(2.0 ** np.random.default_rng(8).integers(-3, 4, len(b)), dtype=real)
    a, tolerance = sp.csr_array(scales @ a @ scales), by_precision(real, 1e-3, 1e-10)
    found = cg(context, operator_kind, a, b, tolerance=tolerance, jacobi=True)
    assert_like_scipy(found, a, b, tolerance, M=sp.diags_array(1 / a.diagonal()))


def test_jacobi_with_a_penalty_on_the_boundary(context, operator_kind, real):
    on_boundary = np.arange(169) < 13
    a = sp.csr_array(poisson(real, 13) + sp.diags_array(1e30 * on_boundary), dtype=real)
    b = noise(real, 169) * ~on_boundary
    assert_solved(
        cg(context, operator_kind, a, b, tolerance=1e-4, jacobi=True), a, b, 1e-4 * norm(b)
    )


def test_a_given_diagonal_replaces_the_matrixs_own(context, operator_kind, real, system):
    tolerance, weights = usual_tolerance(real), 1 + noise(real, len(system[1]), seed=9) ** 2
    diagonal, _ = strided(context, weights, -2)
    found = cg(context, operator_kind, *system, tolerance=tolerance, jacobi=True, diagonal=diagonal)
    assert_like_scipy(found, *system, tolerance, M=sp.diags_array(1 / weights))


def test_jacobi_adds_the_repeats_on_a_sparse_diagonal(context, real):
    halves = np.array([1, 1, -3, 7, 5], real)
    a = sp.csr_array((halves, [0, 0, 1, 1, 2], [0, 2, 4, 5]))
    b = np.array([2, 8, 15], real)
    status, result, x = solve(context.cg, context, context.sparse(a), b, 0 * b, jacobi=True)
    assert (status, result.iterations) == (Status.OK, 1)
    np.testing.assert_allclose(x, [1, 2, 3], 1e-6)


def test_one_very_long_row(context, large, real):
    order = 200_001 if large else 3001
    a = sp.lil_array(sp.diags_array(np.linspace(2, 20, order)))
    a[0, 1:] = edge = noise(float, order - 1) / np.sqrt(order)
    a = sp.csr_array(a + sp.triu(a, 1).T, dtype=real)
    assert a[[0]].nnz == len(edge) + 1
    b, tolerance = noise(real, order, seed=1), usual_tolerance(real)
    assert_like_scipy(cg(context, "sparse", a, b, tolerance=tolerance), a, b, tolerance)


@pytest.mark.parametrize("order", [1, 2, 3, 33])
def test_small_full_matrices(context, operator_kind, real, order):
    a, b = with_spectrum(real, np.linspace(1, 4, order)), noise(real, order)
    assert_like_scipy(cg(context, operator_kind, a, b), a, b, 1e-5)


def test_an_exact_step_does_not_divide_by_zero(context, operator_kind, real):
    a, b = 2 * np.eye(50, dtype=real), np.arange(50, dtype=real)
    status, result, x = cg(context, operator_kind, a, b, tolerance=0)
    assert (status, result.iterations, result.residual) == (Status.OK, 1, 0)
    np.testing.assert_array_equal(x, b / 2)


def test_a_right_side_of_zeros_gives_zeros(context, operator_kind, system):
    a, b = system
    for guess in 0 * b, b:
        status, result, x = cg(context, operator_kind, a, 0 * b, guess)
        assert (status, result.stop, result.residual) == (Status.OK, Stop.SOLVED, 0)
        assert not x.any()


@pytest.mark.parametrize(("b_step", "x_step"), [(1, 1), (3, -1), (-2, 2)])
def test_strided_and_misaligned_vectors(context, operator_kind, real, system, b_step, x_step):
    a, b = system
    guess, tolerance = noise(real, len(b), seed=1), usual_tolerance(real)
    b_view, _ = strided(context, b, b_step)
    x_view, are_gaps_intact = strided(context, guess, x_step)
    result = context.cg(as_operator(context, operator_kind, a), b_view, x_view, tolerance=tolerance)
    assert_like_scipy((Status.OK, result, context.download(x_view)), a, b, tolerance, guess=guess)
    assert are_gaps_intact()


def test_a_padded_and_misaligned_matrix(context, real):
    a, b = with_spectrum(real, np.linspace(1, 30, 70)), noise(real, 70)
    view = context.block(context.matrix(padded(a)), 1, 1, *a.shape)
    found = solve(context.cg, context, view, b, 0 * b, tolerance=1e-4, jacobi=True)
    assert_like_scipy(found, a, b, 1e-4, M=np.diag(1 / a.diagonal()))


@pytest.mark.parametrize(
    ("a_power", "b_power"), [(0, -1), (0, 1), (-1, 0), (1, 0), (1, 1), (-1, -1)]
)
def test_scale_does_not_matter(context, operator_kind, real, a_power, b_power):
    a, b = poisson(real, 9), noise(real, 81)
    _, steps = scipy_cg(a, b, rtol=1e-4)
    unit = by_precision(real, 1e15, 1e100)
    a, b = a * real(unit**a_power), b * real(unit**b_power)
    found = cg(context, operator_kind, a, b, tolerance=1e-4)
    assert_solved(found, a, b, 1e-4 * norm(b))
    assert_about_as_many(found[1].iterations, steps)


def test_a_right_side_whose_squares_underflow(context, real):
    a, b = poisson(real, 9), noise(real, 81) * real(by_precision(real, 1e-25, 1e-170))
    assert_solved(cg(context, "sparse", a, b, tolerance=1e-4), a, b, 1e-4 * norm(b))


def test_each_run_gives_the_same_bits(context, operator_kind, system):
    runs = [cg(context, operator_kind, *system, tolerance=1e-4) for _ in range(2)]
    assert len({(repr(result), x.tobytes()) for _, result, x in runs}) == 1


@pytest.mark.parametrize("steps", [1, 7])
def test_the_iteration_limit_gives_that_step(context, operator_kind, real, system, steps):
    status, result, x = cg(context, operator_kind, *system, max_iterations=steps)
    assert status == Status.NOT_CONVERGED
    assert (result.stop, result.iterations) == (Stop.ITERATION_LIMIT, steps)
    assert_true_residual(result, *system, x)
    expected, _ = scipy_cg(*system, maxiter=steps)
    assert norm(x - expected) <= 1000 * epsilon(real) * norm(expected)


def test_converging_on_the_last_step_allowed_is_success(context, operator_kind, system):
    _, free, _ = cg(context, operator_kind, *system, tolerance=1e-3)
    found = cg(context, operator_kind, *system, tolerance=1e-3, max_iterations=free.iterations)
    assert_solved(found, *system, 1e-3 * norm(system[1]))


def test_the_default_limit_is_ten_times_the_order(context):
    a, b = np.diag(np.geomspace(1, 1e14, 40)), np.ones(40)
    status, result, _ = cg(context, "dense", a, b, tolerance=1e-12)
    assert (status, result.stop) == (Status.NOT_CONVERGED, Stop.ITERATION_LIMIT)
    assert result.iterations == 400


def test_a_tolerance_below_rounding_stagnates(context, operator_kind, real, system):
    status, result, x = cg(context, operator_kind, *system, tolerance=epsilon(real) / 100)
    assert (status, result.stop) == (Status.NOT_CONVERGED, Stop.STAGNATED)
    residual, rounding = residual_of(*system, x)
    assert max(norm(residual), result.residual) <= 2 * norm(rounding)


@pytest.mark.parametrize("shift", [-3, -9])
def test_a_matrix_that_is_not_definite(context, large, operator_kind, real, shift):
    a = poisson(real, grid_side(large, operator_kind), shift)
    b = noise(real, a.shape[0])
    assert cg(context, operator_kind, a, b, b)[0] == Status.NOT_DEFINITE


def test_a_matrix_of_zeros_is_not_definite(context, operator_kind, real):
    a, b = np.zeros((5, 5), real), noise(real, 5)
    assert cg(context, operator_kind, a, b)[0] == Status.NOT_DEFINITE


@pytest.mark.parametrize("last", [0, -1])
def test_a_diagonal_that_is_not_positive(context, operator_kind, real, last):
    """No step would show it, since b has no part there."""
    a, b = np.diag([1, 2, last]).astype(real), np.array([1, 1, 0], real)
    assert cg(context, operator_kind, a, b, jacobi=True)[0] == Status.NOT_DEFINITE


def test_a_matrix_that_is_not_symmetric_is_never_a_wrong_answer(context, operator_kind, real):
    a, b = (np.eye(20) + 3 * np.eye(20, k=1)).astype(real), noise(real, 20)
    status, _, _ = cg(context, operator_kind, a, b)
    assert status in (Status.NOT_CONVERGED, Status.NOT_DEFINITE, Status.NOT_FINITE)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_data_that_is_not_finite(context, operator_kind, real, value):
    for spoiled in range(4):
        a, b, guess, diagonal = poisson(real, 9), *np.ones((3, 81), real)
        (a.data, b, guess, diagonal)[spoiled][-1] = value
        options = {"jacobi": True, "diagonal": context.vector(diagonal)} if spoiled == 3 else {}
        assert cg(context, operator_kind, a, b, guess, **options)[0] == Status.NOT_FINITE, spoiled


def test_a_solution_that_overflows(context, operator_kind, real):
    big = real(by_precision(real, 1e25, 1e200))
    a, b = poisson(real, 5) / big, noise(real, 25) * big
    assert cg(context, operator_kind, a.astype(real), b)[0] == Status.NOT_FINITE
