"""Seeded test matrices, and LAPACK's test ratios. None of it calls a routine that is under test."""

import numpy as np

rng = np.random.default_rng(3)

# LAPACK's testers allow 30 for linear equations and 20 to 50 for eigenproblems.
THRESHOLD = 20

SPECTRA = {
    "plain": lambda n, eps: np.linspace(1, 0.1, n),
    "graded": lambda n, eps: np.geomspace(1, eps, n),
    "clustered": lambda n, eps: 1 - 4 * eps * np.arange(n) - 0.5 * (np.arange(n) > n // 2),
    "deficient": lambda n, eps: np.linspace(1, 0.1, n) * (np.arange(n) < n // 2),
}


def gaussian(rows, columns, dtype):
    values = rng.standard_normal((columns, rows))
    if dtype in "FD":
        values = values + 1j * rng.standard_normal((columns, rows))
    return values.astype(dtype).T


def adjoint(a):
    return a.conj().T


def wide(a):
    return a.astype(np.promote_types(a.dtype, "d"))


def orthonormal(rows, columns, dtype):
    """The first columns of a product of reflections, which is dense enough."""
    q = np.eye(rows, columns, dtype="D" if dtype in "FD" else "d")[rng.permutation(rows)]
    for v in wide(gaussian(rows, 4, dtype)).T:
        q -= np.outer(v, v.conj() @ q) * (2 / np.vdot(v, v).real)
    return q


def with_singular_values(rows, columns, dtype, kind):
    order = min(rows, columns)
    values = SPECTRA[kind](order, float(np.finfo(dtype).eps))
    left, right = orthonormal(rows, order, dtype), orthonormal(columns, order, dtype)
    return np.asfortranarray((left * values) @ adjoint(right), dtype), values


def with_eigenvalues(values, dtype):
    q = orthonormal(len(values), len(values), dtype)
    a = (q * values) @ adjoint(q)
    return np.asfortranarray((a + adjoint(a)) / 2, dtype)


def definite(n, dtype):
    return with_eigenvalues(np.geomspace(1, 1e-2, n), dtype)


def poisoned(a, lower):
    """With NaN in the triangle that is not to be read."""
    used = np.tri(len(a), dtype=bool)
    return np.asfortranarray(np.where(used if lower else used.T, a, np.nan))


def norm(a):
    return float(np.abs(a).sum(axis=0).max())


def assert_small(difference, scale, dtype):
    ratio = norm(difference) / (scale * max(difference.shape) * np.finfo(dtype).eps)
    assert ratio < THRESHOLD, ratio


def assert_equal_to_rounding(computed, expected, dtype):
    assert_small(computed - expected, norm(expected), dtype)


def assert_orthonormal(q):
    assert_small(adjoint(wide(q)) @ q - np.eye(q.shape[1]), len(q) / q.shape[1], q.dtype)


def assert_solves(a, x, b):
    assert_small(wide(a) @ x - b, norm(a) * norm(x) / max(x.shape), x.dtype)
