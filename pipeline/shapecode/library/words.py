"""How well words describe shapes."""

import re
from collections.abc import Iterable

import numpy as np

from shapecode.library.computing import Work
from shapecode.library.labelling import Verdicts, softmax
from shapecode.library.options import READY, Options
from shapecode.library.pretrained import siglip
from shapecode.library.records import DINO, identity
from shapecode.support.errors import ShapecodeError
from shapecode.support.parallel import one_thread
from shapecode.support.text import name_key
from shapecode.support.types import Array

WIDTH, MOST_CLASSES = 768, 1000
PROMPTS = ("a 3d model of {}", "a grey 3d render of {}", "a photo of {}")
LONGEST = 50  # word pieces, which leaves room for a prompt
SCALE = 117.3  # SigLIP's own, from cosines to logits
FAMILIAR_COSINE = 0.08


def looking() -> Work:
    models = (DINO, "shapecode.library.pretrained.siglip:SEEING")
    return Work("look", f"words, {identity(READY)}", "shapecode.library.looks:looks", models, 3)


def class_names(classes: Iterable[str]) -> list[str]:
    given = re.split("[,;\n]", classes) if isinstance(classes, str) else classes
    names = {name_key(name): name.strip() for name in reversed(list(given)) if name.strip()}
    if not 0 < len(names) <= MOST_CLASSES:
        raise ShapecodeError(f"give from 1 to {MOST_CLASSES:,} class names, with commas between")
    return list(names.values())


@one_thread()
def phrase_vectors(phrases: list[str], options: Options) -> Array:
    """(phrases, WIDTH), each of length 1."""
    plain = [" ".join(re.sub(r"[_\-/]", " ", phrase).split()) for phrase in phrases]
    for phrase in plain:
        siglip.check_words(phrase, LONGEST, options)
    named = (one if re.match("(a|an|the) ", one.lower()) else f"a {one}" for one in plain)
    sums = np.array([sum(siglip.of_text(p.format(one), options) for p in PROMPTS) for one in named])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def cosines(looks: list[bytes], phrases: Array) -> Array:
    """(shapes, phrases), in each shape's best view, as some show only its back or its side."""
    each = (np.frombuffer(one, "<f2").reshape(-1, WIDTH).astype(np.float32) for one in looks)
    return np.array([(views @ phrases.T).max(axis=0) for views in each]).reshape(-1, len(phrases))


def judge(scores: Array) -> Verdicts:
    margins = SCALE * (scores.max(axis=1) - FAMILIAR_COSINE)
    return Verdicts(
        softmax(SCALE * scores), 1 / (1 + np.exp(-margins)), np.zeros(len(scores), bool)
    )
