from copy import deepcopy
from itertools import count, product

import numpy as np
import pytest
import torch
from tensorboardX.proto.event_pb2 import Event

from helpers import generated_mesh
from shapecode.representations import rasterise_mesh
from shapecode.representations.layers import Subdivide, patches
from shapecode.representations.points import encoder as point_encoder
from shapecode.representations.points import networks as points
from shapecode.representations.voxels import networks as voxels
from shapecode.runner.settings import resolve_settings
from shapecode.storage.codes import Codes
from shapecode.storage.rasters import RasterStore, write_store
from shapecode.storage.versions import MODEL_FORMAT
from shapecode.storage.weights import write_weights
from shapecode.studies.unicode.classification.fitting import fit_classifier, fusion_weights
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.training import loop
from shapecode.training.curves import writing_curves
from shapecode.training.fitting import copy_networks
from shapecode.training.model import Gaussian, build_model
from shapecode.training.objective import (
    UNLABELLED,
    Batch,
    adaptive_weights,
    contrastive_loss,
    embedding_loss,
    kin_targets,
)
from shapecode.training.runtime import generator
from shapecode.training.settings import ClassifierSettings, NetworkSettings, Variant
from shapecode.training.shapes import Shapes
from tiny_training import (
    CPU,
    NAMES,
    NOISE,
    RASTERS,
    SIZES,
    kill_during_step,
    objective,
    random_shapes,
    trainer,
)


@pytest.fixture(scope="module")
def shapes():
    meshes = [generated_mesh(label, seed) for seed in range(6) for label in ("car", "lamp")]
    each = [rasterise_mesh(mesh, RASTERS) for mesh in meshes]
    rasters = {name: torch.from_numpy(np.stack([one[name] for one in each])) for name in NAMES}
    return Shapes(rasters, torch.arange(12) % 2)


def gradients(value, module):
    return torch.autograd.grad(
        value, list(module.parameters()), allow_unused=True, retain_graph=True
    )


@pytest.mark.parametrize("dimensions", [2, 3])
def test_subdivide_is_a_transposed_convolution(dimensions):
    layer, cells = Subdivide(dimensions, 3, 5, 2), torch.randn(2, *range(2, 2 + dimensions), 3)
    torch.nn.init.zeros_(layer.dense.bias)
    kernel = layer.dense.weight.view(*[2] * dimensions, 5, 3).movedim((-1, -2), (0, 1))
    transposed = getattr(torch.nn.functional, f"conv_transpose{dimensions}d")
    expected = transposed(cells.movedim(-1, 1), kernel, stride=2).movedim(1, -1)
    torch.testing.assert_close(layer(cells), expected)


def test_pooling_at_winners_equals_plain_max_pooling():
    torch.manual_seed(0)
    encoder, clouds = point_encoder.Encoder({}, 2).eval(), torch.rand(3, 50, 3) - 0.5
    angles = torch.cat(
        [torch.pi * frequency * clouds for frequency in point_encoder.FREQUENCIES], dim=2
    )
    features = encoder.last(encoder.hidden(torch.cat([angles.sin(), angles.cos()], dim=2)))
    plain, ours = encoder.normalise(features.amax(dim=1)), encoder(clouds)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(gradients(ours.sum(), encoder), gradients(plain.sum(), encoder))


def test_chamfer_and_its_gradient_equal_brute_force():
    torch.manual_seed(0)
    decoded, truth = torch.rand(2, 40, 3, requires_grad=True), torch.rand(2, 30, 3)
    pairs = (decoded[:, :, None] - truth[:, None]).norm(dim=3)
    plain, ours = pairs.amin(2).mean() + pairs.amin(1).mean(), points.distance(decoded, truth)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss, decoded) for loss in (ours, plain)))


def test_embedding_loss_covers_means_and_deviations_of_ordered_pairs():
    ones = torch.ones(2, 5)
    gaussians = [Gaussian(0 * ones, ones), Gaussian(ones, ones), Gaussian(3 * ones, 2 * ones)]
    assert embedding_loss(gaussians) == 2 * ((1 + 0) / 2 + (3 + 1) / 2 + (2 + 1) / 2)


def test_adaptive_weights_raise_each_term_to_the_largest():
    terms = {"a": torch.tensor(0.5), "b": torch.tensor(2.0), "c": torch.tensor(0.125)}
    assert adaptive_weights(terms, scale=1) == {"a": 4, "b": 1, "c": 16}
    assert adaptive_weights(terms, scale=3) == {"a": 12, "b": 3, "c": 48}


@pytest.mark.parametrize(
    ("variant", "paths", "embedding", "classified"),
    [
        ("joint", 9, True, 3),
        ("solo", 3, False, 3),
        ("no_embedding", 9, False, 3),
        ("no_translation", 3, True, 3),
        ("no_classification", 9, True, 0),
    ],
)
def test_each_variant_has_its_terms(shapes, variant, paths, embedding, classified):
    loss = resolve_settings({}).plan(variant).loss
    terms = objective(loss=loss)(shapes.batch(torch.arange(4), CPU), NOISE[:, :4])
    assert len(terms.reconstruction) == paths
    assert (terms.embedding > 0) == embedding
    assert len(terms.classification) == classified
    parts = [
        2 * sum(terms.reconstruction.values()),
        terms.embedding,
        *terms.classification.values(),
    ]
    torch.testing.assert_close(
        terms.total(dict.fromkeys(terms.reconstruction, 2), Variant()), sum(parts)
    )


def test_each_path_trains_its_own_encoder_and_decoder(shapes):
    joint = objective()
    terms = joint(shapes.batch(torch.arange(4), CPU), NOISE[:, :4])
    for source, target, other in product(NAMES, repeat=3):
        term = terms.reconstruction[f"{source}>{target}"]
        for modules, used in ((joint.model.encoders, source), (joint.model.decoders, target)):
            moved = any(g is not None and g.any() for g in gradients(term, modules[other]))
            assert moved == (other == used)


def test_training_learns_and_keeps_the_best_epoch(shapes, tmp_path):
    record = trainer(shapes, epochs=12, learning_rate=0.005).fit(tmp_path / "state", "test")
    epochs = [
        {term: value for at, kind, term, value in record.history if (at, kind) == (n, "validation")}
        for n in range(1, 13)
    ]
    assert all(epochs[-1][term] < epochs[0][term] for term in epochs[0] if ">" in term)
    assert all(epochs[-1][f"accuracy {name}"] > 0.9 for name in NAMES)
    assert record.best_epoch == 1 + np.argmin([loop.validation_score(terms) for terms in epochs])


def test_a_worse_late_epoch_is_not_kept(shapes, tmp_path, monkeypatch):
    after_one = trainer(shapes, epochs=1).fit(tmp_path / "one", "test").best_model
    scores = count()
    monkeypatch.setattr(loop, "validation_score", lambda terms: next(scores))
    kept = trainer(shapes, epochs=3).fit(tmp_path / "three", "test").best_model
    torch.testing.assert_close(kept, after_one, rtol=0, atol=0)


@pytest.mark.parametrize("seconds_between_saves", [-1, 1000])
@pytest.mark.parametrize("step", [0, 2, 3, 4])
@pytest.mark.parametrize("variant", ["joint", "refined"])
def test_a_killed_run_resumes_to_the_same_result(
    shapes, tmp_path, monkeypatch, step, seconds_between_saves, variant
):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_SAVES", seconds_between_saves)
    whole = trainer(shapes, variant=variant).fit(tmp_path / "whole", "test")
    with pytest.raises(KeyboardInterrupt):
        kill_during_step(trainer(shapes, variant=variant), step).fit(tmp_path / "killed", "test")
    second, steps = trainer(shapes, variant=variant), []
    second.step.optimiser.register_step_post_hook(lambda *_: steps.append(1))
    resumed = second.fit(tmp_path / "killed", "test")
    assert len(steps) == 6 - (step if seconds_between_saves < 0 else step // 3 * 3)
    assert [row[:3] for row in resumed.history] == [row[:3] for row in whole.history]
    # Sums that were read in two parts may differ in their last bit.
    assert [row[3] for row in resumed.history] == pytest.approx(
        [row[3] for row in whole.history], rel=1e-14
    )
    torch.testing.assert_close(resumed.best_model, whole.best_model, rtol=0, atol=0)


def test_nan_stops_training_with_advice(shapes, tmp_path):
    with pytest.raises(ShapecodeError, match=r"NaN.*epoch 1.*learning_rate"):
        trainer(shapes, learning_rate=1e30).fit(tmp_path / "state", "test")


def test_the_classifier_learns_and_never_sees_the_test_split():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=300)
    means = (np.eye(3, 8)[labels] + rng.normal(0, 0.1, (300, 8))).astype(np.float32)
    splits = np.repeat(["train", "validation", "test"], 100)
    codes = Codes(np.arange(300).astype(str), labels.astype(str), splits, {"a": means})
    spoiled = deepcopy(codes)
    spoiled.means["a"][200:] = np.nan
    settings = ClassifierSettings(hidden=[16], epochs=30)
    head, other = (fit_classifier(given, ["a"], settings, 0) for given in (codes, spoiled))
    assert (head.probabilities(means[200:]).argmax(axis=1) == labels[200:]).mean() > 0.95
    torch.testing.assert_close(head.state_dict(), other.state_dict(), rtol=0, atol=0)


def test_fusion_weights_match_the_closed_form():
    # Two classifiers, each certain, one right on 3 shapes and the other on the fourth.
    probabilities = np.eye(2)[[[0, 0, 0, 1], [1, 1, 1, 0]]]
    assert fusion_weights(probabilities, np.zeros(4, int)) == pytest.approx([0.75, 0.25], abs=1e-3)


def test_contrastive_loss_matches_the_closed_form():
    # Orthogonal codes: each is 1 / 0.1 nearer to its own shape than to the three others.
    codes, own, cross_entropy = (
        [torch.eye(4), 3 * torch.eye(4)],
        torch.eye(4),
        np.log1p(3 * np.exp(-10)),
    )
    assert contrastive_loss(codes, own).item() == pytest.approx(cross_entropy, rel=1e-2)
    assert contrastive_loss([torch.ones(4, 2)] * 3, own).item() == pytest.approx(np.log(4))
    # In classes of two, half of the kinship goes to a shape that is 10 further off.
    pairs = kin_targets(torch.tensor([0, 0, 1, 1]), 0.2)
    assert contrastive_loss(codes, pairs).item() == pytest.approx(cross_entropy + 0.1 * 10)


def test_unlabelled_shapes_are_no_ones_kin():
    targets = kin_targets(torch.tensor([3, UNLABELLED, 3, UNLABELLED]), 0.2)
    expected = [[0.9, 0, 0.1, 0], [0, 1, 0, 0], [0.1, 0, 0.9, 0], [0, 0, 0, 1]]
    torch.testing.assert_close(targets, torch.tensor(expected))


@pytest.mark.parametrize(("axes", "convolve"), [(2, torch.conv2d), (3, torch.conv3d)])
def test_a_dense_layer_on_patches_is_a_strided_convolution(axes, convolve):
    grids = torch.randn(2, *[8] * axes, generator=generator(0))
    kernels = torch.randn(5, 1, *[4] * axes, generator=generator(1))
    torch.testing.assert_close(
        (patches(grids, 4) @ kernels.flatten(1).T).movedim(-1, 1),
        convolve(grids[:, None], kernels, stride=4),
    )


@pytest.mark.parametrize(("resolution", "size"), [(16, 32), (32, 64), (64, 256), (128, 512)])
def test_deep_encoders_take_every_size_of_raster(resolution, size):
    views = {"size": size, "azimuths": [0], "elevation": 0}
    rasters = {"voxels": {"resolution": resolution}, "views": views}
    deep, plain = (
        build_model(rasters, NetworkSettings(**SIZES, encoders=dict.fromkeys(rasters, name)))
        for name in ("patch_encoder", "encoder")
    )
    for name, shape in (("voxels", [resolution] * 3), ("views", [1, size, size])):
        assert deep.encode(name, torch.rand(2, *shape, generator=generator(0))).shape == (2, 16)
        assert type(deep.encoders[name].body) is not type(plain.encoders[name].body)


def test_unlabelled_shapes_do_not_count_and_small_classes_count_more(shapes):
    refined, batch = objective("refined").eval(), shapes.batch(torch.arange(4), CPU)
    labels = torch.tensor([0, 1, UNLABELLED, 0])
    logits = refined.linear["shared"](refined.model.encode("points", batch.rasters["points"]))
    each = torch.nn.functional.cross_entropy(
        logits, labels, reduction="none", ignore_index=UNLABELLED, label_smoothing=0.1
    )
    expected = (each[0] / 3 + each[1] / 2 + each[3] / 3) / (1 / 3 + 1 / 2 + 1 / 3)
    ours = refined(Batch(batch.rasters, labels)).classification["points"]
    torch.testing.assert_close(ours, expected)


def test_voxels_and_points_are_warped_alike():
    grid = torch.zeros(6, 64, 64, 64, dtype=torch.bool)
    grid[:, 16:48, 8:40, 24:32] = True
    corners = torch.tensor([[16, 8, 24], [48, 40, 32]]).repeat(6, 8, 1) / 64 - 0.5
    warped, moved = (
        module.augment(raster, 0.3, generator(1))
        for module, raster in ((voxels, grid), (points, corners))
    )
    assert not torch.equal(warped, grid)
    for cells, cloud in zip(warped, moved, strict=True):
        low, high = cells.nonzero().aminmax(dim=0)
        box = torch.stack([low, high + 1]) / 64 - 0.5
        torch.testing.assert_close(
            box, torch.stack(list(cloud.aminmax(dim=0))), atol=1 / 120, rtol=0
        )


def test_stretched_shapes_are_classified_but_never_decoded(shapes):
    refined, batch = objective("refined").eval(), shapes.batch(torch.arange(4), CPU)
    loss = refined.stretched_loss("voxels", batch.rasters["voxels"], batch.labels)
    torch.testing.assert_close(loss, 3 * refined(batch).classification["voxels"])
    assert all(gradient is None for gradient in gradients(loss, refined.model.decoders))


def test_turned_copies_join_the_training_shapes_with_no_label_and_no_teacher(tmp_path):
    copy = rasterise_mesh(generated_mesh("chair"), RASTERS)
    write_store(tmp_path / "turned", [("chair", copy)], RASTERS)
    before = random_shapes()
    after = before.with_unlabelled(RasterStore(tmp_path / "turned"))
    assert after.labels.tolist() == [*before.labels.tolist(), UNLABELLED]
    assert (
        torch.equal(after.teacher_codes[:-1], before.teacher_codes)
        and not after.teacher_codes[-1].any()
    )
    assert all((after.rasters[name][-1].numpy() == copy[name]).all() for name in NAMES)


def test_a_tiny_set_is_gone_through_several_times_an_epoch(shapes, tmp_path):
    run = trainer(shapes, variant="refined", epochs=1, min_epoch_steps=7)
    assert run._order(0)[:6].flatten().bincount().tolist() == [2] * 12
    assert run.fit(tmp_path / "state", "test").step == 7


def test_weights_give_the_papers_equation_as_it_is_written(shapes):
    user = {"joint": {"embedding": 2 * 16, "translation": "0.5", "classification": "false"}}
    loss = objective(loss=(variant := resolve_settings(user).plan("joint").loss)).eval()
    terms = loss(batch := shapes.batch(torch.arange(4), CPU))
    model = loss.model
    outputs = [
        torch.cat(model.encoders[name](model.codecs[name].from_raster(batch.rasters[name])), dim=1)
        for name in model.names
    ]
    norms = sum((a - b).norm(p=1, dim=1).mean() for a in outputs for b in outputs)
    own = sum(terms.reconstruction[f"{name}>{name}"] for name in model.names)
    expected = norms + own + (sum(terms.reconstruction.values()) - own) / 2
    torch.testing.assert_close(
        terms.total(dict.fromkeys(terms.reconstruction, 1), variant), expected
    )


def test_training_starts_from_a_models_weights_or_says_why_it_cannot(tmp_path):
    given, file = objective().model, tmp_path / "model.safetensors"
    kept = {key: one + 1 for key, one in given.state_dict().items() if ".views." not in key}
    rasters = {name: RASTERS[name] for name in ("points", "voxels")}
    write_weights(file, MODEL_FORMAT, kept, {"rasters": rasters, "model": SIZES})
    fresh = deepcopy(given.state_dict())
    copy_networks(file, given)
    torch.testing.assert_close(dict(given.state_dict()), dict(fresh | kept))
    with pytest.raises(BadFileError, match=r"not those of this variant.*width: 2"):
        copy_networks(file, build_model(RASTERS, NetworkSettings(**SIZES | {"width": 3})))


def test_curves_can_be_read_while_training_runs(shapes, tmp_path):
    def written():
        (data,) = (path.read_bytes() for path in (tmp_path / "curves").iterdir())
        while data:  # a length, its checksum, an event, and its checksum
            size = int.from_bytes(data[:8], "little")
            event, data = Event.FromString(data[12 : 12 + size]), data[16 + size :]
            yield from (((event.step, one.tag), one.simple_value) for one in event.summary.value)

    with writing_curves(tmp_path / "curves") as watch:
        record = trainer(shapes).fit(tmp_path / "state.pt", "test", watch)
        steps = record.step // 2
        expected = {
            (steps * epoch, f"{kind}/{term}"): value for epoch, kind, term, value in record.history
        }
        assert dict(written()) == pytest.approx(expected, rel=1e-6)
