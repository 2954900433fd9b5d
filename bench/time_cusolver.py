"""The time of cuSOLVER's own best accurate route for a square case, on resident matrices."""

import ctypes
import importlib
import math
import os
import time
from collections.abc import Callable
from typing import Any

from lapack_cases import Case

cupy: Any = importlib.import_module("cupy")

# The routines that make up each of LAPACK's, where that is not the one of its own name.
PARTS = {
    "gesv": "getrf getrs",
    "getri": "getrs",
    "posv": "potrf potrs",
    "gels": "geqrf ormqr trtrs",
    "gelsd": "svd",
    "gesdd": "svd",
    "gesvd": "svd",
    "syev": "syevd",
    "syevr": "syevd",
    "geevx": "geev",
}
DATA_TYPES = {
    "s": (0, 0),
    "d": (1, 1),
    "c": (4, 0),
    "z": (5, 1),
}  # the element's, and its real part's
LOWER, LEFT, PLAIN, NON_UNIT, VECTORS = 0, 0, 0, 0, 1


def native(value: Any) -> Any:
    if isinstance(value, cupy.ndarray):
        return ctypes.c_void_p(value.data.ptr)
    return ctypes.c_int64(value) if isinstance(value, int) else value


class Card:
    def __init__(self, random_matrix: Callable[[int, int, str], Any]) -> None:
        self.random_matrix = random_matrix
        self.library = ctypes.CDLL(os.environ.get("CUSOLVER", "libcusolver.so.12"))
        self.info = cupy.zeros(1, "i")
        self.handle, self.params = ctypes.c_void_p(), ctypes.c_void_p()
        self.invoke("Create", ctypes.byref(self.handle))
        self.invoke("CreateParams", ctypes.byref(self.params))
        self.known: dict[tuple[str, str, int], float] = {}
        self.resident: tuple[tuple[str, int], Any] = (("", 0), None)

    def invoke(self, name: str, *arguments: Any) -> float:
        function = getattr(self.library, "cusolverDn" + name)
        seconds, status = self.timed(lambda: function(*map(native, arguments)))
        if status or int(self.info[0]):
            raise SystemExit(f"{name} gave status {status} and info {self.info[0]}")
        return seconds

    @staticmethod
    def timed(action: Callable[[], Any]) -> tuple[float, Any]:
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        result = action()
        cupy.cuda.Device().synchronize()
        return time.perf_counter() - start, result

    def generic(self, name: str, *arguments: Any, sizing: Any = None, last: Any = None) -> float:
        handles = [self.handle] if name == "trtri" else [self.handle, self.params]
        device, host = ctypes.c_size_t(), ctypes.c_size_t()
        sizes = ctypes.byref(device), ctypes.byref(host)
        self.invoke(f"X{name}_bufferSize", *handles, *(sizing or arguments), *sizes)
        buffers = (
            cupy.empty(device.value + 1, "b"),
            device,
            ctypes.create_string_buffer(host.value + 1),
            host,
        )
        return self.invoke("X" + name, *handles, *arguments, *buffers, self.info, last)

    def typed(self, case: Case, family: str, *arguments: Any) -> float:
        name = Case(case.precision, family, 0, 0, 0).routine.capitalize()
        size = ctypes.c_int()
        self.invoke(name + "_bufferSize", self.handle, *arguments, ctypes.byref(size))
        work = cupy.empty(size.value + 1, self.resident[1].dtype)
        return self.invoke(name, self.handle, *arguments, work, size, self.info)

    def time_part(self, case: Case, part: str) -> float:
        n, (data, real) = case.n, DATA_TYPES[case.precision]
        a, b, u, v = (self.resident[1].copy(order="F") for _ in range(4))
        w, pivots = cupy.zeros(2 * n, a.dtype), cupy.arange(n) // 2 + (n + 1) // 2
        if part[:2] in ("po", "tr") or part in ("getrs", "sygvd"):
            cupy.fill_diagonal(b if part == "sygvd" else a, n)
        if part in ("orgqr", "ormqr"):
            self.generic("geqrf", n, n, data, a, n, data, w, data)
        matrix, sides, handles = (data, a, n), (data, b, n), (self.handle, self.params)
        vectors = data, u, n, data, v, n, data

        def svd() -> float:
            perturbation = ctypes.c_double()
            seconds = self.generic(
                "gesvdp",
                VECTORS,
                1,
                n,
                n,
                *matrix,
                real,
                w,
                *vectors,
                last=ctypes.byref(perturbation),
            )
            if perturbation.value == 0:
                return seconds
            return self.generic("gesvd", ord("S"), ord("S"), n, n, *sides, real, w, *vectors)

        def trtrs() -> float:
            trsm = getattr(cupy.cuda.cublas, case.precision + "trsm")
            one = cupy.ones(1, a.dtype).get()
            arguments = (
                LEFT,
                LOWER,
                PLAIN,
                NON_UNIT,
                n,
                n,
                one.ctypes.data,
                a.data.ptr,
                n,
                b.data.ptr,
                n,
            )
            return self.timed(lambda: trsm(cupy.cuda.device.get_cublas_handle(), *arguments))[0]

        routes: dict[str, Callable[[], float]] = {
            "getrf": lambda: self.generic(
                "getrf", n, n, *matrix, pivots, data, sizing=(n, n, *matrix, data)
            ),
            "getrs": lambda: self.invoke(
                "Xgetrs", *handles, PLAIN, n, n, *matrix, pivots, *sides, self.info
            ),
            "potrf": lambda: self.generic("potrf", LOWER, n, *matrix, data),
            "potrs": lambda: self.invoke(
                "Xpotrs", *handles, LOWER, n, n, *matrix, *sides, self.info
            ),
            "potri": lambda: self.typed(case, "potri", LOWER, n, a, n),
            "trtrs": trtrs,
            "trtri": lambda: self.generic("trtri", LOWER, NON_UNIT, n, *matrix),
            "geqrf": lambda: self.generic("geqrf", n, n, *matrix, data, w, data),
            "orgqr": lambda: self.typed(case, "orgqr", n, n, n, a, n, w),
            "ormqr": lambda: self.typed(case, "ormqr", LEFT, PLAIN, n, n, n, a, n, w, b, n),
            "syevd": lambda: self.generic("syevd", VECTORS, LOWER, n, *matrix, real, w, data),
            "sygvd": lambda: self.typed(case, "sygvd", 1, VECTORS, LOWER, n, a, n, b, n, w),
            "geev": lambda: self.generic("geev", 0, VECTORS, n, *matrix, data, w, *vectors),
            "svd": svd,
        }
        return routes[part]()

    def best_time(self, case: Case) -> float:
        if self.resident[0] != (case.precision, case.n):
            source = cupy.asarray(self.random_matrix(case.n, case.n, case.precision))
            self.resident = (case.precision, case.n), source
        keys = [
            (part, case.precision, case.n) for part in PARTS.get(case.family, case.family).split()
        ]
        for key in keys:
            if key not in self.known:
                self.known[key] = min(self.time_part(case, key[0]) for _ in range(case.runs))
        return math.fsum(self.known[key] for key in keys)
