"""Run under Hoist as `largest.py CHECK ORDER`: checks a huge factorisation with level 2 alone."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from checks import lapack
from scipy.linalg.blas import ssymv, strmv


def uniform(n, dtype="f", diagonal=0):
    a = np.empty((n, n), dtype, order="F")

    def fill(seed, part):
        np.random.default_rng(seed).random(out=part, dtype=dtype)
        part -= 0.5

    list(ThreadPoolExecutor().map(fill, range(64), np.array_split(a.T, 64)))
    a[np.diag_indices(n)] += diagonal
    return a


def probes(n):
    """An index that overflows spoils the last columns first."""
    return np.random.default_rng(1).standard_normal(n, "f"), np.eye(1, n, n - 1, "f")[0]


def assert_agree(computed, expected):
    for ours, theirs in zip(computed, expected, strict=True):
        error = np.abs(ours - theirs).max() / np.median(np.abs(theirs))
        assert error < 0.1, error


def getrf(n):
    a = uniform(n)
    expected = np.array([a @ x for x in probes(n)])
    factors, pivots = lapack("getrf", "f", a, overwrite_a=1)
    for i, pivot in enumerate(pivots):
        expected[:, [i, pivot]] = expected[:, [pivot, i]]
    assert_agree([strmv(factors, strmv(factors, x), lower=1, diag=1) for x in probes(n)], expected)


def potrf(n):
    a = uniform(n, diagonal=np.sqrt(n))
    expected = [ssymv(1, a, x) for x in probes(n)]
    u = lapack("potrf", "f", a, overwrite_a=1, clean=0)
    assert_agree([strmv(u, strmv(u, x), trans=1) for x in probes(n)], expected)


def trtrs(n):
    a, b = uniform(n, diagonal=np.sqrt(n)), probes(n)[0]
    x = lapack("trtrs", "f", a, np.tile(b, (8, 1)).T, lower=1)
    assert_agree([strmv(a, x[:, -1], lower=1)], [b])


def factor_qr(n):
    a = uniform(n)
    expected = [a @ x for x in probes(n)]
    factors, tau, _ = lapack("geqrf", "f", a, lwork=64 * n, overwrite_a=1)
    return factors, tau, [strmv(factors, x) for x in probes(n)], expected


def orgqr(n):
    factors, tau, by_r, expected = factor_qr(n)
    q = lapack("orgqr", "f", factors, tau, lwork=64 * n, overwrite_a=1)[0]
    assert_agree([q @ y for y in by_r], expected)


def ormqr(n):
    factors, tau, by_r, expected = factor_qr(n)
    c = np.zeros((n, n), "f", order="F")
    c[:, -2:] = np.transpose(by_r)
    c = lapack("ormqr", "f", "L", "N", factors, tau, c, 64 * n, overwrite_c=1)[0]
    assert_agree(c[:, -2:].T, expected)


def syevd(n):
    a = uniform(n)
    expected = [ssymv(1, a, x) for x in probes(n)]
    values, vectors = lapack("syevd", "f", a, overwrite_a=1)
    assert_agree([vectors @ (values * (x @ vectors)) for x in probes(n)], expected)


def gesdd(n):
    a = uniform(n, "d")
    u, values, vh = np.linalg.svd(a)
    assert_agree([u @ (values * (vh @ x)) for x in probes(n)], [a @ x for x in probes(n)])


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]))
