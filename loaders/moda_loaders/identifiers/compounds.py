"""One molecule per compound, from the records of sources that overlap and sometimes err.

Sources are taken in order of authority. A record joins at most one molecule and never joins two together, so a
wrong row cannot fuse compounds; and it joins only on evidence beyond one identifier, so it cannot mislabel one.
No identifier is lost: one that stays in dispute is listed by each claimant, and the resolver calls it ambiguous.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from moda_loaders.identifiers.spelling import compound_key, handless_key
from moda_loaders.identifiers.stereo import Stereo, are_mirror_images, natural_hand, outline, stereo_of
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
        "on_demand": pl.Boolean(),  # is used only if another source has one of its ids or names
    }
)


@dataclass(slots=True, eq=False)
class _Compound:
    """A source's record, or a molecule that records have joined."""

    names: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    own_ids: list[str] = field(default_factory=list)
    claimed_ids: list[str] = field(default_factory=list)
    name_keys: set[str] = field(default_factory=set)
    synonym_keys: set[str] = field(default_factory=set)
    stems: set[str] = field(default_factory=set)  # the names' keys without stereodescriptors
    stereo: set[Stereo] = field(default_factory=set)
    ids: list[str] = field(default_factory=list)  # those that the molecule holds

    @property
    def database(self) -> str:
        """Whose entry a record is about."""
        return next(iter(self.own_ids + self.claimed_ids), "").partition(":")[0]

    def take_names(self, other: _Compound) -> None:
        self.names += other.names
        self.synonyms += other.synonyms
        self.name_keys |= other.name_keys
        self.synonym_keys |= other.synonym_keys
        self.stems |= other.stems
        self.stereo |= other.stereo


def reconcile(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The molecule table for these tables of `RECORDS`, one per source, the most authoritative first."""
    register = _Register()
    for table in _demanded([_keyed(table) for table in tables]):
        register.add(list(_compounds(table)))
    register.merge_namesakes()
    return register.table()


def _keyed(table: pl.DataFrame) -> pl.DataFrame:
    named = conform(table, RECORDS).with_columns(names=pl.concat_list("name", "other_names").list.drop_nulls())
    return named.with_columns(
        name_keys=pl.col("names").list.eval(compound_key(pl.element())),
        stems=pl.col("names").list.eval(handless_key(pl.element())),
    )


def _demanded(tables: list[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The tables without the records that nothing asks for. One more source can only ask for more."""
    clues = pl.concat_list("own_ids", "claimed_ids", "stems")

    def clues_of(table: pl.DataFrame) -> pl.Series:
        return table.select(clue=clues).explode("clue").drop_nulls()["clue"]

    wanted = [clues_of(table.filter(~pl.col("on_demand"))) for table in tables]
    for table in tables:
        is_wanted = clues.list.eval(pl.element().is_in(pl.concat(wanted).implode())).list.any()
        kept = table.filter(~pl.col("on_demand") | is_wanted)
        wanted.append(clues_of(kept.filter("on_demand")))
        yield kept


def _compounds(table: pl.DataFrame) -> Iterator[_Compound]:
    synonym_keys = pl.col("synonyms").list.eval(compound_key(pl.element())).alias("synonym_keys")
    columns = table.select("names", "synonyms", "own_ids", "claimed_ids", "name_keys", synonym_keys, "stems")
    for names, synonyms, own, claimed, name_keys, other_keys, stems in columns.iter_rows():
        stereo = {form for name in names if (form := stereo_of(name))}
        yield _Compound(names, synonyms, own, claimed, set(name_keys), set(other_keys), set(stems), stereo)


def _same_outline(first: _Compound, second: _Compound) -> bool:
    return not set(map(outline, first.names)).isdisjoint(map(outline, second.names))


def _telling(keys: Iterable[str]) -> Iterator[str]:
    return (key for key in keys if len(key) >= _SHORTEST_TELLING_NAME)


class _Register:
    def __init__(self) -> None:
        self._molecules: list[_Compound] = []
        self._by_id: dict[str, _Compound] = {}
        self._by_stem: dict[str, list[_Compound]] = defaultdict(list)
        self._issued: set[str] = set()
        self._mentions: Counter[str] = Counter()

    def add(self, records: list[_Compound]) -> None:
        """Join one source's records to the molecules of earlier sources, or make molecules of them."""
        matches = [self._match(record) for record in records]
        # Entries of one database are different compounds, unless their names say otherwise.
        suitors: dict[tuple[_Compound, str], list[bool]] = defaultdict(list)
        for record, match in zip(records, matches, strict=True):
            if match:
                suitors[match[0], record.database].append(match[1])
        # An id that several rows share, such as a lipid class's, identifies none of them.
        shared = Counter(each for record in records for each in set(record.claimed_ids))
        copies: list[tuple[_Compound, _Compound | None, _Compound]] = []
        for record, match in zip(records, matches, strict=True):
            rivals = suitors[match[0], record.database] if match else []
            if match and (match[1] or len(rivals) == 1):
                if original := self._other_that_it_describes(record, match[0]):
                    copies.append((record, match[0], original))
                else:
                    self._absorb(record, match[0], record.claimed_ids)
            elif match and any(rivals):
                # It resembles a molecule that another row names outright.
                copies.append((record, None, match[0]))
            else:
                self._absorb(record, None, [each for each in record.claimed_ids if shared[each] == 1])
        for record, molecule, original in copies:
            self._absorb_copy(record, molecule, original)
        self._mentions.update(shared.keys())

    def _other_that_it_describes(self, record: _Compound, own: _Compound) -> _Compound | None:
        """For a record that only its name ties to its `own` molecule: another, of which it has an id and a name."""
        holders = [self._by_id[each] for each in record.own_ids + record.claimed_ids if each in self._by_id]
        if own in holders:
            return None
        return next((each for each in holders if record.synonym_keys & each.name_keys), None)

    def _absorb_copy(self, record: _Compound, molecule: _Compound | None, original: _Compound) -> None:
        """Of a record whose details were copied from another compound's, only the name and first id are its own."""
        copied = {name.lower() for name in original.names + original.synonyms}
        record.synonyms = [each for each in record.synonyms if each.lower() not in copied]
        record.synonym_keys = set()
        original.claimed_ids += record.claimed_ids
        self._absorb(record, molecule, [] if record.own_ids else record.claimed_ids[:1])

    def _match(self, record: _Compound) -> tuple[_Compound, bool] | None:
        """The molecule that the record describes, and whether the evidence is beyond doubt."""
        for own in record.own_ids:
            if own in self._issued:
                return self._by_id[own], True
        ids = record.own_ids + record.claimed_ids
        shared_ids = Counter(self._by_id[each] for each in ids if each in self._by_id)
        namesakes = [molecule for stem in _telling(record.stems) for molecule in self._by_stem.get(stem, ())]
        evidence = {}
        for molecule in {*shared_ids, *namesakes}:
            if are_mirror_images(record.stereo, molecule.stereo):
                continue
            count = shared_ids[molecule]
            same_name = not record.name_keys.isdisjoint(molecule.name_keys)
            same_stem = not record.stems.isdisjoint(molecule.stems)
            is_listed = not record.name_keys.isdisjoint(molecule.synonym_keys)
            lists = not record.synonym_keys.isdisjoint(molecule.name_keys)
            is_claimed = any(self._by_id.get(each) is molecule for each in record.own_ids)
            certain = same_name or (count > 0 and (is_listed or same_stem)) or (is_claimed and lists)
            if count:
                alike = lists or not record.synonym_keys.isdisjoint(molecule.synonym_keys)
                nameless = not (record.names and molecule.names)
                likely = alike or nameless or count > 1 or _same_outline(record, molecule)
            else:
                likely = lists and not record.stereo
            if certain or likely:
                holds_first = bool(ids) and self._by_id.get(ids[0]) is molecule
                evidence[molecule] = (same_name and count > 0, same_name, certain, same_stem, count, holds_first)
        best = [molecule for molecule, strength in evidence.items() if strength == max(evidence.values())]
        return (best[0], evidence[best[0]][2]) if len(best) == 1 else None

    def _absorb(self, record: _Compound, molecule: _Compound | None, trusted_ids: list[str]) -> None:
        if molecule is None:
            molecule = _Compound()
            self._molecules.append(molecule)
            trusted_ids = trusted_ids or ([] if record.own_ids else record.claimed_ids[:1])
        for stem in record.stems - molecule.stems:
            self._by_stem[stem].append(molecule)
        molecule.take_names(record)
        molecule.claimed_ids += record.claimed_ids
        for each in record.own_ids:
            if each not in self._issued:
                self._assign(each, molecule)
                self._issued.add(each)
        has_kegg = any(each.startswith(KEGG) for each in molecule.ids)
        for each in trusted_ids:
            is_free = each not in self._by_id and not (has_kegg and each.startswith(KEGG))
            if is_free or self._corrects(record, each):
                self._assign(each, molecule)

    def _corrects(self, record: _Compound, identifier: str) -> bool:
        """Whether a database's own entry claims an id that was merely claimed for its other stereoisomer."""
        holder = self._by_id.get(identifier)
        if holder is None or identifier in self._issued or not record.own_ids:
            return False
        return are_mirror_images(record.stereo, holder.stereo)

    def _assign(self, identifier: str, molecule: _Compound) -> None:
        if holder := self._by_id.get(identifier):
            holder.ids.remove(identifier)
        self._by_id[identifier] = molecule
        molecule.ids.append(identifier)

    def merge_namesakes(self) -> None:
        """Join molecules of one name, or whose names differ by the natural form's descriptor, unless KEGG has both."""
        for stem in _telling(self._by_stem):
            molecules = [each for each in self._by_stem[stem] if each.ids]
            if len(molecules) < 2:
                continue
            natural = natural_hand([name for each in molecules for name in each.names])
            alike = [each for each in molecules if not each.stereo or natural in {form.hand for form in each.stereo}]
            in_kegg = [each for each in alike if any(map(self._is_kegg_entry, each.ids))]
            if len(alike) > 1 and len(in_kegg) <= 1:
                kept = (in_kegg or alike)[0]
                for molecule in (each for each in alike if each is not kept):
                    kept.take_names(molecule)
                    kept.claimed_ids += molecule.claimed_ids
                    for identifier in list(molecule.ids):
                        self._assign(identifier, kept)

    def _is_kegg_entry(self, identifier: str) -> bool:
        return identifier.startswith(KEGG) and identifier in self._issued

    def _primary(self, molecule: _Compound) -> str:
        def preference(identifier: str) -> tuple[bool, int]:
            # Tables often give the KEGG id of a related compound, so one table's word does not name a molecule.
            hearsay = identifier.startswith(KEGG) and identifier not in self._issued and self._mentions[identifier] < 2
            return hearsay, next(rank for rank, prefix in enumerate(_PREFERRED) if identifier.startswith(prefix))

        return min(molecule.ids, key=preference)

    def table(self) -> pl.DataFrame:
        rows = []
        for molecule in self._molecules:
            if molecule.ids:
                primary = self._primary(molecule)
                prefix, local = primary.split(":")
                symbol = {"chebi": f"CHEBI:{local}", "pubchem.compound": f"CID{local}"}.get(prefix, local)
                name, *other_names = dict.fromkeys(molecule.names or [symbol])
                synonyms = sorted(set(molecule.synonyms) - set(molecule.names))
                unheld = (each for each in molecule.claimed_ids if each not in self._by_id)
                xrefs = sorted({*molecule.ids, *unheld} - {primary})
                rows.append((primary, symbol, name, "metabolite", other_names, synonyms, xrefs))
        columns = ("id", "symbol", "name", "kind", "other_names", "synonyms", "xrefs")
        return conform(pl.DataFrame(rows, {column: MOLECULES[column] for column in columns}, orient="row"), MOLECULES)
