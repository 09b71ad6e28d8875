"""The terms of Shape Unicode's loss."""

from itertools import combinations, permutations
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from shapecode.training.model import Gaussian, ShapeUnicode
from shapecode.training.settings import Recipe, Variant

UNLABELLED = -1


class Batch(NamedTuple):
    rasters: dict[str, Tensor]
    labels: Tensor
    teacher_codes: Tensor | None = (
        None  # the teacher's codes, of length 1, or 0 for a shape with none
    )


class Terms(NamedTuple):
    """Means over a batch. Reconstruction is keyed "source>target", the others by encoder."""

    reconstruction: dict[str, Tensor]
    embedding: Tensor
    contrast: Tensor
    classification: dict[str, Tensor]
    accuracy: dict[str, Tensor]
    teacher: dict[str, Tensor]

    def total(self, adaptive: dict[str, Tensor], variant: Variant) -> Tensor:
        """The paper's Equation 2, and then the terms of our recipe, which carry their weights."""
        weighted = sum(
            (variant.translation if len(set(path.split(">"))) > 1 else variant.reconstruction)
            * adaptive[path]
            * term
            for path, term in self.reconstruction.items()
        )
        by_encoder = variant.classification * sum(self.classification.values())
        by_encoder = by_encoder + sum(self.teacher.values())
        return variant.embedding * self.embedding + self.contrast + weighted + by_encoder

    def named(self) -> dict[str, Tensor]:
        terms = {"embedding": self.embedding, "contrast": self.contrast}
        for kind in ("reconstruction", "classification", "accuracy", "teacher"):
            terms |= {f"{kind} {key}": term for key, term in getattr(self, kind).items()}
        return terms

    def as_numbers(self) -> dict[str, float]:
        terms = self.named()
        return dict(zip(terms, torch.stack(list(terms.values())).tolist(), strict=True))


def adaptive_weights(reconstruction: dict[str, Tensor], scale: float) -> dict[str, float]:
    """Each weight is (largest term) / (that term), times `scale`."""
    terms = {path: max(term.item(), 1e-12) for path, term in reconstruction.items()}
    return {path: scale * max(terms.values()) / term for path, term in terms.items()}


def embedding_loss(gaussians: list[Gaussian]) -> Tensor:
    """L1 over ordered pairs. Averaged over dimensions: summed, it collapses the code."""
    outputs = [torch.cat(gaussian, dim=1) for gaussian in gaussians]
    return torch.stack([(a - b).abs().mean() for a, b in permutations(outputs, 2)]).sum()


def contrastive_loss(means: list[Tensor], targets: Tensor, temperature: float = 0.1) -> Tensor:
    """InfoNCE: each code must pick its `targets` from the batch's codes of each other encoder."""
    tables = [normalize(a) @ normalize(b).T / temperature for a, b in combinations(means, 2)]
    return torch.stack([cross_entropy(way, targets) for t in tables for way in (t, t.T)]).mean()


def kin_targets(labels: Tensor, kinship: float) -> Tensor:
    """(B, B): each shape picks itself, but spreads the share `kinship` evenly over its class."""
    own = torch.eye(len(labels), device=labels.device)
    kin = own.maximum((labels[:, None] == labels) & (labels != UNLABELLED))
    return own.lerp(kin / kin.sum(dim=1, keepdim=True), kinship)


class Objective(nn.Module):
    class_weights: Tensor

    def __init__(
        self,
        model: ShapeUnicode,
        variant: Variant,
        recipe: Recipe,
        class_sizes: Tensor,
        teacher_size: int = 0,
    ) -> None:
        super().__init__()
        self.model, self.variant, self.recipe = model, variant, recipe
        self.classifies = variant.classification > 0 and len(class_sizes) > 1
        owners = ["shared"] if variant.shared_linear_layer else model.names
        self.linear = nn.ModuleDict(
            {owner: nn.Linear(model.code_size, max(len(class_sizes), 1)) for owner in owners}
        )
        self.imitation = nn.Linear(model.code_size, teacher_size) if teacher_size else None
        self.register_buffer("class_weights", class_sizes.float() ** -recipe.class_balance, False)

    def forward(
        self, batch: Batch, noise: Tensor | None = None, inputs: dict[str, Tensor] | None = None
    ) -> Terms:
        """Codes are sampled with `noise` (encoders, B, code_size), or else are the means.

        The encoders see `inputs`, if given, and the decoders must still give the batch's rasters.
        """
        names = self.model.names
        shapes = {name: self.model.codecs[name].from_raster(batch.rasters[name]) for name in names}
        seen = {
            name: self.model.codecs[name].from_raster(one) for name, one in (inputs or {}).items()
        } or shapes
        gaussians = [self.model.encoders[name](seen[name]) for name in names]
        codes = {
            name: mean if noise is None else mean + deviation * noise[index]
            for index, (name, (mean, deviation)) in enumerate(zip(names, gaussians, strict=True))
        }
        once = self.recipe.decode_once and self.training and len(batch.labels) >= len(names)
        reconstruction: dict[str, Tensor] = {}
        for target in names:
            reconstruction |= self._reconstruction(codes, target, shapes[target], once)

        classification, accuracy = {}, {}
        for name in names if self.classifies else []:
            logits = self._linear(name)(codes[name])
            classification[name], accuracy[name] = self._scores(logits, batch.labels)

        embedding = contrast = torch.zeros((), device=batch.labels.device)
        if self.variant.embedding and len(names) > 1:
            embedding = embedding_loss(gaussians)
        if self.recipe.contrast and len(names) > 1:
            targets = kin_targets(batch.labels, self.recipe.kinship if self.classifies else 0)
            contrast = self.recipe.contrast * contrastive_loss(
                [mean for mean, _ in gaussians], targets, self.recipe.temperature
            )
        teacher = {}
        if self.imitation and batch.teacher_codes is not None:
            for name in names:
                cosines = (
                    normalize(self.imitation(codes[name]).float()) * batch.teacher_codes
                ).sum(dim=1)
                teacher[name] = self.recipe.teacher * (1 - cosines.mean())
        return Terms(reconstruction, embedding, contrast, classification, accuracy, teacher)

    def stretched_loss(self, name: str, rasters: Tensor, labels: Tensor) -> Tensor:
        """Classification alone, of stretched rasters. One encoder's turn counts for all of them."""
        codes = self.model.encoders[name](self.model.codecs[name].from_raster(rasters)).mean
        weight = self.variant.classification * len(self.model.names)
        return weight * self._scores(self._linear(name)(codes), labels)[0]

    def _linear(self, name: str) -> nn.Module:
        return self.linear["shared" if self.variant.shared_linear_layer else name]

    def _reconstruction(
        self, codes: dict[str, Tensor], target: str, shapes: Tensor, once: bool
    ) -> dict[str, Tensor]:
        """With `once`, the sources share the batch out, so that each shape is decoded once."""
        sources = self.model.names if self.variant.translation else [target]
        shares = {
            source: slice(index, None, len(sources)) if once else slice(None)
            for index, source in enumerate(sources)
        }
        given = [codes[source][rows] for source, rows in shares.items()]
        decoded = self.model.decoders[target](torch.cat(given)).split([len(one) for one in given])
        return {
            f"{source}>{target}": self.model.codecs[target].distance(output.float(), shapes[rows])
            for (source, rows), output in zip(shares.items(), decoded, strict=True)
        }

    def _scores(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Loss and accuracy over the labelled shapes. A mask, as picking rows would stall a GPU."""
        known = labels.clamp_min(0)
        weights = self.class_weights[known] * (labels != UNLABELLED)
        weights = weights / weights.sum().clamp_min(1e-12)
        losses = cross_entropy(
            logits.float(), known, reduction="none", label_smoothing=self.recipe.label_smoothing
        )
        return (weights * losses).sum(), (weights * (logits.argmax(dim=1) == labels)).sum()
