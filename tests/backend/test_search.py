"""Where cuBLAS is taken from, with the fake libraries laid out as real installations are."""

import os
import shutil
import sys

import pytest

SCRIPT = """
import ctypes, os, sys
for path in sys.argv[1:]:
    ctypes.CDLL(path)
import numpy as np
np.ones((9, 9)) @ np.ones((9, 9))
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libcublas" in line}, sep="\\n")
"""


@pytest.fixture
def library(compile_c):
    def library(path):
        soname = f"-Wl,-soname,{path.split('/')[-1]}"
        return compile_c(path, "int unused;", "-shared", "-fPIC", soname)

    return library


@pytest.fixture
def install(hoist, library):
    def install(folder, major=13):
        companion = library(f"{folder}/libcublasLt.so.{major}")
        cublas = companion.with_name(f"libcublas.so.{major}")
        shutil.copy(hoist.build / "tests/fake_cuda/libcublas.so.13", cublas)
        return [str(cublas), str(companion)]

    return install


def libraries_used(hoist, *loaded_first, **variables):
    result = hoist.run("--offload=always", sys.executable, "-c", SCRIPT, *loaded_first, **variables)
    assert result.routine("dgemm")["offloaded"] == 1
    return sorted(result.stdout.splitlines())


@pytest.mark.parametrize(
    ("folder", "major"), [("nvidia/cu13/lib", 13), ("nvidia/cublas/lib", 12), ("../..", 12)]
)
def test_the_running_pythons_environment_comes_before_the_loader(
    fake_cuda, install, library, folder, major
):
    packages = "env/lib/python3.12/site-packages"
    extension = library(f"{packages}/some/extension.so")
    expected = sorted(map(os.path.normpath, install(f"{packages}/{folder}", major)))
    assert libraries_used(fake_cuda, extension) == expected


def test_a_copy_in_the_process_comes_first(fake_cuda, install):
    cublas, companion = install("theirs")
    install("conda/lib")
    conda = fake_cuda.folder / "conda"
    assert libraries_used(fake_cuda, cublas, CONDA_PREFIX=conda) == [cublas]
    assert libraries_used(fake_cuda, companion, CONDA_PREFIX=conda) == [cublas, companion]


def test_an_older_driver_gets_the_older_cublas(fake_cuda, install):
    install("conda/lib", 13)
    expected = install("conda/lib", 12)
    assert (
        libraries_used(fake_cuda, CONDA_PREFIX=fake_cuda.folder / "conda", FAKE_CUDA_VERSION=12080)
        == expected
    )


def test_the_working_directory_is_never_searched(fake_cuda, install):
    for folder in (".", "lib", "lib64"):
        install(folder)
    on_loaders_path = str(fake_cuda.build / "tests/fake_cuda/libcublas.so.13")
    assert libraries_used(fake_cuda, CUDA_HOME=".", CONDA_PREFIX=".") == [on_loaders_path]


def test_info_shows_devices_and_libraries(fake_cuda):
    shown = fake_cuda.call("info").stdout
    assert "Fake GPU 1, 4096 MiB, compute capability 8.6" in shown
    assert "fake_cuda/libcuda.so.1 (CUDA 13.0)" in shown
    assert "fake_cuda/libcublas.so.13 (99.1.2)" in shown


def test_cusolver_is_taken_from_beside_cublas_or_lapack_stays(fake_cuda, install, library):
    script = """
import ctypes, sys, numpy as np
ctypes.CDLL(sys.argv[1])
for _ in range(2):
    assert np.linalg.det(np.eye(9) @ np.eye(9)) == 1
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libcusolver" in line})
"""
    packages = "env/lib/python3.12/site-packages"
    command = "--offload=always", sys.executable, "-c", script, library(f"{packages}/some/x.so")
    install(f"{packages}/nvidia/cu13/lib")
    result = fake_cuda.run(*command)
    assert result.routine("dgetrf")["stayed"] == {"no_solver": 2}
    assert result.routine("dgemm")["offloaded"] == 2
    assert result.stderr.count("\n") == 1
    assert "no usable libcusolver.so.12 beside" in result.stderr

    cusolver = fake_cuda.folder / packages / "nvidia/cu13/lib/libcusolver.so.12"
    shutil.copy(fake_cuda.build / "tests/fake_cuda/libcusolver.so.12", cusolver)
    result = fake_cuda.run(*command)
    assert result.routine("dgetrf")["offloaded"] == 2
    assert result.stdout.split() == [str(cusolver)]


def test_info_finds_cusolver_in_the_wheels_of_cuda_12(fake_cuda, install):
    wheels = "env/lib/python3.12/site-packages/nvidia"
    install(f"{wheels}/cublas/lib", 12)
    cusolver = fake_cuda.folder / wheels / "cusolver/lib/libcusolver.so.11"
    cusolver.parent.mkdir(parents=True)
    shutil.copy(fake_cuda.build / "tests/fake_cuda/libcusolver.so.12", cusolver)
    shown = fake_cuda.call("info", VIRTUAL_ENV=fake_cuda.folder / "env").stdout
    assert "cusolver/lib/libcusolver.so.11 (98.1.2)" in shown


def test_info_says_where_it_looked_and_what_to_install(fake_cuda):
    shown = fake_cuda.call("info", FAKE_CUDA_VERSION=12000, CUDA_HOME="/nowhere").stdout
    if "libcublas.so.12" in shown:
        pytest.skip("this machine has cuBLAS 12")
    assert "the loader's path, /nowhere/lib64, /usr/local/cuda/lib64" in shown
    assert "pip install nvidia-cublas" in shown
    assert "will offload nothing" in shown


def test_a_missing_symbol_is_named(fake_cuda, library):
    for name in ("libcublas.so.13", "libcublasLt.so.13"):
        library(f"conda/lib/{name}")
    assert (
        "cublasCreate_v2" in fake_cuda.call("info", CONDA_PREFIX=fake_cuda.folder / "conda").stdout
    )


def test_the_chosen_device_decides_the_routes(fake_cuda):
    script = "import numpy as np\nfor _ in range(7): np.ones((1500, 1500)) @ np.ones((1500, 1500))"
    for devices, is_fast in ("0", True), ("1", False), ("5,0", True):
        result = fake_cuda.run(
            "--device", devices, "taskset", "-c", "0", sys.executable, "-c", script
        )
        assert (result.routine("dgemm")["offloaded"] > 0) == is_fast
