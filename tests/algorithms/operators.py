"""Matrices with known properties, and the ways to hand one to Hoist."""

import numpy as np
import scipy.sparse as sp
from libhoist import Callback, Status
from outcomes import epsilon, outcome

SHIFT = 0.05


def grid_side(large, operator_kind):
    """Odd, so that no vector fills its last block of threads."""
    if not large:
        return 13
    return 41 if operator_kind == "dense" else 301


def poisson(real, side, shift=SHIFT):
    """The shift keeps the condition number under 170 at any size."""
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return sp.csr_array(sp.kronsum(line, line) + shift * sp.eye_array(side**2), dtype=real)


def with_spectrum(real, values, rows=None, columns=None):
    """A dense matrix with these eigenvalues or, given a shape, these singular values."""
    rng = np.random.default_rng(5)

    def basis(length):
        return np.linalg.qr(rng.standard_normal((length, len(values))))[0]

    if rows is not None:
        return (basis(rows) * values @ basis(columns).T).astype(real)
    vectors = basis(len(values))
    a = vectors * values @ vectors.T
    return ((a + a.T) / 2).astype(real)


def scattered(real, rows, columns, per_row=6):
    rng = np.random.default_rng(6)
    places = np.repeat(np.arange(rows), per_row), rng.integers(columns, size=rows * per_row)
    return sp.csr_array((rng.standard_normal(rows * per_row).astype(real), places), (rows, columns))


def noise(real, length, seed=7):
    return np.random.default_rng(seed).standard_normal(length).astype(real)


def norm(vector):
    """In a type where no square of a double overflows."""
    return float(np.sqrt(np.sum(np.square(vector, dtype=np.longdouble))))


def as_operator(context, operator_kind, a):
    if operator_kind == "dense":
        return context.matrix(a.toarray() if sp.issparse(a) else a)
    stored = context.sparse(sp.csr_array(a))
    if operator_kind == "sparse":
        return stored
    return Callback(a.dtype, a.shape, lambda *product: context.multiply(stored, *product))


def solve(method, context, operator, b, guess, **options):
    """The status, the result and x, having checked that only x changed, and only if it may."""
    on_device, x = context.vector(b), context.vector(guess)
    status, result = outcome(method, operator, on_device, x, **options)
    solution = context.download(x)
    assert context.download(on_device).tobytes() == b.tobytes()
    if status not in (Status.OK, Status.NOT_CONVERGED):
        assert solution.tobytes() == guess.tobytes()
    return status, result, solution


def residual_of(a, b, x):
    """b - a x, and for each element how far rounding in a's precision may move it."""
    wide = x.astype(float)
    return b - a @ wide, 4 * epsilon(a.dtype) * (abs(a) @ abs(wide) + abs(b))


def assert_true_residual(result, a, b, x):
    residual, rounding = residual_of(a, b, x)
    assert abs(result.residual - norm(residual)) <= norm(rounding) + 1e-5 * norm(residual)


def assert_about_as_many(steps, expected):
    assert abs(steps - expected) <= max(2, 0.1 * expected)


def strided(context, values, step):
    """A view that holds the values among NaN, and a check that the NaN are still there."""
    size = abs(step) * len(values) + 2
    whole = context.vector(np.full(size, np.nan, values.dtype))
    view = context.slice(whole, 1 if step > 0 else size - 2, len(values), step)
    context.upload(view, values)
    return view, lambda: np.isnan(context.download(whole)).sum() == size - len(values)
