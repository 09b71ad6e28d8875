"""What the refined recipe adds: a teacher, a metric, neighbourhoods and thin parts."""

import numpy as np
import pytest
import torch
from scipy import ndimage

from shapecode.representations.grid_code import split_code
from shapecode.representations.points import cell_encoder
from shapecode.representations.voxels.raster import fine_likeness
from shapecode.representations.voxels.thickness import bulk
from shapecode.training.metric_learning import CLASS_WEIGHT, learn_metric
from shapecode.training.runtime import generator
from tiny_training import CPU, SIZES, objective, random_shapes


def test_the_teachers_term_is_a_cosine_distance():
    refined, batch = objective("refined").eval(), random_shapes().batch(torch.arange(6), CPU)
    imitated = refined.imitation(refined.model.encode("views", batch.rasters["views"]))
    expected = refined.recipe.teacher * (
        1 - torch.cosine_similarity(imitated, batch.teacher_codes).mean()
    )
    torch.testing.assert_close(refined(batch).teacher["views"], expected)


@torch.no_grad()
def test_the_metric_adds_the_classes_distance_and_decoders_undo_it(monkeypatch):
    monkeypatch.setitem(SIZES, "code_size", 192)  # its global part is more than the codes span
    refined, shapes = objective("refined").eval(), random_shapes()
    model, clouds = refined.model, shapes.rasters["points"]
    means = model.encode("points", clouds)
    decoded, probabilities = (
        model.decode("points", means),
        refined.linear["shared"](means).softmax(dim=1),
    )
    metric = model.metric = learn_metric(refined, shapes, 0)
    codes = model.encode("points", clouds)
    squares = (torch.pdist(means) / metric.spread) ** 2 + (
        CLASS_WEIGHT * torch.pdist(probabilities)
    ) ** 2
    torch.testing.assert_close(torch.pdist(codes), squares.sqrt(), rtol=1e-3, atol=0)
    cells = (split_code(one)[0] for one in (codes * metric.spread + metric.centre, means))
    torch.testing.assert_close(*cells)
    torch.testing.assert_close(model.decode("points", codes), decoded, rtol=0, atol=1e-4)


def test_each_cell_holds_the_mean_of_its_own_points_in_any_order():
    encoder, points = cell_encoder.Encoder({}, 2), torch.rand(2, 300, 3, generator=generator(0)) / 4
    cells = encoder._cells(points - 0.5)
    inside = points[1][(points[1] < 1 / 8).all(dim=1)]
    torch.testing.assert_close(cells[1, 0, 0, 0, :-1], encoder.within(32 * inside - 2).mean(dim=0))
    torch.testing.assert_close(encoder._cells(points.flip(1) - 0.5), cells)
    assert not cells[:, 2:].any()


def test_bulk_is_a_morphological_opening():
    grids = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(3, 12, 13, 14)), 1.5) > 0
    opened = ndimage.binary_opening(grids, np.ones((1, 3, 3, 3)))
    assert (opened != grids).any() and opened.any()
    assert (bulk(grids) == opened).all() and (bulk(torch.tensor(grids)).numpy() == opened).all()


def test_a_lost_leg_halves_the_overlap_of_thin_parts():
    top = np.zeros((1, 16, 16, 16), bool)
    top[:, :, 12:] = True
    lame, table = top.copy(), top.copy()
    lame[0, 0, :, 0] = table[0, 0, :, 0] = table[0, 9, :, 9] = True
    assert fine_likeness(lame, table) == pytest.approx([0.5]) and np.isnan(fine_likeness(top, top))


@torch.no_grad()
def test_many_classes_do_not_push_the_global_numbers_out_of_the_code(monkeypatch):
    monkeypatch.setitem(SIZES, "code_size", 160)  # 32 of these are global
    refined, shapes = objective("refined").eval(), random_shapes()
    refined.linear["shared"] = torch.nn.Linear(160, 30)
    means, metric = (
        refined.model.encode("points", shapes.rasters["points"]),
        learn_metric(refined, shapes, 0),
    )
    torch.testing.assert_close(metric.undo(metric(means)), means, rtol=0, atol=1e-4)
