"""Runs with other verdicts than the simulation gives."""


def as_only_changed(files):
    """A copy in which the best community, which gives every hub, changed without standing out, and no other did."""
    run = files.copy()
    for name in ("communities", "community_tests"):
        table = run.table(name)
        run.put_table(name, table.assign(grade=table["community"].map({1: "changed"}).fillna("none")))
    run.put_table("communities", run.table("communities").assign(disease_related=False))
    run.put_table("enrichment", run.table("enrichment").assign(disease_related=False))
    run.put_table("hubs", run.table("hubs").assign(grade="changed"))
    run.record.results.disease_related, run.record.results.changed = 0, 1
    return run
