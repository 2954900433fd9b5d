"""An installation, moved to another place."""

import os
import subprocess

import pytest
from conftest import output_of

PROGRAM = """
#include <hoist.h>
#include <stdio.h>
int main(void) {
    printf("%s, %s", hoist_version(), hoist_strerror(hoist_last_error()->status));
}
"""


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


def test_pkg_config(install, compile_c):
    prefix = install("moved")
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "hoist"], env=environment, text=True
    )
    program = compile_c("user", PROGRAM, *flags.split(), f"-Wl,-rpath,{prefix}/lib")
    assert output_of(program) == "0.1.0, success"


def test_find_package(install, tmp_path):
    prefix = install("moved")
    (tmp_path / "user.c").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(user C)\nfind_package(hoist 0.1 REQUIRED)\n"
        "add_executable(user user.c)\ntarget_link_libraries(user hoist::hoist)\n"
    )
    output_of("cmake", "-S", tmp_path, "-B", tmp_path / "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path / "b")
    assert output_of(tmp_path / "b/user") == "0.1.0, success"


def test_the_preloaded_library_exports_no_name_of_anyone_elses(build):
    listing = output_of("nm", "-D", "--defined-only", build / "lib/hoist/libhoist-intercept.so")
    names = {line.split()[-1] for line in listing.splitlines()}
    assert {name for name in names if not name.startswith("hoist_")} == {"_exit", "_Exit"}
