"""The examples' readers, under AddressSanitizer and UBSan."""

import gzip
import io
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import TESTS, output_of

WORKLOADS = TESTS.parent / "examples/workloads"
CLEAN = "1.5,-2,300\n4,0.25,6\n7,8,-9.125\n"
VALUES = np.array([[1.5, -2, 300], [4, 0.25, 6], [7, 8, -9.125]])
COORDINATE = "%%MatrixMarket matrix coordinate real general\n"


@pytest.fixture(scope="session")
def print_table(tmp_path_factory):
    program = tmp_path_factory.mktemp("readers") / "print_table"
    sources = [TESTS / "examples/print_table.c", WORKLOADS / "program/command_line.c"]
    flags = "-std=c11", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover"
    output_of("cc", *flags, *sources, *WORKLOADS.glob("input/*.c"), "-o", program)
    return program


class Reader:
    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def run(self, content, *options):
        encoded = content.encode() if isinstance(content, str) else content
        (self.folder / "data").write_bytes(encoded)
        command = [self.program, "data", *options]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def reads(self, content, expected, *options, note=""):
        done = self.run(content, *options)
        assert done.returncode == 0, done.stderr
        assert note in done.stderr if note else done.stderr == ""
        table = np.loadtxt(io.StringIO(done.stdout), ndmin=2)
        np.testing.assert_array_equal(table, np.asarray(expected, float), strict=True)

    def refuses(self, content, message, *options):
        done = self.run(content, *options)
        (line,) = done.stderr.splitlines()
        assert (done.returncode, done.stdout) == (1, "")
        assert line.startswith("data:")
        assert message in line


@pytest.fixture
def reader(print_table, tmp_path):
    return Reader(print_table, tmp_path)


def cases(names, named_values):
    return pytest.mark.parametrize(names, named_values.values(), ids=named_values.keys())


def saved(save, array, **options):
    file = io.BytesIO()
    save(file, array, **options)
    return file.getvalue()


def each_row(template, text=CLEAN):
    rows = enumerate(text.splitlines())
    return "".join(template.format(row=row, index=index) + "\n" for index, row in rows)


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "header": "x,y,z\n" + CLEAN,
    "header with odd names": '"a;b","say ""c"", d",2nd\n' + CLEAN,
    "header with sodium": "RI,Na,Mg\n" + CLEAN,
    "latin-1 header": ("länge,y,z\n" + CLEAN).encode("latin-1"),
    "comments": "# a, b\n% c\n" + each_row("{row}\n  # d"),
    "blank rows": "\n" + each_row("{row}\n \t\n,,"),
    "quotes": each_row('"{row}"').replace(",", '","'),
    "spaces": each_row(" {row} ").replace(",", " , "),
    "tabs": "x 1\ty, 2\tz\n" + CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": '"1,5",-2,300\n4,"0,25",6\n7,8,"-9,125"\n',
    "trailing separators": each_row("{row},,", "x,y,z\n" + CLEAN),
    "typographic minus": CLEAN.replace("0.25", "25e-2").replace("-", "\u2212"),
    "savetxt": saved(np.savetxt, VALUES, header="x y z"),
    "aligned": saved(np.savetxt, VALUES, fmt="%+12.4f"),
    "fortran": saved(np.savetxt, VALUES).replace(b"e", b"D"),
}


@cases("content", SAME_AS_CLEAN)
def test_a_csv_file_as_people_save_it(reader, content):
    reader.reads(content, VALUES)


WITH_INDEX = {
    "pandas": ",x,y,z\n" + each_row("{index},{row}"),
    "pandas without names": ",0,1,2\n" + each_row("{index},{row}"),
    "pandas read back": "Unnamed: 0,x,y,z\n" + each_row("{index},{row}"),
    "write.csv": '"","x","y","z"\n' + each_row('"row {index}",{row}'),
    "write.table": ('"x","y","z"\n' + each_row('"{index}",{row}')).replace(",", " "),
}


@cases("content", WITH_INDEX)
def test_an_index_column_is_left_out(reader, content):
    reader.reads(content, VALUES, note="data:1: note: column 1 has no name")


def test_what_may_not_be_data_is_kept_with_a_note(reader):
    numbered = "id,x,y,z\n" + each_row("{index},{row}")
    reader.reads(numbered, np.c_[range(3), VALUES], note="counts the rows")
    reader.reads("0\n1.5\n", [[0], [1.5]], note="if it is a header")


SETTLED_BY_OPTIONS = {
    "text column": (each_row("{row},setosa"), "1: column 4: 'setosa' is text", "--columns=1-3"),
    "names": (each_row("a b,{row}"), "1: column 1: 'a b' is text", "--columns=2,3-"),
    "title": ("Results\n\nx,y,z\n" + CLEAN, "3: the number of columns is 3", "--skip=3"),
    "units": ("x,y,z\nm,m,s\n" + CLEAN, "2: column 1: 'm' is text", "--skip=2"),
    "numbered header": ("0,1,2\n" + CLEAN, "1: this may be data or pandas'", "--skip=1"),
    "spaces and decimal commas": (
        CLEAN.replace(",", " ").replace(".", ","),
        "1: column 2: '5 -2 300' is not",
        "--decimal=,",
    ),
}


@cases("content, message, option", SETTLED_BY_OPTIONS)
def test_an_option_settles_what_is_refused(reader, content, message, option):
    reader.refuses(content, "data:" + message)
    reader.reads(content, VALUES, option)


def test_a_first_row_that_counts_can_be_kept(reader):
    reader.reads("0,1\n5,6\n", [[0, 1], [5, 6]], "--skip=0")


def test_a_numbered_header_is_noticed_beside_a_text_column(reader):
    reader.refuses("0,1,label\n5,6,a\n", "pandas' column numbers", "--columns=1-2")


def test_one_column_with_decimal_commas(reader):
    reader.refuses("b\n1,5\n2,25\n", "--decimal")
    reader.reads("b\n1,5\n2,25\n", [[1.5], [2.25]], "--decimal=,")


@pytest.mark.parametrize("content, mark", [('"1,234",5', ","), ("1,234\t5", ","), ("1.234;5", ".")])
def test_thousands_are_not_taken_for_a_fraction(reader, content, mark):
    reader.refuses(content, f"data:1: '1{mark}234' may be thousands")
    reader.reads(content, [[1.234, 5]], "--decimal", mark)


BAD_CSV = {
    "empty": ("", "the file is empty"),
    "header only": ("x,y\n", "no rows of numbers"),
    "comments only": ("# x\n", "no rows of numbers"),
    "short row": ("1,2\r\n\r\n3\r\n", ":3: the number of columns is 1, but line 1 has 2"),
    "long row": ("1,2\n3,4,5\n", ":2: the number of columns is 3, but line 1 has 2"),
    "empty cell": ("1,2\n3,\n", ":2: column 2: '' is a missing value"),
    "empty cell between tabs": ("1\t2\t3\n4\t\t6\n", ":2: column 2: '' is a missing value"),
    "empty first cell": (",2\n3,4\n", ":1: column 1: '' is a missing value"),
    "missing first row": ("NA,nan\n3,4\n", ":1: column 1: 'NA' is a missing value"),
    "not available": ("1,2\n#N/A,4\n", ":2: column 1: '#N/A' is a missing value"),
    "spreadsheet error": ("1;2\n#WERT!;4\n", ":2: column 1: '#WERT!' is a missing value"),
    "infinity": ("inf\n1\n", ":1: column 1: 'inf' is not a plain, finite number"),
    "overflow": ("1\n1e999\n", ":2: column 1: '1e999' is not"),
    "hexadecimal": ("0x10\n1\n", ":1: column 1: '0x10' is not"),
    "unit": ("\u22123 m,1\n", ":1: column 1: '\u22123 m' is not"),
    "date": ("2024-01-02,1\n", ":1: column 1: '2024-01-02' is not"),
    "endless digits": ("0." + "1" * 600, ":1: column 1: '0.111"),
    "thousands": ("1.234,5;6\n", ":1: column 1: '1.234,5' is not"),
    "two marks": ("1,5;2\n4.000;3\n", ":2: column 1: '4.000' has a point"),
    "open quote": ('1,2\n"3,4\n', ":2: a quote is not closed"),
    "stray quote": ('1,2\n"3"4,5\n', ":2: column 1 goes on after its closing quote"),
    "utf-16": (CLEAN.encode("utf-16"), "not UTF-8 text"),
    "gzip": (gzip.compress(CLEAN.encode(), mtime=0), "unpack an archive"),
    "npz": (saved(np.savez, VALUES), "unpack an archive"),
}


@cases("content, message", BAD_CSV)
def test_a_bad_csv_file_is_refused(reader, content, message):
    reader.refuses(content, message)


@pytest.mark.parametrize("columns", ["0", "4", "3-1", "x", "1,", "", "1-99999999999999999999"])
def test_a_bad_choice_of_columns_is_refused(reader, columns):
    reader.refuses(CLEAN, "of columns from 1 to 3", "--columns", columns)


def test_a_large_file_keeps_every_digit(reader):
    random = np.random.default_rng(1)
    values = random.normal(size=(9000, 5)) * 10.0 ** random.integers(-300, 300, (9000, 5))
    reader.reads(saved(np.savetxt, values, delimiter=","), values)


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("code", ["f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_npy_types(reader, byte_order, code):
    limits = np.finfo(code) if code[0] == "f" else np.iinfo(code)
    array = np.array([[limits.min, limits.max, 0], [1, 2, 100]], byte_order + code)
    reader.reads(saved(np.save, array), array)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("major", [1, 2, 3])
def test_npy_versions_and_orders(reader, major, order):
    array = np.array(VALUES[:2], order=order)
    reader.reads(saved(np.lib.format.write_array, array, version=(major, 0)), array)


def test_npy_columns(reader):
    reader.reads(saved(np.save, VALUES[0]), VALUES[:1].T)
    reader.reads(saved(np.save, np.c_[[np.nan] * 3, VALUES]), VALUES, "--columns=2-")


def npy_with(header):
    return b"\x93NUMPY\1\0" + bytes([len(header) + 1, 0]) + header.encode() + b"\n\1\2"


def test_an_npy_header_from_another_writer(reader):
    header = '{"shape":(1L,2L),"fortran_order":False,"descr":"|u1"}'
    reader.reads(npy_with(header), [[1, 2]])


NPY = saved(np.save, VALUES)
BAD_NPY = {
    "complex": (saved(np.save, VALUES + 1j), "complex numbers"),
    "half": (saved(np.save, VALUES.astype("f2")), "float16"),
    "boolean": (saved(np.save, VALUES > 0), "booleans"),
    "strings": (saved(np.save, VALUES.astype(str)), "strings"),
    "objects": (saved(np.save, VALUES.astype(object)), "Python objects"),
    "dates": (saved(np.save, np.zeros(2, "M8[s]")), "dates"),
    "records": (saved(np.save, np.zeros(2, "f8,i4")), "records"),
    "scalar": (saved(np.save, 1.0), "0 dimensions"),
    "cube": (saved(np.save, np.ones((2, 2, 2))), "3 dimensions"),
    "empty": (saved(np.save, np.ones((0, 2))), "the array is empty"),
    "nan": (saved(np.save, [[1, 2], [np.nan, 4]]), "row 2, column 1 (from 1) is NaN"),
    "version": (NPY[:6] + b"\4" + NPY[7:], "version 4.0"),
    "two arrays": (NPY + NPY, "more than one array"),
    "no keys": (npy_with("{}"), "no valid 'descr'"),
    "negative shape": (NPY.replace(b"(3, 3)", b"(-3,3)"), "no valid 'shape'"),
    "absurd shape": (
        npy_with(f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({2**70}, {2**61})}}"),
        "cut short",
    ),
    **{f"cut at {size}": (NPY[:size], "cut short") for size in (6, 9, 60, 128, len(NPY) - 1)},
}


@cases("content, message", BAD_NPY)
def test_a_bad_npy_file_is_refused(reader, content, message):
    reader.refuses(content, message)


@pytest.mark.parametrize("storage", [np.array, scipy.sparse.coo_array])
@pytest.mark.parametrize("kind", [float, int])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_matrix_market_as_scipy_writes_it(reader, storage, kind, symmetry):
    a = np.random.default_rng(2).normal(0, 20, (4, 4)).astype(kind)
    a = {"general": a[:3], "symmetric": a + a.T, "skew-symmetric": a - a.T}[symmetry]
    reader.reads(saved(scipy.io.mmwrite, storage(a), symmetry=symmetry), a)


def banner(words):
    return f"%%MatrixMarket matrix {words}\n"


ODD_MATRIX_MARKET = {
    "pattern": banner("coordinate pattern symmetric") + "2 2 2\n1 1\n2 1\n",
    "upper triangle": banner("coordinate real symmetric") + "2 2 2\n1 1 1\n1 2 1\n",
    "capitals": banner("array real symmetric").upper() + "2 2\n1.0D+00\n10d-1\n0\n",
    "windows": "\ufeff" + banner("array real general") + "2 2\r\n1\r\n1\r\n1\r\n0",
    "loose": "\n" + COORDINATE[1:] + '% "\n\n 2\t2  3 \n1 1 +1\n\n%\n2 1 1.\n1 2 .1e1\n\n',
    "repeats": COORDINATE + "2 2 4\n1 1 0.25\n1 2 1\n2 1 1\n1 1 0.75\n",
    "savetxt indices": COORDINATE + "2 2 3\n1.0e+00 1.0e+00 1\n1.0 2.0 1\n2 1 1\n",
}


@cases("content", ODD_MATRIX_MARKET)
def test_matrix_market_as_others_write_it(reader, content):
    reader.reads(content, [[1, 1], [1, 0]])


BAD_MATRIX_MARKET = {
    "complex": (banner("coordinate complex general"), ":1: 'complex' is not supported"),
    "hermitian": (banner("array real hermitian"), ":1: 'hermitian' is not supported"),
    "short banner": (banner("coordinate real"), ":1: expected '%%MatrixMarket matrix FORMAT"),
    "pattern array": (banner("array pattern general"), ":1: a pattern cannot be an array"),
    "no sizes": (COORDINATE + "%\n", ":2: the file ends before the line with the sizes"),
    "two sizes": (COORDINATE + "2 2\n", ":2: expected 'ROWS COLUMNS ENTRIES'"),
    "negative size": (COORDINATE + "-2 2 0\n", ":2: the number of rows is '-2'"),
    "absurd size": (COORDINATE + f"2 {10**30} 0\n", ":2: the number of columns is '1000"),
    "beyond memory": (COORDINATE + f"{10**7} {10**7} 0\n", "not fit in memory"),
    "absurd count": (COORDINATE + "2 2 2000000000\n1 1 1\n", ":3: the file ends after 1 entries"),
    "too few": (banner("array real general") + "2 1\n1\n", "but line 2 promises 2"),
    "too many": (COORDINATE + "2 2 1\n1 1 1\n2 2 1\n", ":4: there are more than 1 entries"),
    "from zero": (COORDINATE + "2 2 1\n0 1 1\n", ":3: the row is '0', not a whole number from 1"),
    "out of range": (COORDINATE + "3 2 1\n1 3 1\n", ":3: the column is '3'"),
    "fractional index": (COORDINATE + "2 2 1\n1.5 1 1\n", ":3: the row is '1.5'"),
    "no value": (COORDINATE + "2 2 1\n1 1\n", ":3: expected 'ROW COLUMN VALUE'"),
    "imaginary part": (COORDINATE + "2 2 1\n1 1 1 2\n", ":3: expected 'ROW COLUMN VALUE'"),
    "nan": (COORDINATE + "2 2 1\n1 1 nan\n", ":3: 'nan' is not a plain, finite number"),
    "decimal comma": (COORDINATE + "2 2 1\n1 1 1,5\n", ":3: '1,5' is not"),
    "array in rows": (banner("array real general") + "2 2\n1 2\n3 4\n", ":3: expected one value"),
    "oblong": (banner("array real symmetric") + "2 3\n", ":2: a symmetric or skew-symmetric"),
    "both triangles": (
        banner("coordinate real symmetric") + "2 2 2\n2 1 5\n1 2 5\n",
        ":4: entries on both sides of the diagonal",
    ),
    "skew diagonal": (
        banner("coordinate real skew-symmetric") + "2 2 1\n1 1 5\n",
        ":3: a skew-symmetric matrix has only zeros",
    ),
}


@cases("content, message", BAD_MATRIX_MARKET)
def test_a_bad_matrix_market_file_is_refused(reader, content, message):
    reader.refuses(content, message)
