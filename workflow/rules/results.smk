GROUPS = {
    "unicode": (UNICODE_SECTIONS, unicode_results),
    "tasks": (TASK_SECTIONS, task_results),
    "matching": (MATCHING_SECTIONS, matching_results),
}
SECTIONS = [section for sections, _ in GROUPS.values() for section in sections.items()]
GROUP_OF = {
    name: group
    for group, (sections, _) in GROUPS.items()
    for names in sections.values()
    for name in names
}
# Drawing modules are loaded by name, which a digest of imports cannot see.
DRAWINGS = dict.fromkeys(
    ["translations", "interpolation", "retrieval"], [f"figures.drawing.{name}" for name in NAMES]
)


def results_of(group, tag=""):
    """By kind and name, each result's inputs. Only the group's own data is waited for."""
    return dict(zip(("table", "figure"), GROUPS[group][1](tag)))


def inputs_of(kind, name, tag=""):
    results = results_of(GROUP_OF[name], tag)[kind]
    if name not in results:
        raise WorkflowError(" ".join([f"This study has no {kind} {name}.", *absences(ROWS)]))
    return results[name]


def table_module(wildcards):
    """With several seeds, a table is made for each, and `spread` puts them together."""
    inputs = [inputs_of("table", wildcards.name, tag) for tag in SEEDS]
    return wildcards.name if inputs[0] == inputs[-1] else "spread"


def table_inputs(wildcards):
    if table_module(wildcards) == "spread":
        return dict(cards=expand(rules.seed_table.output.card, name=wildcards.name, tag=SEEDS))
    return inputs_of("table", wildcards.name)


def result_names(kind, groups=GROUPS):
    return [name for group in groups for name in results_of(group)[kind]]


def result_files(*groups):
    tables = expand(rules.table.output, name=result_names("table", groups))
    return tables + expand(rules.figure.output, name=result_names("figure", groups))


def report_inputs(_):
    trained, figures = arrived(DATASET), result_names("figure")
    return dict(
        cards=expand(rules.table.output.card, name=result_names("table"))
        + expand(rules.figure.output.card, name=figures),
        pictures=expand(rules.figure.output.png, name=figures),
        provenance=[PROVENANCE] if trained else [],
        scene=[rules.explore.output.scene] if trained else [],
        abouts=expand(rules.annotate.output.about, shapes=annotated_at_hand())
        + expand(rules.analyse.output.about, set=sets_at_hand()),
    )


def report_settings(wildcards):
    report_inputs(wildcards)  # a param must wait for the same download as the inputs do
    # A report gets passed on, so it leaves out the user's paths and addresses.
    hidden = ("data", "results", "downloads", "compute")
    shown = {key: value for key, value in SETTINGS.items() if key not in hidden}
    absent = absences(ROWS)
    if not sets_at_hand() and any(map(arrived, SETS.values())):
        absent.append("Matching is left out, as none of its sets has the landmarks that train DRC.")
    official = {row["title"]: row["official"] for row in ROWS if "official" in row}
    return as_json(sections=SECTIONS, shown=shown, absent=absent, official=official)(wildcards)
