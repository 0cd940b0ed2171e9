import ast
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from packaging.version import Version
from scipy import sparse

import rmtlib as rmt
from rmtlib import load_samples
from rmtlib.beyond.tables import as_array, as_samples, column_names, describe_table

ROWS = ["1.5,-2,30", "0.25,7,-1", "4.75,3,12", "-8.5,3,0"]
MATRIX = np.array([[1.5, -2, 30], [0.25, 7, -1], [4.75, 3, 12], [-8.5, 3, 0]])
BODY = "\n".join(ROWS) + "\n"
NAMED = "a,b,c\n" + BODY


def assert_same(found, expected):
    """From version 3.1, pandas reads a float to its last bit."""
    exact = Version(pd.__version__) >= Version("3.1")
    assert_allclose(found, expected, rtol=0, atol=0 if exact else 1e-15, strict=True)


def beside(header, left=("",) * 4, right=("",) * 4):
    return header + "".join(f"{a}{row}{b}\n" for a, row, b in zip(left, ROWS, right, strict=True))


INDEX = ["0,", "1,", "2,", "3,"]
QUOTED = ['"1",', '"2",', '"3",', '"4",']
SHUFFLED = ["41,", "7,", "19,", "3,"]
WORDS = [",cat", ",dog", ",cat", ",cow"]


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, name="table.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_samples(tmp_path / name, **options)

    return write_and_load


SAME = {
    "no header": BODY,
    "header": NAMED,
    "no final newline": BODY.strip(),
    "old Mac line ends": NAMED.replace("\n", "\r"),
    "spaces around cells": NAMED.replace(",", " , "),
    "spaces as separator": "# a b c\n" + BODY.replace(",", "   "),
    "spreadsheet's empty rows": ",,\n" + NAMED.replace("\n", "\n,,\n"),
    "empty first column": beside(",a,b,c\n", left=[","] * 4),
    "padded title": "Survey 2024,,\n,,\n" + NAMED,
    "centred title": ",Survey,\n" + BODY,
    "title with commas": "Height, weight, age, income, and more\n" + NAMED,
    "title like a short header": "Survey, spring\n" + BODY,
    "Excel's separator line": "sep=;\n" + NAMED.replace(",", ";"),
    "separator in a name": '"a; cm","b, kg","c\nm"\n' + BODY,
    "decimal commas": NAMED.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", "\t").replace(".", ","),
    "names in another encoding": ("Größen\n" + NAMED).encode("cp1252"),
    "typographic minus": BODY.replace("-", "−"),
    "pandas' index": beside(",a,b,c\n", INDEX),
    "pandas' index, between spaces": beside(",a,b,c\n", INDEX).replace(",", " "),
    "pandas' index, shuffled": beside(",a,b,c\n", SHUFFLED),
    "pandas' index and numbered columns": beside(",0,1,2\n", INDEX),
    "pandas' index, saved again": beside("Unnamed: 0,a,b,c\n", INDEX),
    "R's write.csv": beside('"","a","b","c"\n', QUOTED),
    "R's write.csv2": beside('"","a","b","c"\n', QUOTED).replace(",", ";").replace(".", ","),
    "R's write.table": beside('"a","b","c"\n', QUOTED).replace(",", " "),
    "R's write.table, commas in row names": '"a" "b" "c"\n'
    + "".join(f'"{x}, J" {row.replace(",", " ")}\n' for x, row in zip("wxyz", ROWS, strict=True)),
    "R's write.table, numbers as names": beside('"7","2","9"\n', QUOTED).replace(",", " "),
    "R's write.csv, numbers as names": beside('"","3.7","1.2","9"\n', QUOTED),
    "R's write.csv without row names": '"3.7","1.2","9"\n' + BODY,
    "pandas' index, numbers as names": beside(",3.7,1.2,9\n", INDEX),
    "doubled tabs": NAMED.replace(",", "\t\t"),
    "some doubled tabs": NAMED.replace(",", "\t").replace("7\t", "7\t\t"),
    "tabs mixed with spaces": NAMED.replace(",-", " -").replace(",", "\t"),
    "spaces, then a tab": re.sub(r"(.*),", lambda x: x[1].replace(",", "  ") + "\t", NAMED),
    "spaces, and a comma in the title": "Run B7, spring\n" + BODY.replace(",", " "),
    "two files joined": "a,b,c\n" + "\n".join([*ROWS[:2], "a,b,c", *ROWS[2:]]),
    "pandas' index, twice": beside("Unnamed: 0.1,Unnamed: 0,a,b,c\n", [x * 2 for x in INDEX]),
    "names that repeat": "v,v,v\n" + BODY,
    "R's row names": beside('"","a","b","c"\n', ['"w",', '"x",', '"y",', '"z",']),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_table_as_people_save_it_gives_the_same_matrix(load, text):
    assert_array_equal(load(text), MATRIX, strict=True)


@settings(max_examples=150)
@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(2, 6), st.integers(2, 5)),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    top=st.sampled_from(["", "\ufeff", "My data\n", "\ufeff\n\nRun 7 of 2024\n\n"]),
    flags=st.tuples(*[st.booleans()] * 3),
)
def test_the_ways_of_saving_combine(tmp_path_factory, seed, shape, marks, newline, top, flags):
    (separator, decimal), (header, quoted, trailing) = marks, flags
    matrix = np.random.default_rng(seed).standard_normal(shape)
    rows = [[f"x{j}" for j in range(shape[1])]] * header
    rows += [[repr(x).replace(".", decimal) for x in row] for row in matrix.tolist()]
    lines = [separator.join(f'"{cell}"' if quoted else cell for cell in row) for row in rows]
    path = tmp_path_factory.getbasetemp() / "combined.csv"
    path.write_bytes((top + "".join(s + separator * trailing + newline for s in lines)).encode())
    assert_same(load_samples(path), matrix)


AMBIGUOUS = [
    ("0,1,2\n" + BODY, r"row 1 .*in order.*header=True", {"header": True}),
    ("Spectra\n\n400,410,420\n" + BODY, r"row 3 .*header=True", {"header": True}),
    ("True,False,other\n" + BODY, r"row 1 .*header=True", {"header": True}),
    ("a,2020,c\n" + BODY, r"row 1 .*a name or a gap.*header=True", {"header": True}),
    (beside("id,1,2,3\n", INDEX), r"row 1 .*header=True", {"header": True, "index_column": True}),
    ("a,b,c\ncm,kg,s\n" + BODY, r"row 2, column 1 .*skip_rows=2", {"skip_rows": 2}),
    ('"Big data\n' + NAMED, r"row 1 .*quotation mark.*skip_rows=1", {"skip_rows": 1}),
    ("Year,2024\nSite,3\n" + NAMED, r"row 1\b.*skip_rows=1", {"skip_rows": 2}),
    ("2024\n" + NAMED, r"row 1 .*skip_rows=1", {"skip_rows": 1}),
    (beside("a,b,c\n", INDEX), "column 1 could be .*index_column=True", {"index_column": True}),
    (beside("", ["1_1,", "1_2,"] * 2), r"'1_1'.*drop_columns=\[1\]", {"drop_columns": [1]}),
    (beside("", INDEX), r"column 1 .*index_column=True", {"index_column": True}),
    (beside("n,a,b,c\n", INDEX), r"column 1 \('n'\).*index_column=True", {"index_column": True}),
    (beside("User ID,a,b,c\n", SHUFFLED), "index_column=True", {"index_column": True}),
    (beside("row.names,a,b,c\n", INDEX[:2] * 2), "index_column=True", {"index_column": True}),
    (beside("", SHUFFLED), "index_column=True", {"index_column": True}),
    (beside("", ["w,", "x,", "y,", "z,"]), r"row 1.*drop_columns=\[1\]", {"index_column": True}),
    (beside("", right=[",1", ",2", ",3", ",4"]), r"drop_columns=\[4\]", {"drop_columns": [4]}),
    (beside("a,b,c,pet\n", right=WORDS), r"row 2.*columns=\['pet'\]", {"drop_columns": "pet"}),
    ("a,b,c,d\n" + BODY, r"row 2, column 4 \('d'\) is empty.*drop_columns", {"drop_columns": "d"}),
    (beside("", right=WORDS), r"row 1, column 4 .*drop_columns=\[4\]", {"drop_columns": -1}),
    (beside("label,a,b,c\n", ["1,"] * 4), r"columns=\['label'\]", {"drop_columns": ["label"]}),
    (NAMED.replace(",", ":"), "no row of numbers.*separator", {"separator": ":"}),
]


@pytest.mark.parametrize(("text", "message", "options"), AMBIGUOUS)
def test_an_ambiguous_table_names_the_option_that_settles_it(load, text, message, options):
    with pytest.raises(ValueError, match=message):
        load(text)
    assert_array_equal(load(text, **options), MATRIX)


def test_each_option_can_also_keep_what_was_in_doubt(load):
    assert_array_equal(load("0,1,2\n" + BODY, header=False), [[0, 1, 2], *MATRIX])
    assert_array_equal(load(beside("", INDEX), index_column=False)[:, 0], [0, 1, 2, 3])
    assert_array_equal(load("a,b,target\n" + BODY, drop_columns=[]), MATRIX)


def test_a_comma_before_three_digits_is_not_guessed(load):
    text = "a;b\n1,250;7\n3,500;2\n"
    with pytest.raises(ValueError, match=r"'1,250' may separate thousands.*decimal=','"):
        load(text)
    assert_array_equal(load(text, decimal=","), [[1.25, 7], [3.5, 2]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NAMED + "\n1,,3\n", r"row 7, column 2 \('b'\) is empty"),
        (NAMED + "1,2\n", "row 6, column 3 .* is empty"),
        (NAMED + "1,2,3,4\n", "row 6 has more or fewer cells"),
        (NAMED + "1,NaN,3\n", "row 6, column 2 .*'NaN', not a finite number"),
        (NAMED + "1,1e999,3\n", "row 6, column 2 .*not a finite number"),
        (NAMED + '"1,234.5",2,3\n', "row 6, column 1 .*decimal"),
        ("1,5;2\n3;1.000,5\n", "row 2, column 2 .*thousands"),
        ("1,5;2,25\n3,5;1.200\n", "row 2, column 2 .*thousands"),
        (NAMED + "Total,11,41\n", "row 6, column 1 .*'Total'"),
        # A damaged first sample must not pass for a header.
        *(
            (f"{first}\n{BODY}", "row 1 .*a name or a gap")
            for first in ("1.5,oops,3", ",5,3", "5,,3")
        ),
        ("a,b,c\n,5,3\n0,1,7\n" + BODY, r"row 2, column 1 \('a'\) is empty"),
        ("a,b,c\nNA,NA,NA\n" + BODY, "row 2, column 1 .*'NA'"),
        (NAMED + '1,"2,3\n' + BODY, "row 6, column 2 .*'\"2'"),
        (NAMED + '1,"2\n' + BODY, "row 6 has a stray quotation mark"),
        ("a b c\n1.5 2 3\n2.5 7\n3.5 1 1\n", "row 3 has more or fewer cells"),
        ("a\tb\tc\n1.5\t2\t3\n2.5\t\t7\n", r"row 3, column 2 \('b'\) is empty"),
        (NAMED.encode("utf-16"), "not UTF-8 text"),
        ("0,1,2\n", "row 1 .*in order"),
        ("", "no row of numbers"),
        ("x1,x2\n", "no row of numbers"),
    ],
)
def test_a_damaged_table_names_the_row_and_the_cause(load, text, message):
    with pytest.raises(ValueError, match=f"table.csv: .*{message}"):
        load(text)


@pytest.mark.parametrize(
    "options",
    [
        {"header": 0},
        {"index_column": "a"},
        {"skip_rows": -1},
        {"drop_columns": [0]},
        {"drop_columns": ["d"]},
        {"drop_columns": [1, 2, 3]},
        {"decimal": ";"},
        {"separator": "::"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(load, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        load(NAMED, **options)


@pytest.mark.parametrize("name", ["TABLE.CSV", "iris.data", "table"])
def test_text_may_have_any_suffix(load, name):
    assert_array_equal(load(NAMED, name=name), MATRIX)


@pytest.mark.parametrize("tab", ["\t", r"\t"])
def test_a_separator_settles_what_the_tabs_mean(load, tab):
    text = beside("a,b,c,size\n", right=[",3 4"] * 4).replace(",", "\t")
    assert_array_equal(load(text, separator=tab, drop_columns="size"), MATRIX)


def test_a_binary_file_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", MATRIX)
    with pytest.raises(ValueError, match="not UTF-8 text; save the table as"):
        load_samples(tmp_path / "a.npz")


def test_what_pandas_and_numpy_write_comes_back(tmp_path):
    matrix = np.random.default_rng(0).standard_normal((30, 5))
    pd.DataFrame(matrix).to_csv(tmp_path / "pandas.csv")
    np.savetxt(tmp_path / "numpy.txt", matrix)
    assert_same(load_samples(tmp_path / "pandas.csv"), matrix)
    assert_same(load_samples(str(tmp_path / "numpy.txt")), matrix)


def test_npy(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.arange(12, dtype=np.uint8).reshape(4, 3))
    assert_array_equal(load_samples(path), np.arange(12.0).reshape(4, 3), strict=True)
    assert_array_equal(load_samples(path, skip_rows=2, drop_columns=-1), [[6, 7], [9, 10]])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[1, {}]], dtype=object), "Python objects"),
        (np.zeros((4, 2, 2)), "reshape"),
        (np.ones((2, 2), dtype=complex), "real numbers"),
        (np.array([[1, 2], [np.nan, 4]]), "row 1, column 0"),
    ],
)
def test_npy_refuses_pickles_and_what_is_no_real_matrix(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=message):
        load_samples(tmp_path / "a.npy")


# A header is never read as a sample, and a sample never as a header.

LABELS = [",1", ",0", ",0", ",1"]


@pytest.mark.parametrize("labels", [LABELS, WORDS], ids=["numbers", "words"])
@pytest.mark.parametrize("drop", [-1, 4, "label"])
def test_numbered_columns_and_a_label_are_a_header(load, labels, drop):
    assert_array_equal(load(beside("0,1,2,label\n", right=labels), drop_columns=drop), MATRIX)


def test_what_pandas_writes_of_an_array_and_its_labels(tmp_path):
    matrix = np.random.default_rng(0).standard_normal((6, 100))
    frame = pd.DataFrame(matrix).assign(label=[1, 0] * 3)
    for index in (True, False):
        frame.to_csv(tmp_path / "a.csv", index=index)
        assert_same(load_samples(tmp_path / "a.csv", drop_columns=-1), matrix)
        with pytest.raises(ValueError, match="named like a label"):
            load_samples(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (beside("0,1,2,pet\n", right=WORDS), {"drop_columns": -1}),
        (beside("400,410,420,pet\n", right=WORDS), {"drop_columns": 4}),
        (beside("3.7,1.2,9,y\n", right=LABELS), {"drop_columns": -1}),
        (beside("3.7,1.2,9,class\n", right=WORDS), {"drop_columns": -1}),
        (beside("n,3.7,1.2,9\n", INDEX), {"index_column": True}),
        (beside("n,1,2,3,pet\n", INDEX, WORDS), {"drop_columns": [-5, 5]}),
    ],
)
def test_leaving_out_the_only_word_of_a_header_does_not_make_it_a_sample(load, text, options):
    with pytest.raises(ValueError, match=r"row 1 .*header=True"):
        load(text, **options)
    assert_array_equal(load(text, header=True, **options), MATRIX)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("comments", ["# ", "## ", "% "])
@pytest.mark.parametrize(
    "names", ["a b c label", "a,b,c,label", "a, b, c, label", "0 1 2 label", "Run\na\tb\tc\tlabel"]
)
def test_the_header_of_savetxt_names_the_columns(tmp_path, delimiter, comments, names):
    path, table = tmp_path / "a.txt", np.column_stack([MATRIX, [1, 0, 0, 1]])
    np.savetxt(path, table, delimiter=delimiter, header=names, comments=comments)
    with pytest.raises(ValueError, match=r"column 4 \('label'\) is named like a label"):
        load_samples(path)
    for header in (None, True):
        assert_array_equal(load_samples(path, header=header, drop_columns="label"), MATRIX)
        assert_array_equal(load_samples(path, header=header, drop_columns=[]), table)


@pytest.mark.parametrize("names", ["a b c", "400 410 420", "3.7 1.2 9"])
@pytest.mark.parametrize("delimiter", [" ", ","])
@pytest.mark.parametrize("header", [None, True])
def test_a_commented_header_costs_no_sample(tmp_path, names, delimiter, header):
    path = tmp_path / "a.txt"
    np.savetxt(path, MATRIX, delimiter=delimiter, header=names.replace(" ", delimiter))
    assert_array_equal(load_samples(path, header=header), MATRIX)


def test_the_first_name_is_known_without_its_comment_mark(load):
    assert_array_equal(load("# " + NAMED, drop_columns="a"), MATRIX[:, 1:])


def test_r_leaves_out_the_name_of_the_index(load):
    text = beside("a,b,c,label\n", INDEX, LABELS).replace(",", " ")
    with pytest.raises(ValueError, match="named like a label"):
        load(text, index_column=True)
    assert_array_equal(load(text, index_column=True, header=True, drop_columns="label"), MATRIX)


def test_header_true_does_not_choose_between_two_rows(load):
    with pytest.raises(ValueError, match=r"row 2 .*header=False.*skip_rows=1"):
        load("a b c\n" + BODY, header=True)


# The layout comes from the head, but every row is held to it.

REPEATS = 1000  # of the four rows: well past the head


@pytest.mark.parametrize(
    "last", ["5,6,7", '"5","6","7"', "5 , 6 , 7,,", ",,\n\n5,6,7\n,,", "5.0,6e0,+7"]
)
def test_a_late_row_may_be_written_otherwise(load, last):
    assert_array_equal(load(NAMED + BODY * REPEATS + last)[-2:], [MATRIX[-1], [5, 6, 7]])


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("5,,7", r", column 2 \('b'\) is empty"),
        ("5,6", ", column 3 .* is empty"),
        ("5,6,7,8", " has more or fewer cells"),
        ("5,6,7,8,9", " has too many cells"),
        ("5,inf,7", ", column 2 .*not a finite number"),
        ('5,"6,5",7', ", column 2 .*decimal mark"),
        ('5,"6,7', ", column 2 .*'\"6'"),
    ],
)
def test_a_late_fault_names_its_line(load, last, message):
    with pytest.raises(ValueError, match=f"row {4 * REPEATS + 3}{message}"):
        load("a,b,c\n\n" + BODY * REPEATS + last + "\n" + BODY)


def test_a_decimal_comma_that_shows_late_needs_the_option(load):
    text = "a;b\n" + "1;7\n3;2\n" * 4 * REPEATS
    with pytest.raises(ValueError, match="decimal=','"):
        load(text + "1,250;2\n")
    assert_array_equal(load(text + "1,250;2\n1,5;2\n", decimal=",")[-2:, 0], [1.25, 1.5])
    with pytest.raises(ValueError, match="one decimal mark"):
        load(text + "1.5;2\n1,5;2\n", decimal=",")


def test_a_wide_table_may_have_many_empty_rows(load):
    matrix = np.random.default_rng(0).integers(2, size=(30, 300))
    text = "".join(",".join(map(str, row)) + "\n" * 30 for row in matrix)
    assert_array_equal(load(text), matrix)


# The rules hold whichever options are passed.


def batches(index):
    """Three batches, appended to one file as pandas does by default, and their matrix."""
    parts = np.random.default_rng(0).standard_normal((3, 512, 6))
    return "".join(pd.DataFrame(part).to_csv(index=index) for part in parts), np.vstack(parts)


@pytest.mark.parametrize("options", [{}, {"header": True}, {"index_column": True}], ids=str)
def test_the_headers_of_appended_batches_are_left_out(load, options):
    text, matrix = batches(index=True)
    assert_same(load(text, **options), matrix)


@pytest.mark.parametrize("options", [{"header": True}, {"skip_rows": 1}], ids=str)
def test_a_repeated_header_that_could_be_a_sample_is_refused(load, options):
    with pytest.raises(ValueError, match="row 1 comes again further down"):
        load(batches(index=False)[0], **options)


@pytest.mark.parametrize("options", [{}, {"index_column": True}, {"drop_columns": 1}], ids=str)
def test_a_count_that_restarts_could_be_an_index(load, options):
    rows = [f"{k / 8},{k % 10},{k / 4}\n" for k in range(50)]
    with pytest.raises(ValueError, match=r"column 2 \('n'\) could be an index"):
        load("".join(["a,n,b\n", *rows]), **options)


def test_a_second_index_is_left_out_with_the_first(load):
    assert_array_equal(load(SAME["pandas' index, twice"], index_column=True), MATRIX)


def test_a_label_is_noticed_when_another_column_is_dropped(load):
    with pytest.raises(ValueError, match=r"like a label; pass drop_columns=\['a', 'label'\]"):
        load("a,b,label\n" + BODY, drop_columns="a")


@pytest.mark.parametrize("separator", " \t,")
@pytest.mark.parametrize("before", [0, REPEATS])
def test_a_quotation_mark_may_be_part_of_a_word(load, separator, before):
    words = ["the,"] * 4, ['"Hello,', "you,", 'there.",', '",']
    text = beside("", words[0]) * before + beside("", words[1])
    found = load(text.replace(",", separator), index_column=True)
    assert_array_equal(found, np.tile(MATRIX, (before + 1, 1)))


@pytest.mark.parametrize("note", ["a;b", "a;b;c;d;e", "Room 5", '"1, 2,\n3, 4"', '5" disk', ""])
@pytest.mark.parametrize("separator", ",\t")
def test_a_dropped_column_may_hold_anything(load, note, separator):
    text = beside("a,b,c,note\n", right=[",NOTE"] * 4).replace(",", separator)
    assert_array_equal(load(text.replace("NOTE", note), drop_columns="note"), MATRIX)


@pytest.mark.parametrize("top", ["", "height\n"])
def test_one_column_of_decimal_commas(load, top):
    assert_array_equal(load(top + "1,5\n-2,25\n7\n", decimal=","), [[1.5], [-2.25], [7]])


def test_a_number_that_is_also_a_name_is_refused(load):
    matrix = np.random.default_rng(0).integers(9, size=(6, 5)) / 8
    text = pd.DataFrame(matrix).to_csv()
    with pytest.raises(ValueError, match=r"target=4 is ambiguous; pass '4' .* or -3 for column 4"):
        load(text, target=4)
    assert_array_equal(load(text, target="4")[1], matrix[:, 4])
    assert_array_equal(load(text, target=-3)[1], matrix[:, 2])


def test_three_classes_get_a_column_each_and_are_shown(load, capsys):
    text = beside("a,b,c,pet\n", right=[",dog", ",Cat", ",cow", ",cat"])
    samples, targets = load(text, target="pet", show=True)
    assert_array_equal(samples, MATRIX)
    assert_array_equal(targets, np.eye(3)[[2, 0, 1, 0]], strict=True)
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:2] == ["4 rows, 3 features", "a from -8.5 to 4.75"]
    assert lines[4:6] == ["4 rows, 3 targets", "pet is cat from 0 to 1"]


def test_a_wide_tables_summary_shows_its_widest_column():
    matrix = np.random.default_rng(0).random((20, 500))
    matrix[:, 250] = np.arange(20)
    lines = describe_table(matrix).splitlines()
    assert len(lines) <= 10
    assert "  column 251  from 0 to 19" in lines


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as stream:
        stream.truncate(10**9 + 10**7)  # sparse: it takes no room
    with pytest.raises(ValueError, match=r"1\.01 GB and the limit for text is 1 GB"):
        load_samples(tmp_path / "a.csv")


@pytest.mark.parametrize("name", ["absent.csv", "absent.npy"])
def test_a_missing_file_names_the_folder(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match=f"{tmp_path.name}/{name}"):
        load_samples(name)


@pytest.mark.parametrize(
    ("target", "columns"), [("b", 1), (-1, 2), (["b"], [1]), (["c", 1], [2, 0])], ids=str
)
def test_targets_come_apart_from_the_features(load, target, columns):
    samples, targets = load(NAMED, target=target)
    assert_array_equal(samples, np.delete(MATRIX, columns, axis=1), strict=True)
    assert_array_equal(targets, MATRIX[:, columns], strict=True)


def test_an_empty_list_of_targets_can_be_shown(load):
    assert load(NAMED, target=[], show=True)[1].shape == (4, 0)


def test_a_target_in_a_npy_file(tmp_path):
    np.save(tmp_path / "a.npy", MATRIX)
    samples, targets = load_samples(tmp_path / "a.npy", target=-1, drop_columns=1)
    assert_array_equal(samples, MATRIX[:, 1:2])
    assert_array_equal(targets, MATRIX[:, 2])


@pytest.mark.parametrize(
    ("target", "message"),
    [("sold", "'sold' is always 'yes', which may be 0 or 1"), ("price", "target holds 'price'")],
)
def test_a_bad_target_is_named(load, target, message):
    with pytest.raises(ValueError, match=message):
        load(beside("a,b,c,sold\n", right=[",yes"] * 4), target=target)


@pytest.mark.parametrize("classes", [("no", "yes"), ("<=50K.", '"Over 50K, or so"'), ("B", "m")])
@pytest.mark.parametrize("first", [0, 1])
def test_two_classes_are_numbered_by_the_alphabet_whichever_comes_first(load, classes, first):
    expected = [first] * 6000 + [1 - first] * 2  # the second class shows only past the head
    rows = [f"0.5,{classes[k]}" for k in expected]
    rows[-1] = rows[-1].swapcase()
    assert_array_equal(load("\n".join(["a,Kind", *rows]), target="kind")[1], expected)


@pytest.mark.parametrize("cell", ["", "NA"])
def test_a_missing_class_is_no_class(load, cell):
    with pytest.raises(ValueError, match="row 3 has no class in 'y'"):
        load(f"a,y\n0.5,yes\n1.5,{cell}\n2.5,yes\n", target="y")


def test_names_stay_text(load):
    text = "a−b,1_2,NA ,x\n" + beside("", right=LABELS)
    assert_array_equal(load(text, target=["a−b", "1_2", "NA"])[1], MATRIX)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("columns", [["size", "pet"], ["pet"]])
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_true_and_false_are_one_and_zero(load, index, columns, case):
    frame = pd.DataFrame({"size": MATRIX[:, 0], "pet": ["cat", "dog", "cat", "cow"]})
    dummies = pd.get_dummies(frame[columns])
    assert_array_equal(load(case(dummies.to_csv(index=index))), dummies.to_numpy(float))
    assert_array_equal(as_samples(dummies), dummies.to_numpy(float))


NAMES = {
    "counted": [0, 1, 2],
    "chosen": [2, 0, 7],
    "years": [2021, 2020, 2019],
    "wavenumbers": [3999.6, 3997.7, 3995.8],
    "mixed": ["a", 1, 2],
    "two levels": pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
    "one column": [0],
}
INDICES = {
    "none": None,
    "counted": range(6),
    "shuffled": [41, 7, 19, 3, 8, 0],
    "dates": pd.date_range("2020", periods=6),
    "two levels": pd.MultiIndex.from_product([range(2), range(3)]),
}


@pytest.mark.parametrize("names", NAMES.values(), ids=NAMES)
@pytest.mark.parametrize("index", INDICES.values(), ids=INDICES)
def test_following_the_messages_recovers_what_pandas_wrote(load, names, index):
    matrix = np.random.default_rng(0).standard_normal((6, len(names)))
    text, options = pd.DataFrame(matrix, index, names).to_csv(index=index is not None), {}
    for _ in range(4):
        try:
            found = load(text, **options)
        except ValueError as error:
            name, value = re.search(r"pass (\w+)=(\[.*?\]|\w+)", str(error)).groups()
            options[name] = ast.literal_eval(value)
        else:
            return assert_same(found, matrix)
    pytest.fail(f"{options} did not settle it")


def test_the_dummies_of_a_truth_value_have_a_header(load):
    dummies = pd.get_dummies(pd.Series([True, False, True]))
    assert_array_equal(load(dummies.to_csv()), dummies.to_numpy(float))
    with pytest.raises(ValueError, match="header=True"):
        load(dummies.to_csv(index=False))


@pytest.mark.parametrize("cell", ["1,", "1 "])
def test_a_line_past_the_limit_is_refused_before_it_is_split(load, cell):
    with pytest.raises(ValueError, match="limit of 1,000,000 columns"):
        load(cell * 5 * 10**6)


def test_a_dataframe_has_names_and_an_array_keeps_its_precision():
    frame = pd.DataFrame(MATRIX.astype(np.float16), columns=["a", "b", 7])
    assert (column_names(frame), column_names(MATRIX)) == (["a", "b", 7], [])
    assert_array_equal(as_array(frame["a"]), MATRIX[:, 0].astype(np.float16), strict=True)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32"])
def test_a_tensor_that_needs_a_gradient(dtype):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(MATRIX, dtype=getattr(torch, dtype), requires_grad=True)
    assert_array_equal(as_samples(tensor), MATRIX, strict=True)


def test_an_arrow_table():
    table = pytest.importorskip("pyarrow").table(dict(zip("abc", MATRIX.T, strict=True)))
    assert_array_equal(as_samples(table), MATRIX)
    assert column_names(table) == ["a", "b", "c"]


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array])
def test_a_sparse_matrix_serves_as_the_dense_one(kind):
    assert_array_equal(as_samples(kind(MATRIX)), MATRIX, strict=True)
    assert_array_equal(rmt.feature_eigenvalues(kind(MATRIX)), rmt.feature_eigenvalues(MATRIX))
    assert_array_equal(rmt.Network([rmt.Layer(5, "relu")], samples=kind(MATRIX)).samples, MATRIX)
    dense = rmt.DataModel("tanh", MATRIX, 5)
    assert_array_equal(rmt.DataModel("tanh", kind(MATRIX), 5).kernel(), dense.kernel())


def test_a_sparse_matrix_too_large_to_fill_in_is_refused():
    with pytest.raises(ValueError, match=r"sparse matrix needs about .* GB"):
        as_samples(sparse.coo_array((10**7, 10**7)))


def test_text_in_memory_is_read_as_in_a_file_with_decimal_points():
    assert_array_equal(as_samples([["1.5", "−2", "True"]]), [[1.5, -2, 1]])
    for cell in ("1,250", "1_2", None):
        with pytest.raises(ValueError, match=f"row 0, column 1 .* holds {cell}"):
            as_samples([["1.5", cell]])


def test_a_masked_entry_is_named():
    with pytest.raises(ValueError, match="row 1, column 1"):
        as_samples(np.ma.masked_equal(MATRIX, 7))
