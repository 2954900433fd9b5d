"""An installation, moved to another place."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import TESTS, output_of

GLIBC = re.compile(r"(lib(c|m|dl|pthread|rt)|ld-linux[-\w]*)\.so\.\d+")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


@pytest.fixture
def install(build, tmp_path):
    def install(name):
        output_of("cmake", "--install", build, "--prefix", tmp_path / "first")
        return (tmp_path / "first").rename(tmp_path / name)

    return install


@pytest.mark.parametrize("name", ["moved", "with spaces", "long" * 60])
def test_the_moved_command_offloads(on_host, install, name):
    on_host.launcher = install(name) / "bin/hoist"
    result = on_host.run(on_host.build / "tests/scenarios", "multiply")
    assert result.routine("dgemm")["offloaded"] == 1
    assert result.stderr == ""


def test_a_path_that_the_loader_cannot_take_is_refused(hoist, install):
    hoist.launcher = install("a:b") / "bin/hoist"
    result = hoist.call("run", "true")
    assert result.status == 1
    assert "a:b" in result.stderr


@pytest.fixture
def example(tmp_path):
    """A copy, so that it can find nothing in the checkout."""
    return shutil.copytree(TESTS.parent / "examples/solve", tmp_path / "solve")


def assert_solves(program):
    heading, solution = output_of(program).splitlines()
    assert re.fullmatch(r"Hoist 0\.1\.0 on .+ \((cuda|opencl|host)\)", heading)
    assert solution == "x = 2.000, y = 3.000, z = -1.000"


@pytest.mark.parametrize("compiler", ["cc -std=c11", "c++ -std=c++11 -x c++"])
def test_pkg_config(install, example, compiler):
    prefix = install("moved")
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "hoist"], env=environment, text=True
    )
    command = [*compiler.split(), *STRICT, "solve.c", "-o", "solve", *flags.split()]
    subprocess.run([*command, f"-Wl,-rpath,{prefix}/lib"], cwd=example, check=True)
    assert_solves(example / "solve")


@pytest.mark.parametrize("language", ["C", "CXX"])
def test_find_package(install, example, language):
    options = f"-DCMAKE_PREFIX_PATH={install('moved')}", f"-DSOLVE_LANGUAGE={language}"
    output_of("cmake", "-S", example, "-B", example / "build", *options)
    assert f"Building {language} object" in output_of("cmake", "--build", example / "build")
    assert_solves(example / "build/solve")


def exports_of(library):
    listing = output_of("nm", "-D", "--defined-only", library)
    return sorted(line.split()[-1] for line in listing.splitlines())


def test_the_library_exports_the_committed_list(build):
    committed = (TESTS.parent / "src/api/exports.txt").read_text().splitlines()
    assert exports_of(build / "lib/libhoist.so") == committed


def test_the_library_needs_only_glibc(build):
    headers = output_of("objdump", "-p", build / "lib/libhoist.so")
    needed = re.findall(r"NEEDED\s+(\S+)", headers)
    assert "libc.so.6" in needed
    assert [name for name in needed if not GLIBC.fullmatch(name)] == []


def test_the_preloaded_library_exports_no_name_of_anyone_elses(build):
    names = exports_of(build / "lib/hoist/libhoist-intercept.so")
    assert {name for name in names if not name.startswith("hoist_")} == {"_exit", "_Exit", "ioctl"}
