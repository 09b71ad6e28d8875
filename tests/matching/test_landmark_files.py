"""A template's landmarks, as people type them and as the field's programs save them."""

import json

import pytest

from helpers import creature
from shapecode.api import BadFileError, ShapecodeError, load
from shapecode.datasets.landmark_files import read_landmark_file, write_landmark_file
from shapecode.io.writing import write_ply
from shapecode.matching.registration.landmarks import Template

MESH = creature("quadruped", 0)[0]
VERTICES = 100 * MESH.vertices + [7, 30, 11]
SHAPE, PLACES = load((VERTICES, MESH.faces)), VERTICES[[3, 400, 900]]
RAS = PLACES * [-1, -1, 1]


def rows(form, places=PLACES):
    return "".join(
        form.format(*place, n=name) + "\n" for name, place in zip("abc", places, strict=True)
    )


def markups(system, places):
    points = [{"label": n, "position": list(at)} for n, at in zip("abc", places, strict=True)]
    points.append({"label": "skipped", "position": "", "positionStatus": "undefined"})
    return json.dumps({"markups": [{"coordinateSystem": system, "controlPoints": points}]})


FIDUCIAL = "1,{},{},{},0,0,0,1,1,1,0,{n},,"
SAVED = {
    "lps.mrk.json": markups("LPS", PLACES),
    "ras.mrk.json": markups("RAS", RAS),
    "lps.fcsv": "# CoordinateSystem = LPS\n" + rows(FIDUCIAL),
    "old.FCSV": "# CoordinateSystem = 0\n" + rows(FIDUCIAL, RAS),
    "ras.csv": "label,r,a,s,defined\n" + rows("{n},{},{},{},1", RAS) + "d,0,0,0,0\n",
    "lps.csv": "label,l,p,s\n" + rows("{n},{},{},{}"),
    "scaled.tps": "LM3=3\n" + rows("{} {} {}", PLACES / 4) + "ID=one\nSCALE=4\n",
    "picked.pp": "<PickedPoints>"
    + rows('<point x="{}" y="{}" z="{}" name="{n}" active="1"/>')
    + '<point x="0" y="0" z="0" name="d" active="0"/></PickedPoints>',
    "editor.pts": "Version 1.0\n3\n" + rows("{n} {} {} {}"),
    "commas.csv": "name;x;y;z\n" + rows("{n};{};{};{}").replace(".", ","),
    "minus.csv": rows("{n},{},{},{}").replace("-", "−"),
}


def template(folder, text, name="marks"):
    (folder / name).write_text(text, encoding="utf-8")
    return Template.of(SHAPE, folder / name)


@pytest.mark.parametrize("name", SAVED)
def test_each_format_gives_the_places_and_is_written_as_it_was_given(tmp_path, name):
    given = template(tmp_path, SAVED[name], name)
    assert given.marks.places == pytest.approx(PLACES)
    assert given.marks.names == list("123" if name.endswith("tps") else "abc")
    write_ply(tmp_path / "target.ply", VERTICES)
    written = given.written(PLACES, tmp_path / "target.ply")
    write_landmark_file(copy := tmp_path / f"copy{written.form}", written, "one")
    before, after = map(read_landmark_file, (tmp_path / name, copy))
    assert after.places == pytest.approx(before.places)
    assert after._replace(places=0) == before._replace(places=0)


def test_a_target_that_slicer_saved_in_ras_keeps_its_landmarks_on_it(tmp_path):
    write_ply(tmp_path / "target.ply", VERTICES, comments=["SPACE=RAS"])
    written = template(tmp_path, SAVED["lps.fcsv"], "a.fcsv").written(RAS, tmp_path / "target.ply")
    assert written.system == "LPS" and written.places == pytest.approx(PLACES)


@pytest.mark.parametrize(
    "text",
    [
        "nose 3\n",
        "# mine\n\n3\tnose\r\n",
        'Skull\nName,Vertex\n"nose",3.0,\n,,\n',
        "\ufeffname;x;y;z\nnose;{};{};{}\n",
        "{} {} {} nose",
        "z,note,name,y,x\n{2},checked,nose,{1},{0}",
        "x y z name\n{} {} {} nose",
    ],
)
def test_landmarks_are_read_however_they_are_typed(tmp_path, text):
    marks = template(tmp_path, text.format(*PLACES[0])).marks
    assert marks.names == ["nose"] and marks.places == pytest.approx(PLACES[:1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2", "one vertex index"),
        ("999999", "run from 0"),
        ("a 1\na 2", "second landmark"),
        ("name,x,y,z", "needs 1 to"),
        ("far 5000 0 0", "'far' is not on the template's surface"),
        (rows("{n},{},{},{}", RAS), "LPS and RAS"),
        (rows("{n},{},{},{}", PLACES / 10), "from centimetres to millimetres"),
        (rows("{n},{},{},{}", RAS / 1000), "from metres to millimetres .* and the axes x and y"),
    ],
)
def test_doubtful_landmarks_are_refused(tmp_path, text, cause):
    with pytest.raises(BadFileError, match=cause):
        template(tmp_path, text)


def test_a_quoted_landmark_name_keeps_its_comma(tmp_path):
    marks = template(tmp_path, '"nose, tip",3\n"ear #2; left",4 # mine\n').marks
    assert marks.names == ["nose, tip", "ear #2; left"]


def test_a_second_template_is_put_in_the_first_ones_order(tmp_path):
    first = template(tmp_path, "a 3\nb 400\nc 900")
    assert template(tmp_path, "C 900\na 3\nb 400").in_order_of(first) == pytest.approx(PLACES)
    with pytest.raises(ShapecodeError, match="not the first template's"):
        template(tmp_path, "a 3\nb 400").in_order_of(first)
