"""One molecule per compound, from the records of sources that overlap and sometimes err.

Sources are taken in order of authority. A record joins at most one molecule and never joins two together, so a
wrong row cannot fuse compounds; and it joins only on evidence beyond one identifier, so it cannot mislabel one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from moda_loaders.identifiers.spelling import compound_key
from moda_loaders.identifiers.stereo import Stereo, are_mirror_images, outline, stereo_of
from moda_loaders.schema import MOLECULES, conform

KEGG = "kegg.compound:"
_PREFERRED = (KEGG, "hmdb:", "chebi:", "pubchem.compound:", "humangem:")
_SHORTEST_TELLING_NAME = 5  # CO and Co, or PI and Pi, are different compounds

RECORDS = pl.Schema(
    {
        "name": pl.String(),
        "other_names": pl.List(pl.String),
        "synonyms": pl.List(pl.String),
        "own_ids": pl.List(pl.String),  # issued by the record's source, so never in doubt; the primary one first
        "claimed_ids": pl.List(pl.String),  # other databases' ids for it, which may be wrong
        "on_demand": pl.Boolean(),  # becomes a molecule only if another source has it too
    }
)


@dataclass(slots=True, eq=False)
class _Compound:
    """A source's record, or a molecule that records have joined."""

    names: list[str]
    synonyms: list[str]
    own_ids: list[str]
    claimed_ids: list[str]
    on_demand: bool
    name_keys: set[str]
    synonym_keys: set[str]
    stereo: set[Stereo]
    ids: list[str] = field(default_factory=list)


def reconcile(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The molecule table for these tables of `RECORDS`, one per source, the most authoritative first."""
    register = _Register()
    for table in tables:
        register.add(list(_compounds(table)))
    return register.table()


def _compounds(table: pl.DataFrame) -> Iterator[_Compound]:
    keyed = conform(table, RECORDS).with_columns(names=pl.concat_list("name", "other_names").list.drop_nulls())
    keyed = keyed.select(
        "names",
        "synonyms",
        "own_ids",
        "claimed_ids",
        "on_demand",
        name_keys=pl.col("names").list.eval(compound_key(pl.element())),
        synonym_keys=pl.col("synonyms").list.eval(compound_key(pl.element())),
    )
    for names, synonyms, own, claimed, on_demand, name_keys, synonym_keys in keyed.iter_rows():
        stereo = {form for name in names if (form := stereo_of(name))}
        yield _Compound(names, synonyms, own, claimed, on_demand, set(name_keys), set(synonym_keys), stereo)


def _same_outline(first: _Compound, second: _Compound) -> bool:
    return not set(map(outline, first.names)).isdisjoint(map(outline, second.names))


class _Register:
    def __init__(self) -> None:
        self._molecules: list[_Compound] = []
        self._by_id: dict[str, _Compound] = {}
        self._by_name: dict[str, list[_Compound]] = defaultdict(list)
        self._issued: set[str] = set()
        self._mentions: Counter[str] = Counter()

    def add(self, records: list[_Compound]) -> None:
        """Join one source's records to the molecules of earlier sources, or make molecules of them."""
        matches = [self._match(record) for record in records]
        suitors: dict[_Compound, list[bool]] = defaultdict(list)
        for molecule, certain in filter(None, matches):
            suitors[molecule].append(certain)
        # An id that several rows share, such as a lipid class's, identifies none of them.
        shared = Counter(each for record in records for each in set(record.claimed_ids))
        for record, match in zip(records, matches, strict=True):
            target = None
            if match and (match[1] or len(suitors[match[0]]) == 1):
                target = match[0]
            elif match and any(suitors[match[0]]):
                # It resembles a molecule that another row names outright, so its details were copied from there.
                record.claimed_ids = [] if record.own_ids else record.claimed_ids[:1]
                record.synonyms, record.synonym_keys = [], set()
            if target is None:
                record.claimed_ids = [each for each in record.claimed_ids if shared[each] == 1] or (
                    [] if record.own_ids else record.claimed_ids[:1]
                )
            self._absorb(record, target)
        self._mentions.update(shared.keys())

    def _match(self, record: _Compound) -> tuple[_Compound, bool] | None:
        """The molecule that the record describes, and whether the evidence is beyond doubt."""
        for own in record.own_ids:
            if own in self._issued:
                return self._by_id[own], True
        ids = record.own_ids + record.claimed_ids
        shared_ids = Counter(self._by_id[each] for each in ids if each in self._by_id)
        namesakes = [
            molecule
            for key in record.name_keys
            if len(key) >= _SHORTEST_TELLING_NAME
            for molecule in self._by_name.get(key, ())
        ]
        evidence = {}
        for molecule in {*shared_ids, *namesakes}:
            if are_mirror_images(record.stereo, molecule.stereo):
                continue
            count = shared_ids[molecule]
            same_name = not record.name_keys.isdisjoint(molecule.name_keys)
            listed = not record.name_keys.isdisjoint(molecule.synonym_keys)
            alike = not record.synonym_keys.isdisjoint(molecule.name_keys | molecule.synonym_keys)
            nameless = not (record.names and molecule.names)
            if same_name or listed or alike or nameless or count > 1 or _same_outline(record, molecule):
                certain = (bool(count) and (same_name or listed)) or same_name
                evidence[molecule] = (same_name and count > 0, same_name, certain, count, not molecule.on_demand)
        best = [molecule for molecule, strength in evidence.items() if strength == max(evidence.values())]
        return (best[0], evidence[best[0]][2]) if len(best) == 1 else None

    def _absorb(self, record: _Compound, molecule: _Compound | None) -> None:
        if molecule is None:
            if not record.own_ids and all(each in self._by_id for each in record.claimed_ids):
                return
            molecule = _Compound([], [], [], [], True, set(), set(), set())
            self._molecules.append(molecule)
        for key in record.name_keys - molecule.name_keys:
            self._by_name[key].append(molecule)
        molecule.names += record.names
        molecule.synonyms += record.synonyms
        molecule.name_keys |= record.name_keys
        molecule.synonym_keys |= record.synonym_keys
        molecule.stereo |= record.stereo
        molecule.on_demand &= record.on_demand
        for each in record.own_ids:
            if each not in self._issued:
                if holder := self._by_id.get(each):
                    holder.ids.remove(each)
                self._assign(each, molecule)
                self._issued.add(each)
        has_kegg = any(each.startswith(KEGG) for each in molecule.ids)
        for each in record.claimed_ids:
            if each not in self._by_id and not (has_kegg and each.startswith(KEGG)):
                self._assign(each, molecule)

    def _assign(self, identifier: str, molecule: _Compound) -> None:
        self._by_id[identifier] = molecule
        molecule.ids.append(identifier)

    def _primary(self, molecule: _Compound) -> str:
        def preference(identifier: str) -> tuple[bool, int]:
            # Tables often give the KEGG id of a related compound, so one table's word does not name a molecule.
            hearsay = identifier.startswith(KEGG) and identifier not in self._issued and self._mentions[identifier] < 2
            return hearsay, next(rank for rank, prefix in enumerate(_PREFERRED) if identifier.startswith(prefix))

        return min(molecule.ids, key=preference)

    def table(self) -> pl.DataFrame:
        rows = []
        for molecule in self._molecules:
            if molecule.ids and not molecule.on_demand:
                primary = self._primary(molecule)
                prefix, local = primary.split(":")
                symbol = {"chebi": f"CHEBI:{local}", "pubchem.compound": f"CID{local}"}.get(prefix, local)
                name, *other_names = dict.fromkeys(molecule.names or [symbol])
                synonyms = sorted(set(molecule.synonyms) - set(molecule.names))
                rows.append(
                    (primary, symbol, name, "metabolite", other_names, synonyms, sorted(set(molecule.ids) - {primary}))
                )
        columns = ("id", "symbol", "name", "kind", "other_names", "synonyms", "xrefs")
        return conform(pl.DataFrame(rows, {column: MOLECULES[column] for column in columns}, orient="row"), MOLECULES)
