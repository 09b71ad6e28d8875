PER_SET = {
    "abouts": rules.analyse.output.about,
    "features": rules.analyse.output.features,
    "scores": rules.score.output.scores,
    "curves": rules.score.output.curves,
    "portraits": rules.portray.output.portraits,
}
PAIRED = [name for name, row in SETS.items() if row["shows"] != ["labels"]]
TRAINING_SETS = [name for name, row in SETS.items() if row.get("trains")]


def showing(*kinds):
    return [name for name, row in SETS.items() if set(kinds) & set(row["shows"])]


def from_sets(sets, *files, **shared):
    """A result's inputs, or None if the study has no set for it."""
    own = {file: expand(PER_SET[file], set=sets) for file in (*files, "abouts")}
    return own | shared if sets else None


LABELS = rules.recognise.output.predictions
GALLERY = [name for name in showing("labels") if name in PAIRED]
COMPARED = showing("whole", "distortion", "partial")
MATCHING_TABLES = {
    "label_accuracy": from_sets(showing("labels"), predictions=LABELS),
    "matching_error": from_sets(showing("whole"), "scores"),
    "distortion": from_sets(showing("distortion"), "scores"),
    "partial_error": from_sets(showing("partial"), "scores"),
}
MATCHING_FIGURES = {
    "feature_points": from_sets(GALLERY, "portraits"),
    "signatures": from_sets(GALLERY, "portraits", "features"),
    "svm_grid": from_sets(TRAINING_SETS, grid=rules.recognise.output.grid),
    "labels": from_sets(GALLERY, "portraits", predictions=LABELS),
    "error_curves": from_sets(COMPARED, "curves"),
    "matches": from_sets(COMPARED, "portraits"),
    "noise_error": from_sets(showing("noise"), "scores"),
    "noise_triplets": from_sets(showing("noise"), "portraits"),
}
TABLES |= {name: inputs for name, inputs in MATCHING_TABLES.items() if inputs}
FIGURES |= {name: inputs for name, inputs in MATCHING_FIGURES.items() if inputs}
SECTIONS |= {
    "DRC: recognition": ["feature_points", "signatures", "svm_grid", "labels", "label_accuracy"],
    "Matching: Drape and DRC": ["matching_error", "distortion", "partial_error", "error_curves", "matches"],
    "DRC: noise": ["noise_error", "noise_triplets"],
}
