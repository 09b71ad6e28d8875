PER_SET = {
    "abouts": rules.analyse.output.about,
    "features": rules.analyse.output.features,
    "scores": rules.score.output.scores,
    "curves": rules.score.output.curves,
    "portraits": rules.portray.output.portraits,
}
MATCHING_SECTIONS = {
    "DRC: recognition": ["feature_points", "signatures", "svm_grid", "labels", "label_accuracy"],
    "Matching": ["matching_error", "distortion", "partial_error", "error_curves", "matches"],
    "DRC: noise": ["noise_error", "noise_triplets"],
}


def showing(*kinds):
    return [name for name in sets_at_hand() if set(kinds) & set(SETS[name]["shows"])]


def from_sets(sets, *files, **shared):
    """A result's inputs, or None if the study has no set for it."""
    own = {file: expand(PER_SET[file], set=sets) for file in (*files, "abouts")}
    return own | shared if sets else None


def matching_results(_tag):
    labels = rules.recognise.output.predictions
    gallery = [name for name in showing("labels") if SETS[name]["shows"] != ["labels"]]
    compared = showing("whole", "distortion", "partial")
    teaching = [name for name in sets_at_hand() if SETS[name].get("trains")]
    tables = {
        "label_accuracy": from_sets(showing("labels"), predictions=labels),
        "matching_error": from_sets(showing("whole"), "scores"),
        "distortion": from_sets(showing("distortion"), "scores"),
        "partial_error": from_sets(showing("partial"), "scores"),
    }
    figures = {
        "feature_points": from_sets(gallery, "portraits"),
        "signatures": from_sets(gallery, "portraits", "features"),
        "svm_grid": from_sets(teaching, grid=rules.recognise.output.grid),
        "labels": from_sets(gallery, "portraits", predictions=labels),
        "error_curves": from_sets(compared, "curves"),
        "matches": from_sets(compared, "portraits"),
        "noise_error": from_sets(showing("noise"), "scores"),
        "noise_triplets": from_sets(showing("noise"), "portraits"),
    }
    return [{name: each[name] for name in each if each[name]} for each in (tables, figures)]
