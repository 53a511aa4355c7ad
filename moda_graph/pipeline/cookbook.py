"""The cookbook's queries, run by name with parameters as people give them."""

from typing import Any

import moda_cypher
from moda_graph.stores.graph import Rows
from moda_graph.stores.store import Store
from moda_graph.workspace.errors import StoreError
from moda_loaders.errors import InputError, some_of, suggest

COLUMNS = ["name", "parameters", "stores", "description"]
_NEEDS_NEO4J = "Needs Neo4j"
_OF_EFFECTS = ("omic", "contrast")


def contents() -> Rows:
    """A row per query. A parameter in brackets may be left out."""
    rows = []
    for query in moda_cypher.catalogue("explore").values():
        parameters = [_usage(name, default) for name, default in query.parameters.items()]
        rows.append([query.name, " ".join(parameters), "Neo4j" if _NEEDS_NEO4J in query.notes else "both"])
        rows[-1].append(query.description)
    return Rows(COLUMNS, rows)


def _usage(name: str, default: Any) -> str:
    if name == "run" or default == "":
        return f"[{name}]"
    return name if default is None else f"[{name}={default}]"


def ask(store: Store, name: str, given: dict[str, Any]) -> Rows:
    """A misspelt run, molecule, omic or contrast is an error, since an empty table would pass for an answer."""
    queries = moda_cypher.catalogue("explore")
    if (query := queries.get(name.lower().replace("-", "_"))) is None:
        raise InputError(f"The cookbook has no query '{name}'; {suggest(name, queries)}")
    if _NEEDS_NEO4J in query.notes and not store.address.uri:
        raise StoreError(f"The query '{name}' needs Neo4j: {query.notes[_NEEDS_NEO4J]} Give --neo4j URI.")
    if unknown := sorted(given.keys() - query.parameters.keys()):
        remedy = suggest(unknown[0], query.parameters) if query.parameters else "it takes none."
        raise InputError(f"The query '{name}' has no parameter '{unknown[0]}'; {remedy}")
    values = {key: _value(store, name, key, given.get(key), default) for key, default in query.parameters.items()}
    for key in _OF_EFFECTS:
        if values.get(key):
            values[key] = _as_in_run(store, values["run"], key, values[key])
    return store.graph.query(query.text, values)


def _as_in_run(store: Store, run: str, key: str, value: str) -> str:
    """An omic or contrast, as the run spells it."""
    rows = store.read("contrasts", run=run)
    known = sorted({row[rows.columns.index(key)] for row in rows.values})
    if not (found := [each for each in known if each.lower() == value.strip().lower()]):
        raise InputError(f"The run '{run}' has no effects in the {key} '{value}'; it has {some_of(known) or 'none'}.")
    return value if value in found else str(found[0])


def _drug_name(store: Store, text: str) -> str:
    if not (names := {name.lower(): name for name in store.read("drug_names").collected()["name"]}):
        raise StoreError("The graph has no drugs; run `moda fetch drugcentral`, and then `moda build`.")
    if text.lower() not in names:
        raise InputError(f"The graph has no drug '{text}'; {suggest(text.lower(), names)}")
    return str(names[text.lower()])


def _value(store: Store, query: str, key: str, value: Any, default: Any) -> Any:
    if value is None:
        if key != "run" and default is None:
            raise InputError(f"The query '{query}' needs a value for '{key}'; give -p {key}=VALUE.")
        return store.runs.require_active() if key == "run" else default
    if key.endswith("run"):
        return store.runs.require(str(value)).name
    if key.endswith("molecule"):
        if len(ids := store.read("find", text=str(value).strip().lower()).collected()["id"]) == 1:
            return ids[0]
        from moda_graph.pipeline.mapping import one_molecule

        return one_molecule(store, str(value))
    if key == "drug":
        return _drug_name(store, str(value).strip())
    if key in _OF_EFFECTS:
        return str(value)
    if not str(value).isdecimal():
        raise InputError(f"The query '{query}' needs a whole number for '{key}', and '{value}' is none.")
    return int(value)
