import json
import tomllib

import pytest
from packaging.requirements import Requirement

from shapecode.runner.settings import Settings, resolve_settings
from shapecode.runner.settings_page import settings_page
from shapecode.support.bundle import ROOT, bundled_yaml
from shapecode.support.errors import ShapecodeError
from shapecode.support.text import leaves


@pytest.mark.parametrize("study", [path.stem for path in (ROOT / "config/studies").glob("*.yaml")])
def test_every_study_is_valid_and_has_its_own_folder(study):
    assert resolve_settings({"study": study}).results == f"results/{study}"


def test_the_user_overrides_the_study_which_overrides_the_defaults():
    settings = resolve_settings({"study": "paper", "training": {"epochs": "3"}}).plain()
    assert settings["training"]["epochs"] == 3
    assert settings["model"]["width"] == 64
    assert settings["training"]["batch_size"] == 16


def test_numbers_are_the_same_however_they_are_typed():
    typed = {
        "study": "open",
        "data": 2024,
        "training": {"learning_rate": "1e-4"},
        "tsne": {"perplexity": 30.0},
    }
    clean = {"study": "open", "data": "2024", "training": {"learning_rate": 0.0001}}
    assert json.dumps(resolve_settings(typed).plain()) == json.dumps(
        resolve_settings(clean).plain()
    )


@pytest.mark.parametrize(
    ("user", "message"),
    [
        ({"trainig": {}}, "trainig: no such setting; did you mean 'training'"),
        ({"figures": {"tsne": {"DPI": 50}}}, "figures.tsne.DPI: no such setting"),
        ({"training": {"epochs": "many"}}, "training.epochs: must be a valid integer.*not 'many'"),
        ({"training": {"epochs": 2.5}}, "training.epochs"),
        ({"training": {"epochs": True}}, "training.epochs"),
        ({"training": {"learning_rate": float("nan")}}, "training.learning_rate"),
        ({"training": None}, "training: must be a valid mapping"),
        ({"study": "opne"}, "study: 'opne' is not one of"),
        ({"variants": ["joint", "mine"]}, "'mine' is not one of .* has no row"),
        ({"variants": ["joint", "model"]}, "'model' is not one of .* has no row"),
        ({"refined": {"encoders": {"points": "absent"}}}, "refined.encoders.points: 'absent'"),
        ({"matching": {"methods": ["drap"]}}, "'drap' is not one of"),
        ({"extra_tasks": ["toys.nearest"]}, "not a folder with a rules.smk"),
        ({"variants": ["solo"]}, "variants: must hold 'joint' or 'refined'"),
        (
            {"downloads": {"addresses": {"mnist": "a"}}},
            "downloads.addresses: 'mnist' is not one of",
        ),
        ({"classes": {"up": "z", "front": "-z"}}, "classes: front needs up"),
        ({"representations": ["voxels", "splats"]}, "'splats' is not one of"),
        ({"classes": {"dataset": "mnist"}}, "'mnist' is not one of"),
        ({"refined": {"epoch": 3}}, "refined.epoch: no such setting; did you mean 'epochs'"),
        ({"matching": {"drap": {}}}, "matching.drap: no such setting; did you mean 'drape'"),
        ({"rows": {}}, "rows: no such setting"),
        ({"seeds": [1, "1"]}, "seeds: must not hold anything twice"),
        ({"results": "a{b}"}, "without braces"),
    ],
)
def test_bad_settings_are_named(user, message):
    with pytest.raises(ShapecodeError, match=message):
        resolve_settings(user)


@pytest.mark.parametrize(
    ("user", "message"),
    [
        ({"study": "own", "training": {"epochs": 3}}, "training.epochs.*set refined.epochs"),
        ({"study": "own", "training": {"epochs": 24}}, "training.epochs"),
        ({"study": "own", "training": {"learning_rate": "1e-4"}}, "training.learning_rate"),
        ({"variants": ["joint"], "refined": {"epochs": 3}}, "refined.epochs"),
        ({"data": "meshes"}, "data: .*add study=own"),
        ({"study": "open", "generated": {"train_per_class": 9}}, "generated.train_per_class"),
        ({"study": "open", "classes": {"test_share": 0.3}}, "classes.test_share"),
        ({"study": "paper", "classes": {"validation_share": 0.3}}, "classes.validation_share"),
        ({"study": "own", "segmentation": {"steps": 3}}, "segmentation.steps.*point_code"),
        ({"study": "own", "matching": {"drape": {"starts": 3}}}, "matching.drape.starts"),
        ({"matching": {"methods": ["drc"], "ravac": {"jump": 3}}}, "matching.ravac.jump"),
        ({"segmentation": {"set": "none"}, "point_code": {"steps": 3}}, "point_code.steps"),
        (
            {"representations": ["voxels", "points"], "rasters": {"views": {"size": 64}}},
            "rasters.views.size",
        ),
    ],
)
def test_a_setting_that_cannot_take_effect_is_an_error(user, message):
    with pytest.raises(ShapecodeError, match=message) as refusal:
        resolve_settings(user)
    assert str(refusal.value).count("has no effect") == 1


@pytest.mark.parametrize("study", ["demo", "open", "own", "paper"])
def test_a_copy_of_a_studys_own_settings_is_accepted(study):
    whole = resolve_settings({"study": study}).plain()
    assert resolve_settings(whole).plain() == whole


def test_the_refined_variant_still_takes_the_training_settings_that_it_shares():
    settings = resolve_settings({"study": "own", "training": {"averaging": 0.5}})
    assert settings.plan("refined").training.averaging == 0.5


def test_the_page_of_settings_is_up_to_date_and_lists_each():
    page = (ROOT / "config/README.md").read_text(encoding="utf-8")
    assert page == settings_page() + "\n"
    assert all(f"| `{name}` |" in page for name, _ in leaves(Settings().plain()))


def test_pins_agree_with_each_other_and_with_the_ranges():
    lines = (ROOT / "envs/requirements.txt").read_text().splitlines()
    pins = dict(line.split(";")[0].split("==") for line in lines if "==" in line)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier
    del pins["snakemake"], pins["snakemake-executor-plugin-slurm"]
    for kind in ("cpu", "cuda"):
        listed = bundled_yaml(f"envs/{kind}.yaml")["dependencies"][-1]["pip"]
        assert dict(line.split(";")[0].split("==") for line in listed if "==" in line) == pins
