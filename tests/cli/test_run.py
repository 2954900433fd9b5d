"""The hoist command."""

import signal
import subprocess
import sys

import pytest
from conftest import SYSTEM_LIBRARIES, installed

MARK = ["touch", "started"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, ["hoist run PROGRAM"]),
        (["inof"], 2, ["'inof'", "'info'"]),
        (["python3"], 2, ["'hoist run python3"]),
        (["info", "all"], 2, ["'all'"]),
        (["run"], 2, ["no program"]),
        (["run", "--sumary", *MARK], 2, ["'--sumary'", "'--summary'"]),
        (["run", "--mem=1G", *MARK], 2, ["'--mem'", "'--memory-limit'"]),
        (["run", "--backend", "cdua", *MARK], 2, ["'cdua'", "--backend", "'cuda'"]),
        (["run", "--offload=alway", *MARK], 2, ["'alway'", "'always'"]),
        (["run", "--memory-limit", "lots", *MARK], 2, ["'lots'", "512M"]),
        (["run", "--device", "0,,1", *MARK], 2, ["'0,,1'", "index"]),
        (["run", "--report", "--summary", *MARK], 2, ["--report needs a value"]),
        (["run", "--report", "no/folder", *MARK], 1, ["'no/folder'", "No such file"]),
        (["run", "--backend", "cuda", *MARK], 1, ["cannot use cuda", "CUDA|NVIDIA"]),
        (["run", "--backend", "opencl", *MARK], 1, ["cannot use opencl", "OpenCL|clblast"]),
        (["run", "--backend", "host", "--device", "3", *MARK], 1, ["no host device 3"]),
        (["run", "mkdri"], 127, ["'mkdri'", "'mkdir'"]),
        (["run", "/bin/mkdri"], 127, ["'/bin/mkdri'", "'/bin/mkdir'"]),
        (["run", "/etc/passwd"], 126, ["'/etc/passwd'", "Permission denied"]),
    ],
)
def test_bad_input_gets_one_clear_line(no_gpu, arguments, status, words):
    result = no_gpu.call(*arguments)
    assert (result.status, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    for word in words:
        assert any(choice in result.stderr for choice in word.split("|"))
    assert not (no_gpu.folder / "started").exists()


def test_variables_are_twins_and_flags_win(hoist):
    refused = hoist.call("run", "true", HOIST_OFFLOAD="nevr")
    assert refused.status == 2
    assert "HOIST_OFFLOAD: did you mean 'never'" in refused.stderr
    assert hoist.call("run", "--offload=never", "true", HOIST_OFFLOAD="nevr").status == 0
    program = [hoist.build / "tests/scenarios", "multiply"]
    result = hoist.call(
        "run", *program, HOIST_BACKEND="host", HOIST_OFFLOAD="always", HOIST_REPORT="report.jsonl"
    )
    assert result.routine("dgemm")["offloaded"] == 1


def test_help_and_version(hoist):
    assert hoist.call("--version").stdout == "hoist 0.1.0\n"
    assert hoist.call("run", "--help").stdout == hoist.call("--help").stdout
    assert "HOIST_MEMORY_LIMIT" in hoist.call("--help").stdout


def test_status_streams_arguments_and_signals_pass_through(hoist):
    script = 'cat; echo "$1|$2" >&2; exit 7'
    result = hoist.call("run", "--", "sh", "-c", script, "sh", "a  $b", "--summary", stdin="in")
    assert (result.status, result.stdout, result.stderr) == (7, "in", "a  $b|--summary\n")
    assert hoist.call("run", "sh", "-c", "kill -TERM $$").status == -signal.SIGTERM


@pytest.mark.parametrize(
    "command",
    [
        ["sh", "-c", "ls / | wc -l"],
        ["make", "-f", "/dev/null", "--eval=all:;@/bin/echo made"],
        [sys.executable, "-c", "print(1)"],
    ],
)
def test_ordinary_programs_behave_as_usual_in_an_empty_environment(hoist, command):
    hoist.variables = {}
    alone = subprocess.run(command, env={}, capture_output=True, text=True)
    result = hoist.call("run", *command)
    assert (result.status, result.stdout, result.stderr) == (0, alone.stdout, "")


def test_loading_a_blas_and_calling_nothing_reports_nothing(hoist):
    result = hoist.run(
        "--summary", sys.executable, "-c", "import ctypes; ctypes.CDLL('libblas.so.3')"
    )
    assert result.reports == []
    assert "made no call that Hoist handles" in result.stderr


def test_a_static_program_runs_with_a_word_of_why(hoist, compile_c):
    result = hoist.call("run", compile_c("static", "int main(void) { return 3; }", "-static"))
    assert result.status == 3
    assert "statically linked" in result.stderr


def test_the_users_loader_settings_are_kept_and_nesting_adds_nothing(hoist):
    names = ["LD_PRELOAD", "LD_AUDIT", "GLIBC_TUNABLES"]
    own = {"LD_PRELOAD": "libm.so.6 libdl.so.2", "GLIBC_TUNABLES": "glibc.malloc.arena_max=2"}
    once = hoist.call("run", "printenv", *names, **own).stdout
    preload, _, tunables = once.splitlines()
    assert preload.startswith("libm.so.6 libdl.so.2:/")
    assert tunables.startswith("glibc.malloc.arena_max=2:glibc.rtld.optional_static_tls=")
    assert (
        hoist.call("run", hoist.build / "bin/hoist", "run", "printenv", *names, **own).stdout
        == once
    )


def test_programs_that_need_static_tls_start(hoist):
    jemalloc = installed(SYSTEM_LIBRARIES / "libjemalloc.so.2")
    result = hoist.call("run", "echo", "started", LD_PRELOAD=jemalloc)
    assert (result.stdout, result.stderr) == ("started\n", "")


def test_programs_built_with_address_sanitizer_start(hoist, compile_c):
    program = compile_c("checked", "int main(void) { return 3; }", "-fsanitize=address")
    result = hoist.call("run", program)
    assert (result.status, result.stderr) == (3, "")


def test_each_process_appends_to_the_report_wherever_it_has_moved(on_host):
    program = on_host.build / "tests/scenarios"
    result = on_host.run("sh", "-c", 'cd /; "$0" multiply & "$0" multiply; wait', program)
    assert [(report["format"], report["backend"]) for report in result.reports] == [(1, "host")] * 2
