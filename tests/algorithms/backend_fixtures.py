"""A plugin, since a second conftest.py would hide the one that other tests import."""

import contextlib
import functools

import numpy as np
import pytest
from conftest import has_gpu
from libhoist import Context
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session")
def open_backend(build):
    """The tests share a context, so that each kernel is compiled once."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(
            lambda backend: stack.enter_context(Context(build / "lib/libhoist.so", backend))
        )


@pytest.fixture(scope="module")
def one_thread():
    """The workers already fill the cores."""
    with threadpool_limits(1):
        yield


@pytest.fixture(params=["host", "opencl", "cuda"])
def context(request, build, open_backend, one_thread):
    if request.param == "cuda" and not has_gpu(build):
        pytest.skip("needs a GPU")
    return open_backend(request.param)


@pytest.fixture
def large(context):
    return context.backend == "cuda"


@pytest.fixture(params=[np.float32, np.float64], ids=["float", "double"])
def real(request):
    return request.param


@pytest.fixture(params=["dense", "sparse", "callback"])
def operator_kind(request):
    return request.param
