"""The LAPACK calls that are timed: their arguments, and the bytes that must cross the link."""

from dataclasses import dataclass

DTYPES = dict(zip("sdcz", ("float32", "float64", "complex64", "complex128"), strict=True))

# In LAPACK's order. A capital is a flag; (real|complex) is an argument that only one of them takes.
SIZED = "work lwork (|rwork) (|lrwork) iwork liwork"
SVD = "m n a m w u m v k work lwork (|rwork)"
EIGEN = "n a m w (wi|) u m v m"
ARGUMENTS = {
    "getrf": "m n a m pivots",
    "getrs": "N n nrhs a m pivots b m",
    "gesv": "n nrhs a m pivots b m",
    "getri": "n a m pivots work lwork",
    "potrf": "uplo n a m",
    "potrs": "uplo n nrhs a m b m",
    "posv": "uplo n nrhs a m b m",
    "potri": "uplo n a m",
    "trtrs": "uplo N N n nrhs a m b m",
    "trtri": "uplo N n a m",
    "geqrf": "m n a m tau work lwork",
    "orgqr": "m n n a m tau work lwork",
    "ormqr": "L N m nrhs n a m tau b m work lwork",
    "gels": "N m n nrhs a m b m work lwork",
    "gelsd": "m n nrhs a m b m w zero found work lwork (|rwork) iwork",
    "syev": "job uplo n a m w work lwork (|rwork)",
    "syevd": f"job uplo n a m w {SIZED}",
    "syevr": f"job A uplo n a m zero zero n n zero found w v m pivots {SIZED}",
    "sygvd": f"one job uplo n a m b m w {SIZED}",
    "gesdd": f"svd_job {SVD} iwork",
    "gesvd": f"svd_job svd_job {SVD}",
    "geev": f"N job {EIGEN} work lwork (|rwork)",
    "geevx": f"B N job N {EIGEN} found found tau zero u u work lwork (iwork|rwork)",
}
FAMILIES = list(ARGUMENTS)
SPECTRAL = FAMILIES[FAMILIES.index("gelsd") :]

# How many times n x n elements cross, with n right-hand sides and all vectors.
CROSSINGS = dict(
    zip(
        FAMILIES,
        (2, 3, 4, 2, 1, 2.5, 3, 1, 2.5, 1, 2, 1.5, 2.5, 4, 3, 1.5, 1.5, 1.5, 2.5, 3, 3, 2, 3),
        strict=True,
    )
)


@dataclass(frozen=True)
class Case:
    precision: str
    family: str
    m: int
    n: int
    nrhs: int
    job: str = "V"
    uplo: str = "L"
    runs: int = 3

    @property
    def routine(self) -> str:
        name = self.family
        if self.precision in "cz":
            name = {"or": "un", "sy": "he"}.get(name[:2], name[:2]) + name[2:]
        return self.precision + name

    @property
    def link_seconds(self) -> float:
        size = {"s": 4, "d": 8, "c": 8, "z": 16}[self.precision]
        return CROSSINGS[self.family] * self.m * self.n * size / 50e9


def square(precision: str, family: str, n: int, runs: int = 3) -> Case:
    return Case(precision, family, n, n, n, runs=runs)
