"""What a C program is told when a library, a symbol or double precision is missing."""

import os
import shutil
import subprocess

import pytest
from conftest import TESTS, installed

PROGRAM = """
#include <hoist.h>
int main(int argc, char **argv) {
    hoist_context *context;
    hoist_matrix a;
    hoist_vector x, y;
    hoist_sparse *s;
    int zero = 0;
    float one = 1;
    hoist_sparse_arrays arrays = {HOIST_TRIPLETS, HOIST_FLOAT, HOIST_INT32, 1, 1, 1,
                                  0, &zero, &zero, &one};
    (void)(hoist_open(atoi(argv[1]), 0, &context) ||
           hoist_matrix_create(context, HOIST_FLOAT, 1, 1, &a) ||
           hoist_vector_create(context, HOIST_FLOAT, 1, &x) ||
           hoist_vector_create(context, HOIST_FLOAT, 1, &y) ||
           hoist_sparse_create(context, &arrays, &s) ||
           hoist_spmv(context, HOIST_NO_TRANS, hoist_real(1), s, x, hoist_real(0), y) ||
           hoist_qr(context, a, x) ||
           hoist_sparse_solve(context, HOIST_SPARSE_QR, s, x, y) ||
           hoist_kmeans_assign(context, a, a, 0, 0) ||
           hoist_vector_create(context, HOIST_DOUBLE, 1, &y));
    printf("%s; %s", hoist_strerror(hoist_last_error()->status), hoist_last_error()->message);
}
"""
BACKENDS = {"cuda": "1", "opencl": "2", "host": "3"}


@pytest.fixture
def outcome(build, compile_c, tmp_path):
    library = build / "lib/libhoist.so"
    program = compile_c("user", PROGRAM, f"-I{TESTS.parent}/include", library)

    def outcome(backend, **variables):
        folders = f"{tmp_path}:{library.parent}:{os.environ.get('LD_LIBRARY_PATH', '/')}"
        variables |= {"LD_LIBRARY_PATH": folders, "CONDA_PREFIX": "", "VIRTUAL_ENV": ""}
        if backend == "cuda":
            variables["XDG_CACHE_HOME"] = str(tmp_path)
        command = [program, BACKENDS[backend]]
        run = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        assert (run.returncode, run.stderr) == (0, "")
        return run.stdout

    return outcome


@pytest.mark.parametrize(
    ("backend", "library", "function", "symbol"),
    [
        ("cuda", "libcuda.so.1", "hoist_open", "cuInit"),
        ("opencl", "libclblast.so.1", "hoist_open", "CLBlastSGemmTempBufferSize"),
        ("host", "libblas.so.3", "hoist_open", "sgemm_"),
        ("host", "liblapack.so.3", "hoist_qr", "sgetrf_"),
        ("host", "libspqr.so.4", "hoist_sparse_solve", "cholmod_l_start"),
    ],
)
def test_a_missing_symbol_is_named(outcome, compile_c, backend, library, function, symbol):
    compile_c(library, "int unused;", "-shared", "-fPIC")
    message = outcome(backend)
    assert message.startswith(f"a library is missing; {function}: ")
    assert library in message
    assert symbol in message


@pytest.mark.parametrize(
    ("library", "function"),
    [
        ("libcusparse.so.12", "hoist_spmv"),
        ("libcusolver.so.12", "hoist_qr"),
        ("libnvrtc.so.13", "hoist_kmeans_assign"),
    ],
)
def test_a_missing_library_is_named_when_it_is_first_needed(
    outcome, build, tmp_path, library, function
):
    shutil.copytree(build / "tests/fake_cuda", tmp_path, dirs_exist_ok=True)
    assert outcome("cuda") == "success; "
    (tmp_path / library).unlink()
    assert outcome("cuda").startswith(f"a library is missing; {function}: no usable {library}")


def test_a_device_without_fp64_refuses_doubles(outcome, build):
    layer = installed(build / "tests/libodd_opencl.so")
    message = outcome("opencl", OPENCL_LAYERS=str(layer), ODD_OPENCL_NO_FP64="1")
    assert message.startswith("the device has no double precision; hoist_vector_create: 'type'")
