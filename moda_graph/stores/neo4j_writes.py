"""Writing a run's nodes and relationships to Neo4j, within the caller's transaction."""

from collections.abc import Collection, Sequence

from moda_graph.stores import neo4j_files, run_rows
from moda_graph.stores.graph_form import GraphForm, graph_forms
from moda_graph.stores.neo4j_connection import Transaction, run
from moda_graph.workspace.run_files import RunFiles


def add_run(transaction: Transaction, files: RunFiles) -> None:
    """Write a run that has no results in the graph."""
    merge_run(transaction, files)
    _restore_pathways(transaction, files)
    pathways = run_rows.enrichment(files).partition_by("community", as_dict=True)
    communities = run_rows.communities(files).to_dicts()
    for community in communities:
        enriched = pathways.get((community["community"],))
        community["pathways"] = [] if enriched is None else enriched.to_dicts()
    involved = run_rows.involved(files).to_dicts()
    run(transaction, "create_communities", name=files.name, communities=communities, involved=involved)
    _add_tables(transaction, files, graph_forms())


def merge_run(transaction: Transaction, files: RunFiles) -> None:
    """Write all that a follow-up may change."""
    _restore_molecules(transaction, files)
    run(
        transaction,
        "merge_run",
        name=files.name,
        published_at=files.record.published_at,
        files=neo4j_files.as_nodes(files),
        knockouts=run_rows.knockouts(files).to_dicts(),
    )


def complete_run(transaction: Transaction, files: RunFiles, missing: Sequence[GraphForm]) -> None:
    """Add what an earlier release did not write. What it did write stays, with users' notes."""
    _restore_molecules(transaction, files)
    _restore_pathways(transaction, files)
    _add_tables(transaction, files, missing)
    communities = run_rows.communities(files).select("community", *run_rows.DESCRIPTION).to_dicts()
    by_id = {str(each["community"]): each for each in communities}
    run(transaction, "describe_communities", name=files.name, communities=by_id)


def remove_results(transaction: Transaction, name: str, kept: Collection[str] = ()) -> None:
    """Only the run's own node stays, and the `kept` files, which the caller will write over."""
    declared = [form.type for form in graph_forms("Molecule", "Pathway")]
    run(transaction, "empty_run", name=name, kept=list(kept), declared=declared)


def _restore_molecules(transaction: Transaction, files: RunFiles) -> None:
    if lost := run(transaction, "lost_molecules", ids=run_rows.molecule_ids(files).to_list())[0]["ids"]:
        run(transaction, "create_retired", molecules=run_rows.molecules(files, lost).to_dicts())


def _restore_pathways(transaction: Transaction, files: RunFiles) -> None:
    run(transaction, "create_lost_pathways", **run_rows.pathways(files).to_dict(as_series=False))


def _add_tables(transaction: Transaction, files: RunFiles, forms: Sequence[GraphForm]) -> None:
    for form in forms:
        columns = run_rows.relationships(files, form).to_dict(as_series=False)
        transaction.run(form.neo4j_write(), name=files.name, columns=columns).consume()
    run(transaction, "set_run_tables", name=files.name, tables=[form.table for form in graph_forms()])
