"""The example programs, built outside the checkout against an installation."""

import shutil
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import TESTS, output_of

NOT_CONVERGED = 3


@pytest.fixture(scope="session")
def programs(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workloads")
    source = shutil.copytree(TESTS.parent / "examples/workloads", folder / "source")
    output_of("cmake", "--install", build, "--prefix", folder / "prefix")
    flags = "-DCMAKE_C_FLAGS=-Wall -Wextra -Wpedantic -Werror"
    output_of("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={folder}/prefix", flags)
    output_of("cmake", "--build", folder, "--parallel", "2")
    return folder


@pytest.fixture
def run(programs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0, stdout=subprocess.PIPE):
        name, *arguments = command.split()
        done = subprocess.run(
            [programs / name, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True
        )
        assert done.returncode == status, done.stderr
        assert len(done.stderr.splitlines()) == (status != 0)
        return done

    return run


def facts(result):
    return dict(line.split(": ", 1) for line in result.stdout.splitlines())


@pytest.fixture
def random():
    return np.random.default_rng(6)


@pytest.fixture
def points(tmp_path, random):
    """Three distant blobs, of 40, 60 and 100 points."""
    points = np.repeat([[0, 0], [50, 0], [0, 50]], [40, 60, 100], 0) + random.normal(size=(200, 2))
    np.savetxt(tmp_path / "points.csv", points, delimiter=",", header="x,y", comments="")
    np.save(tmp_path / "points.npy", points)
    return points


@pytest.fixture
def definite(tmp_path):
    diagonals = [-np.ones(59), np.linspace(2.5, 9, 60), -np.ones(59)]
    a = scipy.sparse.diags_array(diagonals, offsets=[-1, 0, 1])
    scipy.io.mmwrite(tmp_path / "a.mtx", a, symmetry="symmetric")
    return a.toarray()


@pytest.mark.parametrize("file", ["points.csv", "points.npy"])
def test_kmeans_finds_the_blobs(run, points, file):
    printed = facts(run(f"kmeans {file} 3 --labels labels.txt"))
    labels = np.loadtxt("labels.txt", int)
    assert [len(set(blob)) for blob in np.split(labels, [40, 100])] == [1, 1, 1]
    means = np.array([points[labels == cluster].mean(0) for cluster in range(3)])
    assert float(printed["inertia"]) == pytest.approx(((points - means[labels]) ** 2).sum())
    assert int(printed["iterations"]) >= 1
    for cluster, mean in enumerate(means):
        size, centroid = printed[f"cluster {cluster}"].split(", centroid ")
        assert size == f"size {(labels == cluster).sum()}"
        assert list(map(float, centroid.split())) == pytest.approx(mean)


@pytest.mark.parametrize("options", ["", "--jacobi"])
def test_cg_solves_for_ones_by_default(run, definite, options):
    printed = facts(run(f"cg a.mtx --tolerance 1e-13 --solution x.txt {options}"))
    assert "all ones" in printed["b"]
    expected = np.linalg.solve(definite, np.ones(60))
    np.testing.assert_allclose(np.loadtxt("x.txt"), expected, rtol=1e-11)


@pytest.mark.parametrize("b_file", ["b.mtx", "b.npy", "row.csv", "wide.csv --columns 2"])
def test_cg_takes_b_in_each_format(run, definite, random, b_file):
    b = random.normal(size=60)
    scipy.io.mmwrite("b.mtx", b[:, None])
    np.save("b.npy", b)
    np.savetxt("row.csv", [b], delimiter=",")
    np.savetxt("wide.csv", np.c_[-b, b], delimiter=",")
    printed = facts(run(f"cg a.mtx {b_file} --solution x.txt"))
    residual = np.linalg.norm(b - definite @ np.loadtxt("x.txt"))
    assert residual <= 1e-5 * np.linalg.norm(b)
    assert float(printed["residual"]) == pytest.approx(residual, rel=1e-4)


@pytest.mark.parametrize("shape, damping", [((50, 20), 0), ((50, 20), 0.7), ((20, 50), 0)])
def test_lsqr_gives_the_least_squares_solution(run, random, shape, damping):
    a = random.normal(size=shape) * (random.random(shape) < 0.4)
    b = random.normal(size=shape[0])
    scipy.io.mmwrite("a.mtx", scipy.sparse.coo_array(a))
    np.save("b.npy", b)
    printed = facts(run(f"lsqr a.mtx b.npy --damping={damping} --tolerance 1e-12 --solution x.txt"))
    stacked = np.r_[a, damping * np.eye(shape[1])], np.r_[b, np.zeros(shape[1])]
    expected = np.linalg.lstsq(*stacked, rcond=None)[0]
    np.testing.assert_allclose(np.loadtxt("x.txt"), expected, atol=1e-9)
    assert float(printed["normal residual"]) < 1e-8


def test_logdet_is_within_its_error(run, definite):
    printed = facts(run("logdet a.mtx --probes 200"))
    error = float(printed["standard error"])
    assert 0 < error < 0.5
    exact = np.linalg.slogdet(definite)[1]
    assert float(printed["log-determinant"]) == pytest.approx(exact, abs=3 * error)


@pytest.mark.parametrize("command", ["kmeans points.npy 20", "logdet a.mtx"])
def test_the_seed_decides_the_result(run, points, definite, command):
    first, again, other = (run(f"{command} --seed {seed}").stdout for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    "command, fact",
    [
        ("kmeans points.npy 20 --max-iterations 1 --tolerance 0", "inertia"),
        ("cg a.mtx --max-iterations 2", "x"),
        ("lsqr a.mtx --max-iterations 2", "x"),
        ("logdet a.mtx --degree 2 --probes 2000", "log-determinant"),
    ],
)
def test_a_result_that_has_not_converged_is_printed_and_fails(run, points, definite, command, fact):
    result = run(command, NOT_CONVERGED)
    assert fact in facts(result)
    assert "not converged" in result.stderr


@pytest.mark.parametrize(
    "command, message",
    [
        ("kmeans absent.csv 2", "absent.csv: cannot open"),
        ("kmeans . 2", ".: cannot read"),
        ("kmeans points.csv 0", "points.csv: K must be from 1 to the number of points, 200"),
        ("kmeans points.csv 201", "points.csv: K must be"),
        ("kmeans same.npy 2", "same.npy: hoist_kmeans"),
        ("kmeans points.csv 3 --labels /dev/full", "/dev/full: cannot write"),
        ("cg a.mtx --solution /dev/full", "/dev/full: cannot write"),
        ("lsqr a.mtx --solution absent/x.txt", "absent/x.txt: cannot write"),
        ("cg points.csv", "points.csv:1: not a Matrix Market file"),
        ("cg oblong.mtx", "oblong.mtx: the matrix is 3 x 60, but must be square"),
        ("cg a.mtx points.csv", "points.csv: b has 2 columns"),
        ("lsqr a.mtx same.npy", "same.npy: b has 5 values, but the matrix has 60 rows"),
        ("cg negative.mtx", "positive definite"),
        ("logdet negative.mtx", "positive definite"),
        ("cg lower.mtx", "lower.mtx: the matrix is triangular"),
        ("logdet lopsided.mtx", "not symmetric"),
    ],
)
def test_a_failure_gets_one_line(run, points, definite, command, message):
    np.save("same.npy", np.ones(5))
    scipy.io.mmwrite("oblong.mtx", definite[:3])
    scipy.io.mmwrite("negative.mtx", -definite)
    scipy.io.mmwrite("lower.mtx", np.tril(definite))
    scipy.io.mmwrite("lopsided.mtx", definite + np.tril(definite))
    assert message in run(command, 1).stderr


@pytest.mark.parametrize(
    "command", ["kmeans points.csv 3", "cg a.mtx", "lsqr a.mtx", "logdet a.mtx"]
)
def test_the_back_end_can_be_chosen(run, points, definite, monkeypatch, tmp_path, command):
    assert facts(run(f"{command} --backend host"))["device"].endswith("(host)")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    assert "OpenCL" in run(f"{command} --backend opencl", 1).stderr


def test_a_failed_write_to_standard_output_is_an_error(run, definite):
    with open("/dev/full", "w") as full:
        assert "standard output: cannot write" in run("cg a.mtx", 1, full).stderr


@pytest.mark.parametrize(
    "command, message",
    [
        ("kmeans points.csv", "K is missing"),
        ("kmeans points.csv 2.5", "K takes a whole number"),
        ("logdet a.mtx b.mtx", "unexpected argument 'b.mtx'"),
        ("cg a.mtx --tol 1", "unknown option '--tol'"),
        ("cg a.mtx --solution", "--solution needs a value"),
        ("cg a.mtx --backend gpu", "takes cuda, opencl or host, not 'gpu'"),
        ("lsqr a.mtx --damping -1", "takes a number from 0, not '-1'"),
    ],
)
def test_a_wrong_command_line_gets_one_line(run, command, message):
    assert message in run(command, 2).stderr


@pytest.mark.parametrize("program", ["kmeans", "cg", "lsqr", "logdet"])
def test_the_docs_have_every_option_of_the_help(run, program):
    options = [word for word in run(f"{program} --help").stdout.split() if word.startswith("--")]
    page = (TESTS.parent / "docs/examples.md").read_text()
    assert options
    assert [option for option in options if option not in page] == []
