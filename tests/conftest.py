import functools
import json
import os
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
SYSTEM_LIBRARIES = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")


def cache_value(build, name):
    lines = (build / "CMakeCache.txt").read_text().splitlines()
    return next(line.split("=", 1)[1] for line in lines if line.startswith(name + ":"))


def python(script):
    return sys.executable, "-c", script


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    reports: list

    @property
    def report(self):
        (only,) = self.reports
        return only

    @property
    def routines(self):
        return {entry["name"]: entry for entry in self.report["routines"]}

    def routine(self, name):
        return self.routines[name]


@dataclass
class Hoist:
    """Runs the hoist command in a scratch folder, with the options and variables set so far."""

    build: Path
    folder: Path
    variables: dict
    options: list = field(default_factory=list)
    launcher: Path = None

    def call(self, *arguments, stdin="", **variables):
        report = self.folder / "report.jsonl"
        report.unlink(missing_ok=True)
        done = subprocess.run(
            [self.launcher or self.build / "bin/hoist", *map(str, arguments)],
            env={**self.variables, **{name: str(value) for name, value in variables.items()}},
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        lines = report.read_text().splitlines() if report.exists() else []
        return Result(done.returncode, done.stdout, done.stderr, list(map(json.loads, lines)))

    def run(self, *arguments, **keywords):
        """With a report, and expecting success."""
        result = self.call("run", "--report=report.jsonl", *self.options, *arguments, **keywords)
        assert result.status == 0, result.stderr + result.stdout
        return result

    def add_libraries(self, folder):
        known = self.variables.get("LD_LIBRARY_PATH")
        self.variables["LD_LIBRARY_PATH"] = f"{known}:{folder}" if known else str(folder)


@pytest.fixture(scope="session")
def build():
    """A build made with -DHOIST_TESTS=ON."""
    return Path(os.environ.get("TEST_BUILD", "build-test")).resolve()


@pytest.fixture(scope="session")
def reference_blas(build):
    return Path(cache_value(build, "HOIST_REFERENCE_BLAS"))


@pytest.fixture
def hoist(build, tmp_path):
    foreign = ("HOIST_", "CONDA_PREFIX", "VIRTUAL_ENV", "CUDA_HOME")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    sanitizers = cache_value(build, "HOIST_SANITIZE")
    if sanitizers:
        runtime = "libtsan.so" if "thread" in sanitizers else "libasan.so"
        variables |= {
            "LD_PRELOAD": output_of("cc", f"-print-file-name={runtime}").strip(),
            # PoCL's LLVM gives a thread a signal stack of its own, which ASan would try to unmap.
            "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=1:use_sigaltstack=0",
            "TSAN_OPTIONS": "halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0",
            "GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=1048576",
            "OPENBLAS_NUM_THREADS": "1",
        }
    return Hoist(build, tmp_path, variables)


@functools.cache
def has_gpu(build):
    return "will use cuda" in output_of(build / "bin/hoist", "info")


@functools.cache
def has_opencl_gpu(build):
    return "modelled at" in output_of(build / "bin/hoist", "info").split("\nopencl\n")[1]


@pytest.fixture
def fake_cuda(hoist):
    hoist.variables.pop("LD_LIBRARY_PATH", None)
    hoist.add_libraries(hoist.build / "tests/fake_cuda")
    return hoist


@pytest.fixture
def no_gpu(hoist):
    hoist.variables["CUDA_VISIBLE_DEVICES"] = ""
    hoist.variables["OCL_ICD_VENDORS"] = str(hoist.folder)
    return hoist


@pytest.fixture(params=["host", "fake_cuda", "cuda"])
def offloading(request, hoist):
    """Hoist set to offload every call, on each back end in turn."""
    if request.param == "cuda" and not has_gpu(hoist.build):
        pytest.skip("needs a GPU")
    if request.param == "fake_cuda":
        request.getfixturevalue("fake_cuda")
    hoist.options += ["--backend", request.param.removeprefix("fake_"), "--offload", "always"]
    return hoist


@pytest.fixture
def on_opencl(hoist):
    hoist.options += ["--backend", "opencl", "--offload", "always"]
    return hoist


@pytest.fixture
def on_host(hoist):
    hoist.options += ["--backend", "host", "--offload", "always"]
    return hoist


@pytest.fixture
def compile_c(tmp_path):
    def compile_c(output, source, *flags):
        path = tmp_path / output
        path.parent.mkdir(parents=True, exist_ok=True)
        include = f"-I{TESTS.parent / 'src'}"
        command = ["cc", include, "-x", "c", "-", "-x", "none", "-o", path, *map(str, flags)]
        subprocess.run(command, input=source, text=True, check=True)
        return path

    return compile_c


def installed(path):
    """Only on a machine that scripts/test did not set up can a package be missing."""
    if not Path(path).exists():
        pytest.skip(f"needs {path}")
    return path
