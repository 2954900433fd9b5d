"""A ctypes binding of hoist.h's iterative methods, for NumPy and SciPy arrays.

As in C, the caller makes the outputs, and only `upload` and `sparse` may copy an array on the host.
"""

import ctypes
import enum
from collections.abc import Callable
from ctypes import POINTER, Structure, byref, c_double, c_int, c_int64, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

BACKENDS = {"cuda": 1, "opencl": 2, "host": 3}
TYPES: dict[np.dtype[Any], int] = {np.dtype(np.float32): 1, np.dtype(np.float64): 2}
INDEX_TYPES: dict[np.dtype[Any], int] = {np.dtype(np.int32): 5, np.dtype(np.int64): 6}
DTYPES = {number: dtype for dtype, number in TYPES.items()}
NO_TRANS, TRANS = 111, 112
CSR = 1

Status = enum.IntEnum(
    "Status",
    "OK BAD_ARGUMENT NO_MEMORY NO_LIBRARY NO_DEVICE SYSTEM_ERROR CUDA_ERROR CUBLAS_ERROR "
    "CUSOLVER_ERROR TOO_LARGE CUSPARSE_ERROR OPENCL_ERROR CLBLAST_ERROR NO_FP64 SINGULAR "
    "NOT_DEFINITE NOT_CONVERGED NOT_FINITE TOO_FEW_POINTS NVRTC_ERROR",
    start=0,
)
Start = enum.IntEnum("Start", "PLUS_PLUS FROM_CENTROIDS FROM_LABELS")
Stop = enum.IntEnum("Stop", "SOLVED LEAST_SQUARES ITERATION_LIMIT ILL_CONDITIONED STAGNATED")


def fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


ARRAY_FIELDS = fields(context=c_void_p, allocation=c_uint64, data=c_void_p, type=c_int)


class Matrix(Structure):
    _fields_ = ARRAY_FIELDS + fields(rows=c_int64, columns=c_int64, ld=c_int64)


class Vector(Structure):
    _fields_ = ARRAY_FIELDS + fields(length=c_int64, stride=c_int64)


class Sparse(c_void_p):
    pass


class Scalar(Structure):
    _fields_ = fields(real=c_double, imaginary=c_double)


class ErrorDetails(Structure):
    _fields_ = fields(
        status=c_int,
        vendor_code=c_int,
        function=ctypes.c_char_p,
        file=ctypes.c_char_p,
        line=c_int,
        message=ctypes.c_char * 768,
    )


class SparseArrays(Structure):
    _fields_ = (
        fields(format=c_int, type=c_int, index_type=c_int)
        + fields(rows=c_int64, columns=c_int64, entries=c_int64)
        + fields(starts=c_void_p, row_indices=c_void_p, column_indices=c_void_p, values=c_void_p)
    )


MULTIPLY = ctypes.CFUNCTYPE(c_int, c_void_p, c_int, Matrix, Matrix, c_void_p)
FUNCTION = ctypes.CFUNCTYPE(c_double, c_double, c_void_p)


class RawOperator(Structure):
    _fields_ = fields(dense=Matrix, sparse=c_void_p, multiply=MULTIPLY, data=c_void_p)


class KmeansOptions(Structure):
    _fields_ = fields(
        start=c_int,
        seed=c_uint64,
        max_iterations=c_int64,
        tolerance=c_double,
        memory_limit=c_uint64,
    )


class CgOptions(Structure):
    _fields_ = fields(
        tolerance=c_double,
        absolute_tolerance=c_double,
        max_iterations=c_int64,
        jacobi=ctypes.c_bool,
        diagonal=POINTER(Vector),
    )


class LsqrOptions(Structure):
    _fields_ = fields(
        damping=c_double,
        a_tolerance=c_double,
        b_tolerance=c_double,
        condition_limit=c_double,
        max_iterations=c_int64,
    )


class TraceOptions(Structure):
    _fields_ = fields(probes=c_int64, degree=c_int64, seed=c_uint64)


class Result(Structure):
    def __repr__(self) -> str:
        return repr({name: getattr(self, name) for name, *_ in self._fields_})


class KmeansResult(Result):
    _fields_ = fields(inertia=c_double, iterations=c_int64)


class SolveResult(Result):
    _fields_ = fields(stop=c_int, iterations=c_int64, residual=c_double, normal_residual=c_double)


class TraceResult(Result):
    _fields_ = fields(estimate=c_double, standard_error=c_double, degree=c_int64)


class HoistError(Exception):
    """`result` is what the method filled in all the same, as it does when it has not converged."""

    def __init__(self, status: Status, message: str = "", result: Any = None) -> None:
        super().__init__(f"{status.name}: {message}")
        self.status, self.message, self.result = status, message, result


@dataclass
class Callback:
    """`multiply(transposed, x, y)` sets y. If it raises HoistError, the method gets the status."""

    dtype: DTypeLike
    shape: tuple[int, int]
    multiply: Callable[[bool, Matrix, Matrix], object]


Operator = Matrix | Sparse | Callback
Points = Matrix | Array


def address(array: Array | None) -> c_void_p:
    return c_void_p(None if array is None else array.ctypes.data)


def as_columns(points: Points) -> Matrix:
    """An array has one point a row, which Hoist sees in place as one a column."""
    if isinstance(points, Matrix):
        return points
    count, dimension = points.shape
    between, within = points.strides
    if points.size and dimension > 1 and within != points.itemsize:
        raise ValueError("the coordinates of a point must be adjacent")
    ld = between // points.itemsize if points.size and count > 1 else max(dimension, 1)
    return Matrix(None, 0, address(points), TYPES[points.dtype], dimension, count, ld)


def labels_for(points: Matrix, labels: Array | None) -> c_void_p:
    if labels is not None and not (
        labels.dtype == np.int32 and labels.shape == (points.columns,) and labels.flags.c_contiguous
    ):
        raise ValueError("the labels must be adjacent int32, one for each point")
    return address(labels)


class Context:
    """The first device of a back end. Closing it frees all of its arrays."""

    def __init__(self, library: Path | str, backend: str) -> None:
        self.backend = backend
        self.library = ctypes.CDLL(str(library))
        self.library.hoist_last_error.restype = POINTER(ErrorDetails)
        self.handle = c_void_p()
        # An exception cannot pass through C, so a callback leaves it here.
        self.raised: list[BaseException] = []
        self.check(self.library.hoist_open(BACKENDS[backend], 0, byref(self.handle)))

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.library.hoist_close(self.handle)
        self.handle = c_void_p()

    def check(self, status: int, result: Result | None = None) -> None:
        if self.raised:
            first, self.raised = self.raised[0], []
            raise first
        if status != Status.OK:
            message = self.library.hoist_last_error().contents.message.decode()
            raise HoistError(Status(status), message, result)

    def call(self, name: str, *arguments: Any, result: Result | None = None) -> None:
        """Calls hoist_NAME with the context first, and with the result, if there is one, last."""
        last = () if result is None else (byref(result),)
        self.check(getattr(self.library, f"hoist_{name}")(self.handle, *arguments, *last), result)

    def wait(self) -> None:
        self.call("wait")

    def matrix(self, array: Array) -> Matrix:
        """A copy on the device. For points of one a row, pass their transpose."""
        made = Matrix()
        self.call("matrix_create", TYPES[array.dtype], *map(c_int64, array.shape), byref(made))
        self.upload(made, array)
        return made

    def vector(self, array: Array) -> Vector:
        made = Vector()
        self.call("vector_create", TYPES[array.dtype], c_int64(len(array)), byref(made))
        self.upload(made, array)
        return made

    def sparse(self, matrix: Any) -> Sparse:
        """A copy on the device of any of SciPy's sparse matrices."""
        csr = matrix.tocsr()
        starts = np.ascontiguousarray(csr.indptr, csr.indices.dtype)
        indices, values = map(np.ascontiguousarray, (csr.indices, csr.data))
        kinds = CSR, TYPES[values.dtype], INDEX_TYPES[indices.dtype]
        pointers = map(address, (starts, None, indices, values))
        arrays, made = SparseArrays(*kinds, *csr.shape, csr.nnz, *pointers), Sparse()
        self.call("sparse_create", byref(arrays), byref(made))
        return made

    def free(self, array: Matrix | Vector | Sparse) -> None:
        self.call(f"{type(array).__name__.lower()}_free", array)

    def upload(self, to: Matrix | Vector, array: Array) -> None:
        shape = (to.length,) if isinstance(to, Vector) else (to.rows, to.columns)
        source = np.asfortranarray(np.broadcast_to(array, shape), DTYPES[to.type])
        if isinstance(to, Vector):
            self.call("vector_upload", to, address(source))
        else:
            self.call("matrix_upload", to, address(source), c_int64(max(to.rows, 1)))

    def download(self, source: Matrix | Vector) -> Array:
        array: Array
        if isinstance(source, Vector):
            array = np.empty(source.length, DTYPES[source.type])
            self.call("vector_download", source, address(array))
        else:
            array = np.empty((source.rows, source.columns), DTYPES[source.type], order="F")
            self.call("matrix_download", source, address(array), c_int64(max(source.rows, 1)))
        return array

    def block(self, matrix: Matrix, row: int, column: int, rows: int, columns: int) -> Matrix:
        view, place = Matrix(), map(c_int64, (row, column, rows, columns))
        self.check(self.library.hoist_block(matrix, *place, byref(view)))
        return view

    def slice(self, vector: Vector, first: int, length: int, step: int) -> Vector:
        view, place = Vector(), map(c_int64, (first, length, step))
        self.check(self.library.hoist_slice(vector, *place, byref(view)))
        return view

    def multiply(self, a: Matrix | Sparse, transposed: bool, x: Matrix, y: Matrix) -> None:
        """y = op(a) x, which is the usual work of a callback."""
        trans = TRANS if transposed else NO_TRANS
        if isinstance(a, Sparse):
            self.call("spmm", trans, Scalar(1), a, x, Scalar(0), y)
        else:
            self.call("gemm", trans, NO_TRANS, Scalar(1), a, x, Scalar(0), y)

    def operator(self, a: Operator) -> RawOperator:
        if isinstance(a, Matrix):
            return RawOperator(dense=a)
        if isinstance(a, Sparse):
            return RawOperator(dense=Matrix(type=TYPES[np.dtype(np.float32)]), sparse=a.value)

        def multiply(_context: int, trans: int, x: Matrix, y: Matrix, _data: int) -> int:
            try:
                a.multiply(trans != NO_TRANS, x, y)
            except HoistError as error:
                return error.status
            except BaseException as error:
                self.raised.append(error)
                return Status.SYSTEM_ERROR
            return Status.OK

        shape = Matrix(type=TYPES[np.dtype(a.dtype)], rows=a.shape[0], columns=a.shape[1])
        return RawOperator(dense=shape, multiply=MULTIPLY(multiply))

    def kmeans(
        self,
        points: Points,
        centroids: Points,
        labels: Array | None = None,
        *,
        start: Start = Start.PLUS_PLUS,
        seed: int = 0,
        max_iterations: int = 300,
        tolerance: float = 1e-4,
        memory_limit: int = 0,
    ) -> KmeansResult:
        """A Matrix has one point or centroid a column; an array, on the host, has one a row."""
        options = KmeansOptions(start, seed, max_iterations, tolerance, memory_limit)
        columns, result = as_columns(points), KmeansResult()
        outputs = as_columns(centroids), labels_for(columns, labels)
        self.call("kmeans", columns, *outputs, byref(options), result=result)
        return result

    def kmeans_assign(
        self, points: Points, centroids: Points, labels: Array | None = None
    ) -> float:
        """Returns the inertia."""
        columns, inertia = as_columns(points), c_double()
        outputs = labels_for(columns, labels), byref(inertia)
        self.call("kmeans_assign", columns, as_columns(centroids), *outputs)
        return inertia.value

    def cg(
        self,
        a: Operator,
        b: Vector,
        x: Vector,
        *,
        tolerance: float = 1e-5,
        absolute_tolerance: float = 0,
        max_iterations: int = 0,
        jacobi: bool = False,
        diagonal: Vector | None = None,
    ) -> SolveResult:
        pointer = None if diagonal is None else ctypes.pointer(diagonal)
        options = CgOptions(tolerance, absolute_tolerance, max_iterations, jacobi, pointer)
        result = SolveResult()
        self.call("cg", self.operator(a), b, x, byref(options), result=result)
        return result

    def lsqr(
        self,
        a: Operator,
        b: Vector,
        x: Vector,
        *,
        damping: float = 0,
        a_tolerance: float = 1e-6,
        b_tolerance: float = 1e-6,
        condition_limit: float = 1e8,
        max_iterations: int = 0,
    ) -> SolveResult:
        options = LsqrOptions(damping, a_tolerance, b_tolerance, condition_limit, max_iterations)
        result = SolveResult()
        self.call("lsqr", self.operator(a), b, x, byref(options), result=result)
        return result

    def trace(
        self,
        a: Operator,
        f: Callable[[float], float],
        *,
        probes: int = 64,
        degree: int = 0,
        seed: int = 0,
    ) -> TraceResult:
        def guarded(eigenvalue: float, _data: int) -> float:
            try:
                return float(f(eigenvalue))
            except BaseException as error:
                self.raised.append(error)
                return np.nan

        options, result = TraceOptions(probes, degree, seed), TraceResult()
        self.call("trace", self.operator(a), FUNCTION(guarded), None, byref(options), result=result)
        return result

    def logdet(
        self, a: Operator, *, probes: int = 64, degree: int = 0, seed: int = 0
    ) -> TraceResult:
        options, result = TraceOptions(probes, degree, seed), TraceResult()
        self.call("logdet", self.operator(a), byref(options), result=result)
        return result
