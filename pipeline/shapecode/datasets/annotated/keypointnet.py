"""KeypointNet: clouds with numbered keypoints. Every shape whose cloud is present is tested."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated.shape import POINTS, UNLABELLED, AnnotatedShape, resampled
from shapecode.geometry.frame import upright_rotation
from shapecode.io.clouds.rows import read_point_rows
from shapecode.storage.records import read_json
from shapecode.support.types import Json


def load(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    root, rotation = data / dataset["folder"], upright_rotation(dataset["up"], dataset["front"])
    for category in dataset["trained_on"]:
        annotations = root / f"annotations/{category}.json"
        for entry in read_json(annotations) if annotations.exists() else []:
            synset, model = entry["class_id"], entry["model_id"]
            if (path := root / "pcds" / synset / f"{model}.pcd").exists():
                cloud = read_point_rows(path)
                labelled = cloud[resampled(len(cloud))], np.full(POINTS, UNLABELLED)
                keypoints = {
                    str(point["semantic_id"]): point["xyz"] for point in entry["keypoints"]
                }
                shape = AnnotatedShape(
                    f"{synset}/{model}", category, "test", *labelled, keypoints, model=model
                )
                yield shape.framed(rotation).with_shapenet_mesh(data / dataset["meshes"], synset)
