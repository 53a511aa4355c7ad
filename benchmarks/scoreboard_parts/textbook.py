"""Biology that is known to be in three cohorts."""

from harness import report

from scoreboard_parts.board import graded

# The cohort, the process, a pattern for its names, and its direction.
KNOWN = (
    ("kidney", "glycolysis", "glycoly(?:sis|tic)", "up"),
    ("kidney", "antigen presentation", "antigen.(?:processing|presentation)|MHC", "up"),
    ("prostate-priolo", "unsaturated fatty acids", "unsaturated.fatty.acid|PUFA", "up"),
    ("GSE5281_HIP", "respiratory chain", "respiratory.(?:chain|electron)|electron.transport|oxidative.phosph", "down"),
)
ENZYMES = {
    *("HK1", "HK2", "HK3", "GCK", "GPI", "PFKL", "PFKM", "PFKP", "ALDOA", "ALDOB", "ALDOC", "TPI1", "GAPDH"),
    *("PGK1", "PGK2", "PGAM1", "PGAM2", "ENO1", "ENO2", "ENO3", "PKM", "PKLR", "LDHA", "LDHB", "LDHC"),
}
# From glucose to lactate, with the anomers that KEGG keeps apart.
METABOLITES = {
    f"kegg.compound:{number}"
    for number in (
        *("C00031", "C00221", "C00267", "C00092", "C00668", "C01172", "C00085", "C05345", "C00354", "C05378"),
        *("C00111", "C00118", "C00236", "C00197", "C00631", "C00074", "C00022", "C00186", "C01432"),
    )
}


def textbook(board, names):
    """Textbook biology. A process holds if the best graded process or community of its name goes the right way"""
    ours = board.moda([cohort for cohort, *_ in KNOWN if cohort in names])
    rows = [_known_process(ours.get(cohort), cohort, *known) for cohort, *known in KNOWN if cohort in names]
    if kidney := ours.get("kidney"):
        metabolites = kidney.hubs.query("kind == 'metabolite'")["name"]
        rows.append(_row("kidney", "a metabolite is a hub", len(metabolites), ", ".join(metabolites.head(5))))
        rows.append(_row("kidney", "a community joins glycolytic enzymes and metabolites", *_joined(kidney)))
    if rows:
        report(rows)


def _row(cohort, check, holds, evidence):
    return {"cohort": cohort, "check": check, "holds": "yes" if holds else "NO", "evidence": evidence}


def _known_process(found, cohort, process, pattern, direction):
    directions, evidence = [], []
    for kind, table in {"process": found.processes, "community": found.communities}.items() if found else ():
        table = graded(table).reset_index(drop=True)
        for best in table[table["name"].str.contains(pattern, case=False)].head(1).itertuples():
            directions.append(best.direction)
            evidence.append(f"{kind} {best.Index + 1}: {best.name[:40]}, {best.direction}, {best.grade}")
    return _row(cohort, f"{process} {direction}", direction in directions, "; ".join(evidence))


def _joined(found):
    """Whether a graded community has two measured ones of each, and the best that does."""
    measured = set(found.effects["id"])
    enzymes = set(found.effects.loc[found.effects["symbol"].isin(ENZYMES), "id"])
    for community in graded(found.communities).itertuples():
        counts = [len(each.intersection(community.members)) for each in (enzymes, METABOLITES & measured)]
        if min(counts) >= 2:
            named = f"community {community.rank}: {community.name[:40]}, {community.direction}"
            return True, f"{named}, with {counts[0]} and {counts[1]}"
    return False, ""
