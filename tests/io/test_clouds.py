"""Clouds as scanners, spreadsheets and other libraries write them."""

from contextlib import suppress

import laspy
import numpy as np
import pandas as pd
import pytest
import trimesh
from hypothesis import example, given
from hypothesis import strategies as st
from pypcd4 import Encoding, PointCloud

from helpers import SCAN_FILES, read_shape
from shapecode.io import columns
from shapecode.io.shapes import SUFFIXES
from shapecode.support.errors import BadFileError

CLOUD = np.array([[0.5, -1, 2], [3, 4.25, 5], [6, 7, -8]])
MANY = np.random.default_rng(0).normal(size=(700, 3)).round(4)
PCD = "# .PCD\nFIELDS rgb z y x\nSIZE 4 4 4 8\nTYPE U F F F\nCOUNT 2 1 1 1\nPOINTS 3\nDATA "
PACKED = np.array([((1, 1), *row) for row in CLOUD[:, ::-1]], "2<u4,<f4,<f4,<f8")
PLY = "ply\nformat ascii 1.0\nelement vertex 3\n" + "".join(f"property float {a}\n" for a in "zyx")
CLOUDS = {
    "plain.xyz": "0.5 -1 2\n3 4.25 5\n6 7 -8",
    "titled.XYZ": "\ufeffScan 1\r\n3\r\n//X,Y,Z,i\r\n"
    ".5, -1, 2, 9\r\n\r\n3,425e-2,5,9\r\n6,7,-8,9\r\n",
    "three_words.xyz": "Scan of chair\n0.5 -1 2\n# a pause\n3 4.25 5\n6 7 -8",
    "named.xyz": "id;z;y;x\n1;2;-1;0.5\n2;5;4.25;3\n3;-8;7;6\n",
    "units.csv": "Site 4\nnx,Z (m),pos_y,Point X [m]\n0,2,-1,0.5\n,,,\n0,5,4.25,3\n0,-8,7,6\n",
    "survey.csv": 'Name,Northing,Easting,Height,Note\na,-1,0.5,2,\nb,4.25,3,5,"a, b"\nc,7,6,-8,',
    "paraview.csv": '"Normals:0","Points:0","Points:1","Points:2"\n1,.5,-1,2\n1,3,4.25,5\n1,6,7,-8',
    "commented.txt": "# r z y x\r9 2 -1 0.5\r9 5 4.25 3\r9 -8 7 6\r",
    "german.csv": "x;y;z\n0,5;-1;2\n3;4,25;5\n6;7;-8\n",
    "french.txt": "0,5\t-1\t2\n3\t4,25\t5\n6\t7\t-8\n",
    "aligned.txt": "0.5\t\t-1\t2\n3\t4.25\t\t5\n6\t\t7\t\t-8\n",
    "numbered.txt": "1 0.5 -1 2\n2 3 4.25 5\n3 6 7 -8\n",
    "trailing.csv": "x,y,z,\n0.5,-1,2,\n3,4.25,5,\n6,7,-8,\n",
    "from_r.txt": '"z" "y" "x"\n"1" 2 -1 0.5\n"2" 5 4.25 3\n"3" -8 7 6\n',
    "pandas.csv": pd.DataFrame(CLOUD).to_csv(),
    "pandas_bare.csv": pd.DataFrame(CLOUD).to_csv(index=False),
    "two_scans.pts": "2\n0.5 -1 2 9\n3 4.25 5 9\n1\n6 7 -8 9\n",
    "text.pcd": f"{PCD}ascii\n1 1 2 -1 .5\n1 1 5 4.25 3\n1 1 -8 7 6\n",
    "binary.pcd": f"{PCD}binary\n".encode() + PACKED.tobytes(),
    "binary.ply": trimesh.PointCloud(CLOUD).export(file_type="ply"),
    "camera.ply": f"{PLY}element camera 1\nproperty float f\nend_header\n"
    "2 -1 .5\n5 4.25 3\n-8 7 6\n1",
}


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("name", CLOUDS)
def test_cloud_files_give_their_points(tmp_path, name):
    assert read_shape(saved(tmp_path / name, CLOUDS[name])).rows.tolist() == CLOUD.tolist()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xyz", "1 2 3\n4 5", "point 2"),
        ("a.xyz", "1 2 3\n4 five 6\n7 8 9", "'five' in point 2"),
        ("a.csv", "x,y,z\n1,#DIV/0!,3\n4,5,6", "'#DIV/0!' in point 1"),
        ("a.csv", "lat,lon,depth\n1,2,3\n4,5,6", "headings do not name"),
        ("a.csv", "x,y,x,z\n1,2,3,4\n4,5,6,7", "headings do not name"),
        ("a.txt", "r g b\n1 2 3\n4 5 6", "headings do not name"),
        ("a.txt", "z y x\n1 2 3 4 5\n4 5 6 7 8", "3 headings, but rows of 5"),
        ("a.pts", "3\n1 2 3\n4 5 6\n", "declares 3 points"),
        ("a.pcd", CLOUDS["binary.pcd"][:-1], "cut short"),
        ("a.pcd", CLOUDS["text.pcd"][:-4], "cut short"),
        ("a.pcd", (SCAN_FILES / "compressed.pcd").read_bytes()[:-9], "cut short"),
        ("a.las", (SCAN_FILES / "survey.las").read_bytes()[:-20], "cut short"),
        ("a.ply", f"{PLY}end_header\n1 2 3\n4 5 6", "cut short"),
        ("a.obj", "v 1 2 3\nv 4 5 6\nv 7 8 0", "no faces"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_clouds_are_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(BadFileError, match=f"{name}: .*{cause}"):
        read_shape(saved(tmp_path / name, content))


@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_reads_what_pypcd4_writes(tmp_path, encoding):
    types = [np.uint8, np.float32, np.float32, np.float32]
    cloud = PointCloud.from_points([np.zeros(len(MANY)), *MANY.T[::-1]], list("izyx"), types)
    cloud.save(tmp_path / "a.pcd", encoding)
    np.testing.assert_allclose(read_shape(tmp_path / "a.pcd").rows, MANY, atol=1e-6)


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
def test_survey_coordinates_keep_their_tenth_of_a_millimetre(tmp_path, name):
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.offsets, header.scales = np.array([450_000, 5_400_000, 300.0]), np.full(3, 1e-4)
    (survey := laspy.LasData(header)).xyz = MANY + header.offsets
    survey.write(tmp_path / name)
    np.testing.assert_allclose(read_shape(tmp_path / name).rows - header.offsets, MANY, atol=1e-8)


@example(600, ",", False)  # the first point is missing
@example(600, ";", True)
@example(600, "\t", False)
@given(st.integers(100, 20_000), st.sampled_from([",", ";", "\t"]), st.booleans())
def test_a_table_reads_the_same_in_blocks_of_any_size(tmp_path_factory, size, separator, named):
    points, path = MANY.copy(), tmp_path_factory.mktemp("blocks") / "a.csv"
    points[size % 600] = np.nan
    table = pd.DataFrame(points, columns=list("xyz")).assign(**{"name": "a b"} if named else {})
    table.to_csv(path, sep=separator, na_rep=["", "NaN"][size % 2], lineterminator="\r\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "BLOCK_BYTES", size)
        np.testing.assert_array_equal(read_shape(path).rows, points)


def test_too_many_points_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("shapecode.io.polygons.MAX_POINTS", 2999)
    for name in ("clean.xyz", "survey.las", "compressed.pcd", "nan_pixels.ply"):
        with pytest.raises(BadFileError, match="limit of 2,999 points"):
            read_shape(SCAN_FILES / name)


@pytest.mark.parametrize(
    "path",
    [one for one in sorted(SCAN_FILES.iterdir()) if one.suffix in SUFFIXES],
    ids=lambda path: path.name,
)
def test_damage_gives_a_refusal_or_a_shape_and_nothing_else(tmp_path, path):
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(40):
        content = np.fromfile(path, np.uint8)
        content[rng.integers(min(len(content), rng.choice([250, 2000])), size=2)] = rng.choice(
            list(b'-9e ,"\n\xff\0'), 2
        )
        content[: rng.choice([len(content), rng.integers(len(content))])].tofile(
            tmp_path / path.name
        )
        with suppress(BadFileError):
            outcomes.append(read_shape(tmp_path / path.name))
    assert all(
        getattr(one, "rows", getattr(one, "vertices", None)).shape[1] == 3 for one in outcomes
    )
