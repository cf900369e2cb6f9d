import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.engine.errors import CertoError
from tagging.engine.labels.formats import folders
from tagging.engine.labels.formulas import as_text, as_written
from tagging.engine.labels.label import Label, LeftOut
from tagging.engine.labels.reading import read_labels

CLEAN = [("a.jpg", "front"), ("b 2.jpg", "café"), ("c.jpg", "")]


def read(content, questions=()):
    data = content if isinstance(content, str | bytes) else json.dumps(content)
    return list(read_labels(io.BytesIO(data.encode() if isinstance(data, str) else data), "f", questions))


def tags(content):
    return [(found.file, found.tag) for found in read(content) if isinstance(found, Label)]


def left_out(content):
    return {found.place: found.reason for found in read(content) if isinstance(found, LeftOut)}


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


UNTIDY = {
    "clean": "file_name,label\na.jpg,front\nb 2.jpg,café\nc.jpg,\n",
    "semicolons and a BOM": "\ufefffile_name;label\r\na.jpg;front\r\nb 2.jpg;café\r\nc.jpg;\r\n",
    "tabs in UTF-16": "file\tlabel\na.jpg\tfront\nb 2.jpg\tcafé\nc.jpg\t\n".encode("utf-16"),
    "Windows code page": "file;label\na.jpg;front\nb 2.jpg;café\nc.jpg;\n".encode("cp1252"),
    "old Mac line ends": "file,label\ra.jpg,front\rb 2.jpg,café\rc.jpg,\r",
    "a title": "Photos, March, tagged;\n\n File Name ; LABEL \na.jpg; front \n;\nb 2.jpg;café\nc.jpg\n",
    "other columns": 'id,notes,Class,Photo\n1,"x, y",front,a.jpg\n2,,café,b 2.jpg\n3,,#N/A,c.jpg\n',
    "two files joined": "file,label\na.jpg,front\nfile,label\nb 2.jpg,café\nc.jpg,\n",
    "no header": "a.jpg,front\nb 2.jpg,café\nc.jpg,\n",
    "another language": "Bild;Ansicht\na.jpg;front\nb 2.jpg;café\nc.jpg;\n",
    "Excel": workbook(
        [["Read me"]], [["Tags"], [], [None, "File", "Label"], *([None, *row] for row in CLEAN)]
    ),
    "JSON Lines": "".join(
        json.dumps({"file_name": file, "label": tag or None}) + "\n" for file, tag in CLEAN
    ),
}


@pytest.mark.parametrize("content", UNTIDY.values(), ids=UNTIDY)
def test_an_untidy_spreadsheet_gives_the_clean_ones_result(content):
    assert tags(content) == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("colour,size\nred,large\n", "no column of file names"),
        ("file,notes\na.jpg,x\n", "no “label” column"),
        ("file,question,tag,margin\na.jpg,q,x,0.9\n", "Without its “source” column"),
        ("file,tag,category\na.jpg,x,y\n", "Several of its columns"),
        ('file,label\na.jpg,x\nb.jpg,"y\nc.jpg,z\n', "Row 3 has a quotation mark"),
        ("file,label\na.jpg,передняя часть\n".encode("cp1251"), "save it as CSV in UTF-8"),
        (b"\xd0\xcf\x11\xe0 old", "old or password-protected"),
        (workbook([["file", "label"]])[:900], "damaged"),
        ('[{"data": {"image": "a.jpg"}}, {"da', "cut short"),
        ('[{"image": "a.jpg", "choice": "x"}]', "JSON-MIN"),
        ('{\n"images": []}', "no labels in a format"),
        ("<annotations><image", "not valid XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations/>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(CertoError, match=cause):
        read(content)


def test_a_spreadsheet_may_have_a_column_for_each_question_and_a_group():
    found = read("file,View,is_damaged,driver,group\na.jpg,front,1,Kim,B-7\n", ["view", "Is damaged?"])
    assert [(label.question, label.tag, label.group) for label in found] == [
        ("View", "front", "B-7"),
        ("is_damaged", "1", "B-7"),
    ]


def test_a_row_with_a_stray_comma_is_listed_by_the_number_a_spreadsheet_shows():
    assert list(left_out("Title\n\nfile,label\na.jpg,x\nb,c.jpg,y\n")) == ["f, row 5"]


def test_numbers_and_truth_values_in_excel_are_read_as_they_are_shown():
    rows = [["file", "label"], ["a.jpg", 2.0], ["b.jpg", True]]
    assert tags(workbook(rows)) == [("a.jpg", "2"), ("b.jpg", "true")]


@pytest.mark.parametrize(
    "content",
    [
        "file,label\na.jpg,front\nb.jpg,#DIV/0!\n",
        "file,view,Remarks\na.jpg,front,checked\nb.jpg,,blurred\n",
        "FILENAME,front,UNLABELED\na.jpg,1,0\nb.jpg,0,1\n",
    ],
)
def test_a_failed_formula_a_remark_and_no_class_are_not_tags(content):
    assert tags(content) == [("a.jpg", "front"), ("b.jpg", "")]


def test_roboflow_rows_have_one_tag_or_none():
    content = (
        "filename, cat, dog, Unlabeled\na.jpg, 0, 1, 0\nb.jpg, 0, 0, 0\nc.jpg, 1, 1, 0\nd.jpg, 0, 0, 1\n"
    )
    assert tags(content) == [("a.jpg", "dog"), ("b.jpg", ""), ("d.jpg", "")]
    assert "several tags (cat, dog)" in left_out(content)["f, row 4"]


def test_roboflow_columns_may_be_moved_and_added_to():
    assert tags("dog,filename,remarks,cat\n0,a.jpg,ok,1\n1,b.jpg,ok,0\n") == [
        ("a.jpg", "cat"),
        ("b.jpg", "dog"),
    ]


def test_columns_of_0_and_1_named_after_questions_are_answers():
    found = read("file,dented,dirty\na.jpg,1,1\n", ["dented", "dirty"])
    assert [(label.question, label.tag) for label in found] == [("dented", "1"), ("dirty", "1")]


def annotation(*choices, **more):
    return {"result": [{"from_name": "choice", "type": "choices", "value": {"choices": choices}}], **more}


def test_label_studio_counts_only_what_people_submitted():
    region = {"result": [{"type": "choices", "value": {"x": 1, "y": 2, "choices": ["dent"]}}]}
    tasks = [
        {
            "data": {"image": "/data/upload/7/1a2b3c4d-caf%C3%A9.jpg"},
            "annotations": [annotation("a"), region],
        },
        {
            "data": {"image": "/data/local-files/?d=x/b%20c.jpg"},
            "annotations": [annotation("a"), annotation("b")],
        },
        {
            "data": {"image": "c.jpg"},
            "annotations": [annotation("a", was_cancelled=True)],
            "predictions": [12],
        },
        {"data": {"url": "s3://bucket/d.jpg"}, "annotations": [], "predictions": [annotation("a")]},
        {"id": 9, "data": {"image": "e.jpg"}, "annotations": [annotation("a", "b")]},
        {"data": {"image": "f.jpg"}, "annotations": 3},
    ]
    assert tags(tasks) == [
        ("1a2b3c4d-café.jpg", "a"),
        ("x/b c.jpg", "a"),
        ("x/b c.jpg", "b"),
        ("c.jpg", ""),
        ("s3://bucket/d.jpg", ""),
    ]
    assert list(left_out(tasks)) == ["f, task 5 (id 9)", "f, task 6"]


def test_label_studio_csv_has_a_row_for_each_annotation():
    content = (
        "annotation_id,annotator,choice,id,image,lead_time\n"
        "1,1,Cat,1,/data/local-files/?d=a%20b.jpg,2.5\n"
        "2,2,Dog,1,/data/local-files/?d=a%20b.jpg,1\n"
        '3,1,"{""choices"": [""Cat"", ""Dog""]}",2,/data/upload/1/c.jpg,1\n'
    )
    assert tags(content) == [("a b.jpg", "Cat"), ("a b.jpg", "Dog")]
    assert "several choices" in left_out(content)["f, row 4"]


def test_cvat_counts_only_manual_tags():
    content = """<?xml version="1.0"?><annotations><meta><name>job</name></meta>
        <image name="x/a.jpg"><tag label="cat" source="manual"/><tag label="dog" source="auto"/></image>
        <image name="b.jpg"><tag label="dog" source="semi-auto"/><box label="cat" source="manual"/></image>
        <image name="c.jpg"><tag label="cat" source="manual"/><tag label="dog" source="manual"/></image>
    </annotations>"""
    assert tags(content) == [("x/a.jpg", "cat"), ("b.jpg", "")]
    assert list(left_out(content)) == ["f, image 3"]


def test_a_fiftyone_value_is_an_index_a_name_null_or_an_object():
    labels = {
        "a": 0,
        "x/b.1": "bird",
        "c": None,
        "d": {"label": 1, "confidence": None},
        "e": 2,
        "f": -1,
        "g": "1",
    }
    content = {"labels": labels, "classes": ["cat", "dog"]}
    assert tags(content) == [("a", "cat"), ("x/b.1", "bird"), ("c", ""), ("d", "dog"), ("g", "dog")]
    assert list(left_out(content)) == ["f, entry e", "f, entry f"]


def test_in_certos_export_only_a_persons_rows_have_a_tag():
    content = (
        "file_name,question,tag,source,suggestion\n"
        "a.jpg,q,'=x,human,y\nb.jpg,q,y,auto,y\nc.jpg,q,,,y\nd.jpg,q,,human,y\ne.jpg,q,typed,,y\nf.jpg,q,z,auto,y\n"
    )
    assert tags(content) == [
        ("a.jpg", "=x"),
        ("b.jpg", ""),
        ("c.jpg", ""),
        ("d.jpg", None),
        ("e.jpg", "typed"),
    ]
    assert "was edited" in left_out(content)["f, row 7"]


def test_an_export_that_lost_its_question_column_still_gives_no_automatic_tag():
    assert tags("file_name,tag,source\na.jpg,x,human\nb.jpg,y,auto\n") == [("a.jpg", "x"), ("b.jpg", "")]


@pytest.mark.parametrize(
    "layout",
    [
        {"cat/a.jpg": "cat", "dog/a.jpg": "dog", "a.jpg": ""},
        {"train/cat/a.jpg": "cat", "valid/dog/b.jpg": "dog", "test/c.jpg": ""},
        {"export/train/cat/a.jpg": "cat", "export/train/dog/b.jpg": "dog"},
        {"cat/a.jpg": "cat", "no_label/b.jpg": "", "_unlabeled/c.jpg": "", "dog/2024/d.jpg": "dog"},
        {"bus/a.jpg": "bus", "train/b.jpg": "train"},
        {"2023/known/a.jpg": "known", "2024/known/b.jpg": "known"},
        {"known/cat/a.jpg": "cat", "known/dog/a.jpg": "dog"},
        {"cat/a.jpg": "cat"},
        {"DCIM/100APPLE/a.jpg": ""},
        {"train/a.jpg": ""},
        {"cat/a.jpg": "cat", "cat/b.certo-auto.jpg": ""},
    ],
    ids=" ".join,
)
def test_a_folders_tag_is_found_below_wrappers_and_splits(layout):
    assert {label.file: label.tag for label in folders.read(layout, "known".__eq__)} == layout


@given(st.text("=+-@' \t\ra1"))
def test_any_text_is_no_formula_in_a_cell_and_comes_back_as_it_was(text):
    assert not as_text(text).lstrip(" ").startswith(tuple("=+-@\t\r"))
    assert as_written(as_text(text)) == text


@given(st.sampled_from(list(UNTIDY.values())), st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(content, at, junk):
    data = content.encode() if isinstance(content, str) else content
    try:
        assert read(data[:at] + junk + data[at + 1 :])
    except CertoError as error:
        assert str(error).startswith("f cannot be read as labels.")
