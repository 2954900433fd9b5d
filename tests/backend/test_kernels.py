"""Compiling Hoist's own kernels, and the cache on disk."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import TESTS, cache_value, has_gpu, has_opencl_gpu

# With a third argument, a shape that takes the screen in both of its passes.
PROGRAM = """
#include <hoist.h>
int main(int argc, char **argv) {
    static double numbers[300 * 1000] = {1, 3};
    hoist_type type = *argv[2] == 'd' ? HOIST_DOUBLE : HOIST_FLOAT;
    int dimension = argc > 3 ? atoi(argv[3]) : 1, k = argc > 3 ? 300 : 1;
    hoist_matrix points = hoist_host_matrix(type, numbers, dimension, 1000, dimension);
    hoist_matrix centroids = hoist_host_matrix(type, numbers + 2, dimension, k, dimension);
    hoist_context *context;
    double inertia;
    if (hoist_open(atoi(argv[1]), 0, &context) ||
        hoist_kmeans_assign(context, points, centroids, 0, &inertia))
        printf("%s", hoist_last_error()->message);
    else
        printf("%g", inertia);
}
"""
CUDA, OPENCL = "1", "2"


@pytest.fixture
def assign(build, compile_c, tmp_path):
    library = build / "lib/libhoist.so"
    flags = f"-I{TESTS.parent}/include", library, f"-Wl,-rpath,{library.parent}"
    program = compile_c("user", PROGRAM, *flags)
    shutil.copytree(build / "tests/fake_cuda", tmp_path / "fakes")
    defaults = {
        "LD_LIBRARY_PATH": tmp_path / "fakes",
        "XDG_CACHE_HOME": tmp_path / "cache",
        "FAKE_NVRTC_LOG": tmp_path / "log",
    }

    def assign(*arguments, **variables):
        """What it prints, and the options of each compilation."""
        (tmp_path / "log").write_text("")
        variables = {name: str(value) for name, value in (defaults | variables).items()}
        run = subprocess.run(
            [program, *(arguments or (CUDA, "d"))],
            env={"PATH": os.environ["PATH"], **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert (run.returncode, run.stderr) == (0, "")
        return run.stdout, (tmp_path / "log").read_text().splitlines()

    return assign


def cached(tmp_path):
    return sorted((tmp_path / "cache/hoist").iterdir())


def test_each_precision_is_compiled_once(assign, tmp_path):
    inertia, (options,) = assign()
    assert inertia == "10"
    assert "--gpu-architecture=sm_90 " in options
    assert assign() == ("10", [])
    assert len(assign(CUDA, "s")[1]) == 1
    assert len(cached(tmp_path)) == 2


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b"?" + b[1:]])
def test_a_damaged_file_is_replaced(assign, tmp_path, damage):
    first = assign()
    (file,) = cached(tmp_path)
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    assert assign() == first
    assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_only_time(assign, tmp_path):
    (tmp_path / "cache").write_text("")
    for inertia, compilations in assign(), assign():
        assert (inertia, len(compilations)) == ("10", 1)


@pytest.mark.parametrize("unusable", ["", "relative"])
def test_the_default_folder(assign, tmp_path, unusable):
    assign(XDG_CACHE_HOME=unusable, HOME=tmp_path)
    assert len(list((tmp_path / ".cache/hoist").iterdir())) == 1


def test_a_card_that_is_newer_than_nvrtc_gets_ptx(assign):
    assign()
    inertia, (options,) = assign(FAKE_NVRTC_IS_OLD=1)
    assert inertia == "10"
    assert "--gpu-architecture=compute_86 " in options


def test_a_failure_gives_the_first_line_of_the_log(assign, tmp_path):
    message, _ = assign(FAKE_NVRTC_FAILS=1)
    assert "nvrtcCompileProgram" in message
    assert message.endswith("error: injected")
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(("precision", "dimension", "files"), [("s", "200", 3), ("d", "17", 2)])
def test_the_real_nvrtc_compiles_them(assign, build, tmp_path, precision, dimension, files):
    nvrtc = Path(cache_value(build, "CUDA_INCLUDE")).parent / "lib64/libnvrtc.so.13"
    if not nvrtc.exists():
        pytest.skip("needs the CUDA toolkit")
    (tmp_path / "fakes" / nvrtc.name).unlink()
    for library in nvrtc.parent.glob("libnvrtc*.so.*"):
        (tmp_path / "fakes" / library.name).symlink_to(library)
    # The fake driver cannot run a real binary, so only the files count.
    assign(CUDA, precision, dimension)
    assert [file.read_bytes()[:4] for file in cached(tmp_path)] == [b"\x7fELF"] * files


@pytest.mark.parametrize(("backend", "is_there"), [(CUDA, has_gpu), (OPENCL, has_opencl_gpu)])
def test_a_card_runs_what_was_cached(assign, build, tmp_path, backend, is_there):
    if not is_there(build):
        pytest.skip("needs a GPU")
    real = {"LD_LIBRARY_PATH": "", **os.environ, "XDG_CACHE_HOME": tmp_path / "cache"}
    assert assign(backend, "d", **real)[0] == "10"
    written = [file.stat().st_ino for file in cached(tmp_path)]
    assert assign(backend, "d", **real)[0] == "10"
    assert [file.stat().st_ino for file in cached(tmp_path)] == written != []
