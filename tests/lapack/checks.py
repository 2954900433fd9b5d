"""Run under Hoist as `checks.py CHECK ORDER TYPES`: uses SciPy's LAPACK, and checks the results."""

import sys
import zlib

import numpy as np
import scipy.linalg as sl
from matrices import (
    SPECTRA,
    adjoint,
    assert_equal_to_rounding,
    assert_orthonormal,
    assert_small,
    assert_solves,
    definite,
    gaussian,
    norm,
    poisoned,
    rng,
    wide,
    with_eigenvalues,
    with_singular_values,
)


def lapack(name, dtype, *arguments, **keywords):
    """Expects an info of 0, and returns the rest."""
    if dtype in "FD":
        name = name.replace("sy", "he").replace("orgqr", "ungqr").replace("ormqr", "unmqr")
    *results, info = sl.get_lapack_funcs(name, dtype=dtype)(*arguments, **keywords)
    assert info == 0, (name, info)
    return results if len(results) > 1 else results[0]


def badly_scaled(n, dtype):
    return np.geomspace(1e-5, 1e5, n).astype(dtype)[rng.permutation(n)]


def lu(n, dtype):
    for rows, columns in (n, n // 2 + 1), (n // 2 + 1, n), (n, n):
        a = gaussian(rows, columns, dtype) * badly_scaled(rows, dtype)[:, None]
        factors, pivots = lapack("getrf", dtype, a)
        order = len(pivots)
        lower = np.tril(factors[:, :order], -1) + np.eye(rows, order)
        assert np.abs(lower).max() <= 1.5
        product = lower @ np.triu(factors[:order])
        for i in reversed(range(order)):
            product[[i, pivots[i]]] = product[[pivots[i], i]]
        assert_equal_to_rounding(product, a, dtype)
    b = gaussian(n, n - 1, dtype)
    for trans, matrix in enumerate((a, a.T, adjoint(a))):
        assert_solves(matrix, lapack("getrs", dtype, factors, pivots, b, trans=trans), b)
    assert_solves(a, lapack("gesv", dtype, a, b)[2], b)
    inverse = lapack("getri", dtype, factors, pivots)
    assert_small(wide(inverse) @ a - np.eye(n), norm(a) * norm(inverse), dtype)


def cholesky(n, dtype):
    scales = np.sqrt(badly_scaled(n, dtype))
    a, b = definite(n, dtype) * scales * scales[:, None], gaussian(n, n + 1, dtype)
    for lower in 0, 1:
        given = poisoned(a, lower)
        stored = lapack("potrf", dtype, given, lower=lower, clean=0)
        assert (np.isnan(stored) == np.isnan(given)).all()
        factor = np.nan_to_num(stored)
        left = wide(factor if lower else adjoint(factor))
        assert_equal_to_rounding(left @ adjoint(left), a, dtype)
        assert_solves(a, lapack("potrs", dtype, stored, b, lower=lower), b)
        assert_solves(a, lapack("posv", dtype, given, b, lower=lower)[1], b)
        assert_solves(factor.T, lapack("trtrs", dtype, stored, b, lower=lower, trans=1), b)
        assert_solves(factor, np.nan_to_num(lapack("trtri", dtype, stored, lower=lower)), np.eye(n))
        half = np.nan_to_num(lapack("potri", dtype, stored, lower=lower))
        inverse = wide(half + adjoint(half) - np.diag(half.diagonal()))
        assert_small(inverse @ a - np.eye(n), norm(a) * norm(inverse), dtype)


def qr(n, dtype):
    shape = n + n // 3, n
    faint = gaussian(*shape, dtype)
    faint[:, n // 2] *= np.sqrt(np.finfo(dtype).tiny) / 1000
    hard = (with_singular_values(*shape, dtype, kind)[0] for kind in ("graded", "deficient"))
    for a in faint, np.ones(shape, dtype), *(a * badly_scaled(n, dtype) for a in hard):
        factors, tau, _ = lapack("geqrf", dtype, a, lwork=64 * n)
        r = np.triu(factors)
        factors[np.triu_indices(n)] = np.nan
        q = lapack("orgqr", dtype, factors, tau, lwork=64 * n)[0]
        assert_orthonormal(q)
        sizes = np.abs(a).sum(axis=0) + np.finfo(dtype).tiny
        assert_small((wide(q) @ r[:n] - a) / sizes, 1, dtype)
        assert_equal_to_rounding(
            lapack("ormqr", dtype, "L", "N", factors, tau, r, 64 * n)[0], a, dtype
        )


def least_squares(n, dtype):
    for shape in (2 * n, n), (n, n), (n, n + n // 2):
        for kind, rank in ("plain", n), ("deficient", n // 2):
            a, values = with_singular_values(*shape, dtype, kind)
            expected = adjoint(wide(a)) @ gaussian(shape[0], 3, dtype)
            b = (a @ expected).astype(dtype)
            x, _, found, singular_values = sl.lstsq(a, b, cond=1e-3)
            assert found == rank
            assert_equal_to_rounding(singular_values[None], values[None], dtype)
            assert_equal_to_rounding(x, expected, dtype)
            levels = int(np.log2(n / 26)) + 1
            least = 2 * n + 3 * n if dtype in "FD" else n * (65 + 8 * levels) + 26**2
            sizes = (n * (n + 200), 64 * n) if dtype in "FD" else (64 * n,)
            room = np.full((max(shape), 3), np.nan, dtype)
            room[: len(b)] = b
            assert lapack("gelsd", dtype, a, room, least, *sizes, cond=1e-3)[2] == rank
            if rank == n:
                x = lapack("gels", dtype, a, room)[1][: shape[1]]
                assert_equal_to_rounding(x, expected, dtype)


def assert_eigenpairs(a, values, vectors):
    assert_orthonormal(vectors)
    assert_small(wide(a) @ vectors - vectors * values, norm(a), a.dtype)


def symmetric(n, dtype):
    for lower, (kind, driver) in enumerate(zip(SPECTRA, ("ev", "evd", "evr", "evd"), strict=True)):
        signs = np.where(np.arange(n) % 3, 1, -1)
        expected = np.sort(1e-9 * SPECTRA[kind](n, float(np.finfo(dtype).eps)) * signs)
        a = with_eigenvalues(expected, dtype)
        options = {"lower": lower % 2, "check_finite": False, "driver": driver}
        values, vectors = sl.eigh(poisoned(a, lower % 2), **options)
        assert_eigenpairs(a, values, vectors)
        assert_equal_to_rounding(values[None], expected[None], dtype)
    a = with_eigenvalues(np.arange(n, dtype=float), dtype)
    for subset in {"subset_by_index": (3, 9)}, {"subset_by_value": (2.5, 9.5)}:
        values, vectors = sl.eigh(a, **subset)
        assert list(values.round()) == list(range(3, 10))
        assert_eigenpairs(a, values, vectors)
    b = definite(n, dtype)
    for problem in 1, 2, 3:
        values, x = sl.eigh(a, b, type=problem, lower=problem % 2, driver="gvd")
        first, second = (wide(b), wide(a)) if problem == 3 else (wide(a), wide(b))
        residual = (
            a @ wide(x) - second @ x * values if problem == 1 else first @ (second @ x) - x * values
        )
        assert_small(residual, norm(a) * norm(x) * 100, dtype)


def svd(n, dtype):
    shapes = (n, n), (n + n // 2, n), (n, n + 1), (n, n)
    for i, (kind, shape) in enumerate(zip(SPECTRA, shapes, strict=True)):
        a, expected = with_singular_values(*shape, dtype, kind)
        a *= 1e9
        u, values, vh = sl.svd(a, full_matrices=i % 2, lapack_driver=("gesdd", "gesvd")[i // 2])
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
        assert_equal_to_rounding(wide(u[:, :n]) * values @ vh[:n], a, dtype)
        assert np.abs(values / 1e9 - expected).max() < 200 * np.finfo(dtype).eps
    assert np.linalg.matrix_rank(a) == n // 2
    assert_equal_to_rounding(a @ sl.pinv(a) @ a, a, dtype)


def nonsymmetric(n, dtype):
    plain = gaussian(n, n, dtype)
    powers = 2.0 ** rng.integers(-8, 8, n)
    defective = np.eye(n) + np.eye(n, k=1)
    defective[-1, 0] = 1e-30
    for scaled, a in enumerate((plain, plain * powers / powers[:, None], defective, 0 * plain)):
        a = a.astype(dtype)
        values, vectors = sl.eig(a)
        assert_small(wide(a) @ vectors - vectors * values, norm(a) * norm(vectors) or 1, dtype)
        assert np.abs(np.linalg.norm(wide(vectors), axis=0) - 1).max() < 50 * np.finfo(dtype).eps
        sizes = np.abs(vectors)
        largest_real = np.where(vectors.imag == 0, sizes, 0).max(axis=0)
        assert (largest_real >= sizes.max(axis=0) * (1 - 1e-5)).all()
        if dtype in "fd":
            pairs = np.flatnonzero(values.imag > 0)
            assert (values[pairs + 1] == values[pairs].conj()).all()
        if scaled == 1:
            distances = np.abs(values[:, None] - sl.eigvals(plain)).min(axis=1)
            assert distances.max() < 1e3 * n * np.finfo(dtype).eps


def hand_over(n, dtype):
    """What a device factored is read by routines that stay on the CPU."""
    a, b = gaussian(n, n, dtype) + n * np.eye(n, dtype=dtype)[::-1], gaussian(n, 1, dtype)
    factors, pivots = lapack("getrf", dtype, a)
    assert lapack("gecon", dtype, factors, norm(a)) > 0.1
    y = sl.get_blas_funcs("trsv", dtype=dtype)(
        factors, sl.get_lapack_funcs("laswp", dtype=dtype)(b, pivots)[:, 0], lower=1, diag=1
    )
    assert_solves(a, sl.get_blas_funcs("trsv", dtype=dtype)(factors, y)[:, None], b)
    factors, tau, work = lapack("geqrf", dtype, a, lwork=n)
    assert work[0] == lapack("geqrf", dtype, a, lwork=-1)[2][0]
    x = wide(b[:, 0])
    for i in range(n):
        v = np.concatenate(([1], factors[i + 1 :, i]))
        x[i:] -= tau[i].conj() * v * np.vdot(v, x[i:])
    assert_solves(a, sl.get_blas_funcs("trsv", dtype=dtype)(factors, x)[:, None], b)


def bad_input(n, dtype):
    """Prints all that a program can see, which must be the same without Hoist."""
    twin_rows, twin_columns, zero_column = (gaussian(n, n, dtype) for _ in range(3))
    twin_rows[n // 3] = twin_rows[n // 2]
    twin_columns[:, n // 2] = twin_columns[:, n // 3]
    zero_column[:, n - 3] = 0
    cases = [("getrf", a) for a in (twin_rows, twin_columns, zero_column, np.ones((n, n), dtype))]
    symmetric_part = gaussian(n, n, dtype)
    symmetric_part = (symmetric_part + adjoint(symmetric_part)) / n + np.eye(n, dtype=dtype)
    for column in 1, n - 2:
        indefinite = symmetric_part.copy()
        indefinite[column, column - 1] = indefinite[column - 1, column] = 2
        cases.append(("potrf", indefinite))
    cases += [("potrf", np.ones((n, n), dtype)), ("trtri", zero_column)]
    for value in np.nan, np.inf:
        a = symmetric_part.copy()
        a[n // 2, n - 5] = a[n - 5, n // 2] = value
        cases += [("getrf", a), ("potrf", a), ("geqrf", a), ("trtri", a)]
    cases.append(("getrf", symmetric_part * np.finfo(dtype).tiny))
    cases.append(("getrf", twin_rows * np.where(np.arange(n) == n - 1, 1e6, 1).astype(dtype)))
    for _ in range(12):
        thin = wide(gaussian(n, n - 1, dtype))
        cases.append(
            (
                "potrf",
                np.einsum("ik,jk", thin, thin.conj()).astype(dtype) if n < 100 else -symmetric_part,
            )
        )
    cases.append(("gels", twin_columns * badly_scaled(n, dtype)))
    for name, a in cases:
        right_side = [a[:, :1]] if name == "gels" else []
        first, *_, info = sl.get_lapack_funcs(name, dtype=dtype)(a, *right_side)
        print(name, info, zlib.crc32(first.tobytes()))


if __name__ == "__main__":
    for letter in sys.argv[3]:
        globals()[sys.argv[1]](int(sys.argv[2]), letter)
