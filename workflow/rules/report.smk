PAGE_FILES = ROOT / "workflow/report"
CONTENTS.add("Verdicts", "claims:claims_table", CONTENTS.claims_inputs)
with refusing(config):
    refuse_settings(CONTENTS.idle_figures())


# These take seconds, so they are local: a cluster's queue would cost more than they do.
rule table:
    input:
        unpack(CONTENTS.inputs("table")),
    output:
        report(RESULTS / "tables/{name}.csv", **CONTENTS.listing("table", "CSV")),
        report(RESULTS / "tables/{name}.md", **CONTENTS.listing("table", "Markdown, with caption")),
        RESULTS / "tables/{name}.tex",
        card=WORK / "cards/{name}.table.json",
    log:
        LOGS / "tables/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **CONTENTS.stage("table", stem=RESULTS / "tables/{name}"),
    shell:
        RUN_STAGE


use rule table as seed_table with:
    output:
        multiext(f"{WORK}/tables{{tag}}/{{name}}", ".csv", ".md", ".tex"),
        card=WORK / "tables{tag}/{name}.json",
    log:
        LOGS / "tables/each-seed/{name}{tag}.log",
    params:
        **CONTENTS.stage("table", stem=WORK / "tables{tag}/{name}"),


rule figure:
    input:
        unpack(CONTENTS.inputs("figure")),
    output:
        png=report(RESULTS / "figures/{name}.png", **CONTENTS.listing("figure", "PNG")),
        pdf=RESULTS / "figures/{name}.pdf",
        caption=report(RESULTS / "figures/{name}.txt", **CONTENTS.listing("figure", "caption")),
        card=WORK / "cards/{name}.figure.json",
    log:
        LOGS / "figures/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **CONTENTS.stage(
            "figure", stem=RESULTS / "figures/{name}", settings=lambda w: CONFIG.figures.of(w.name)
        ),
    shell:
        RUN_STAGE


rule report:
    input:
        unpack(CONTENTS.report_inputs),
        template=PAGE_FILES / "report.html.jinja",
        parts=sorted(path for path in PAGE_FILES.rglob("*") if path.is_file()),
        references=f"{ROOT}/config/references.yaml",
    output:
        report=RESULTS / "report.html",
        shapes=RESULTS / "report_shapes.js",
    log:
        LOGS / "report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("report.page:write_report", outline=CONTENTS.report_outline),
    shell:
        RUN_STAGE
