"""Train one variant, and encode shapes with it."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from shapecode.datasets.splitting import FOLD
from shapecode.storage.atomic import replacing
from shapecode.storage.codes import Codes, read_codes, write_codes
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import read_rows, write_json, write_rows
from shapecode.storage.versions import MODEL_FORMAT
from shapecode.storage.weights import file_digest, write_weights
from shapecode.support.digest import value_digest
from shapecode.support.types import Json
from shapecode.training.curves import writing_curves
from shapecode.training.devices import pick_runtime
from shapecode.training.fitting import build_trainer, finished_model
from shapecode.training.frozen import FrozenModel
from shapecode.training.key import training_digest
from shapecode.training.loop import Trainer
from shapecode.training.settings import TrainingPlan
from shapecode.training.shapes import Shapes


def train_variant(
    rasters: Path,
    split: Path,
    teacher: list[Path],
    turned: list[Path],
    start: list[Path],
    variant: str,
    device: str,
    precision: str,
    compile: str,
    archive: Path,
    curves: Path,
    model: Path,
    history: Path,
    summary: Path,
    plan: TrainingPlan,
) -> None:
    """Train one variant, resume it, or fetch it from the archive of finished models.

    `teacher` holds codes to imitate, `turned` a store of more shapes, and `start` a model to start
    from. Each may be empty. TensorBoard's files go under `curves`.
    """
    store, shapes = RasterStore(rasters), read_rows(split).query("split != 'test'")
    if FOLD in shapes:  # labels that the encoders had seen could not be cross-validated on
        shapes = shapes.drop(columns=FOLD).assign(label="")
    teacher_codes = read_codes(teacher[0]) if teacher else None
    recipe: Json = plan.model_dump() | {
        "variant": variant,
        "rasters": store.rasters,
        "classes": sorted(set(shapes.label) - {""}),
        "code": training_digest(store.rasters, plan),
        "data": value_digest(
            [shapes.to_numpy().tolist(), store.checksums[store.rows_of(shapes.id)].tolist()]
        ),
    }
    if teacher_codes:
        recipe["teacher"] = teacher_codes.model
    if start:  # by its content, as a model gets passed on and its user's paths should not
        recipe["training"]["start_from"] = file_digest(start[0])
    copies = RasterStore(turned[0]) if turned else None
    if copies:
        recipe["turned"] = copies.digest
    # Snakemake deletes a job's outputs, so the real copies live where it does not look.
    folder = archive / f"{variant}-{value_digest(recipe)}"
    if (folder / "summary.json").exists():
        print(f"train {variant}: already trained, in {folder}", file=sys.stderr)
    else:
        training = plan.training
        steps = training.epochs * max(len(shapes) // training.batch_size, training.min_epoch_steps)
        runtime = pick_runtime(device, precision, compile, training.cpu_bfloat16, steps)
        train, validation = _splits(store, shapes, recipe["classes"], teacher_codes)
        if copies:
            train = train.with_unlabelled(copies)
        trainer = build_trainer(plan, store.rasters, train, validation, runtime, *start)
        del train, validation  # the trainer may have moved them to a GPU
        _train(trainer, recipe, folder, curves / folder.name)
    (folder / "state.pt").unlink(missing_ok=True)
    for half_written in folder.glob(".state.pt.*"):
        shutil.rmtree(half_written)
    shutil.copyfile(folder / "model.safetensors", model)
    shutil.copyfile(folder / "history.csv", history)
    shutil.copyfile(folder / "summary.json", summary)


def _splits(
    store: RasterStore, shapes: pd.DataFrame, classes: list[str], teacher: Codes | None
) -> tuple[Shapes, Shapes]:
    def load(rows: pd.DataFrame) -> Shapes:
        loaded = Shapes.load(store, rows.id, rows.label, classes)
        if teacher is None:
            return loaded
        codes = pd.DataFrame(next(iter(teacher.means.values())), teacher.ids)
        teacher_codes = codes.reindex(rows.id, fill_value=0).to_numpy("float32")
        return replace(loaded, teacher_codes=torch.tensor(teacher_codes))

    return load(shapes[shapes.split == "train"]), load(shapes[shapes.split == "validation"])


def _train(trainer: Trainer, recipe: Json, folder: Path, curves: Path) -> None:
    with writing_curves(curves) as watch:
        record = trainer.fit(folder / "state.pt", f"train {recipe['variant']}", watch)
    write_weights(
        folder / "model.safetensors",
        MODEL_FORMAT,
        finished_model(trainer).cpu().state_dict(),
        recipe,
    )
    write_rows(folder / "history.csv", record.history, ["epoch", "kind", "term", "value"])
    outcome = {
        "best_epoch": record.best_epoch,
        "hardware": record.hardware,
        "seconds": record.seconds,
        "parameters": sum(weights.numel() for weights in trainer.step.live.model.parameters()),
    }
    with replacing(folder / "summary.json") as draft:  # last, as it marks the model finished
        write_json(draft, recipe | outcome)


def encode_shapes(model: Path, rasters: Path, split: Path, device: str, codes: Path) -> None:
    """Store every shape's mean code, from each representation."""
    frozen, store, shapes = (
        FrozenModel(model, device, exclusive=True),
        RasterStore(rasters),
        read_rows(split),
    )
    rows = store.rows_of(shapes.id)
    blocks = [rows[start:][:SHAPES_PER_FILE] for start in range(0, len(rows), SHAPES_PER_FILE)]
    means = {
        name: np.concatenate([frozen.encode(name, store.read(name, block)) for block in blocks])
        for name in store.rasters
    }
    ids, labels, splits = (shapes[column].to_numpy(str) for column in ("id", "label", "split"))
    write_codes(codes, Codes(ids, labels, splits, means, frozen.digest))
