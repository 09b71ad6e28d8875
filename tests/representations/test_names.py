import ast

from shapecode.support.bundle import PACKAGE
from shapecode.support.plugins import built_in


def texts(path):
    nodes = ast.walk(ast.parse(path.read_bytes()))
    return {node.value for node in nodes if isinstance(node, ast.Constant)}


def test_no_model_study_or_command_knows_a_representation_by_name():
    names = set(built_in("shapecode.representations"))
    assert names == {"depth", "points", "views", "voxels"}
    # Readers of files and `Shape` know the built-in kinds, and the settings list them as defaults.
    aware = [PACKAGE / one for one in ("io", "shape", "representations", "runner/settings.py")]
    others = [path for path in PACKAGE.rglob("*.py") if not any(map(path.is_relative_to, aware))]
    assert len(others) > 100 and [path.name for path in others if texts(path) & names] == []
