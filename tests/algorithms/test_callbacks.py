import itertools
from ctypes import byref, c_double

import numpy as np
import pytest
from libhoist import Callback, HoistError, Status
from operators import noise, poisson

pytest_plugins = ["backend_fixtures"]

SIDE = 7
ORDER = SIDE**2


@pytest.fixture(params=["cg", "lsqr", "trace", "logdet"])
def method(request):
    return request.param


@pytest.fixture
def matrix(real):
    return poisson(real, SIDE, shift=4)


@pytest.fixture
def run(context, real, method, matrix):
    """Runs the method with a callback that calls `before` and then multiplies."""
    stored = context.sparse(matrix)

    def run(before=lambda *product: None, multiply=None):
        def callback(*product):
            before(*product)
            (multiply or (lambda *product: context.multiply(stored, *product)))(*product)

        a = Callback(real, matrix.shape, callback)
        if method == "trace":
            return context.trace(a, np.sqrt, probes=5, degree=8).estimate
        if method == "logdet":
            return context.logdet(a, probes=5, degree=8).estimate
        x = context.vector(np.zeros(ORDER, real))
        getattr(context, method)(a, context.vector(noise(real, ORDER)), x)
        return context.download(x)

    return run


def test_it_is_asked_only_for_what_the_header_says(run, method):
    calls = []
    run(lambda transposed, x, y: calls.append((transposed, x.rows, y.rows, x.columns, y.columns)))
    transposes, x_rows, y_rows, x_columns, y_columns = zip(*calls, strict=True)
    assert set(transposes) == ({False, True} if method == "lsqr" else {False})
    assert set(x_rows + y_rows) == {ORDER}
    assert x_columns == y_columns
    assert (max(x_columns) > 1) == (method in ("trace", "logdet"))


def test_it_may_multiply_on_the_host(context, run, matrix):
    def through_the_host(_transposed, x, y):
        context.upload(y, matrix @ context.download(x))

    np.testing.assert_allclose(run(multiply=through_the_host), run(), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("status", [Status.SINGULAR, Status.NOT_CONVERGED])
def test_its_failure_ends_the_method(run, status):
    calls = []
    expected = run(lambda *product: calls.append(product))
    for failing in 0, 1, 4, len(calls) - 1:
        counter = itertools.count()

        def fail(*_product, counter=counter, failing=failing):
            if next(counter) == failing:
                raise HoistError(status)

        with pytest.raises(HoistError) as failure:
            run(fail)
        assert failure.value.status == status
        assert next(counter) == failing + 1
    np.testing.assert_array_equal(run(), expected)


def test_a_product_that_turns_to_nan(context, run, matrix):
    counter = itertools.count()

    def spoil_the_fourth(_transposed, x, y):
        context.upload(y, np.nan if next(counter) == 3 else matrix @ context.download(x))

    with pytest.raises(HoistError) as failure:
        run(multiply=spoil_the_fourth)
    assert failure.value.status == Status.NOT_FINITE


def test_it_may_call_functions_that_use_scratch_memory(context, real, run, matrix):
    other, counter = context.sparse(3 * matrix), itertools.count(1)
    points = noise(real, 900).reshape(300, 3)

    def work(*_product):
        call = next(counter)
        if call > 4:
            return
        # Each call needs more than the last, so that scratch memory has to move.
        whole = context.vector(noise(real, 50_000 * call))
        backwards = context.slice(whole, whole.length - 1, whole.length // 2, -2)
        context.call("nrm2", backwards, byref(c_double()))
        context.download(backwards)
        context.free(whole)
        tall = noise(real, 400 * call).reshape(-1, 4)
        operands = tall, tall[:, :1], tall[:4, :1]
        context.call("least_squares", *map(context.matrix, operands))
        b, x = context.vector(noise(real, ORDER, call)), context.vector(np.zeros(ORDER, real))
        context.cg(other, b, x, jacobi=True)
        context.lsqr(other, b, x)
        context.logdet(other, probes=4 * call)
        context.kmeans(points, np.empty((call, 3), real))

    np.testing.assert_array_equal(run(work), run())
