"""Which molecule a laboratory means by a metabolite's name.

No part of a name is dropped unless it is known to leave the molecule as it is.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from moda_loaders.identifiers import abbreviations, name_parts
from moda_loaders.identifiers.abbreviations import UsualCompound
from moda_loaders.identifiers.spelling import HAND, compound_key, handless_key
from moda_loaders.identifiers.stereo import CLEAR_LEAD, D_AMINO_ACID, are_mirror_images, stereo_of

_MAIN_NAME, _SYNONYM = 0, 2  # ranks; between them are a source's other names
_ISOMER = re.compile(r"^(epi|iso|allo|neo|nor|homo)-?")
_MOST_REMARKS = 3


class Match(NamedTuple):
    """One molecule, or the candidates."""

    id: str | None = None
    candidates: Collection[str] = ()


class ReportedNames:
    """Reads names against the metabolites of a graph. `entries` has the `key` and `rank` of each one's every name."""

    def __init__(self, molecules: pl.DataFrame, entries: pl.DataFrame) -> None:
        self._molecules, self._entries = molecules, entries
        self._names = dict(molecules.select("id", "name").rows())
        self._degrees = dict(molecules.select("id", pl.col("degree").fill_null(0)).rows())
        usual_ids = [each for compound in abbreviations.USUAL_COMPOUNDS for each in compound.ids]
        ids = molecules.select(known=pl.concat_list("id", "xrefs"), molecule="id").explode("known")
        self._by_id = dict(ids.filter(pl.col("known").is_in(usual_ids) & pl.col("known").is_unique()).rows())

    def read(self, names: Sequence[str]) -> dict[str, Match]:
        """The match of each name that has one. The names are one panel's, which settles some abbreviations."""
        texts = {text for name in names for part in _parts(name) for text in name_parts.spellings(part)}
        self._look_up(texts | {compound.names[0] for compound in abbreviations.USUAL_COMPOUNDS})
        self._expanded = abbreviations.expand(texts.intersection(name.strip() for name in names))
        return {name: match for name in names if (match := self._whole(name.strip(), _MOST_REMARKS))}

    def _look_up(self, texts: Collection[str]) -> None:
        keyed = pl.Series("text", list(texts), pl.String).to_frame().with_columns(key=compound_key(pl.col("text")))
        self._ranks: dict[str, dict[str, int]] = defaultdict(dict)
        bearers = keyed.join(self._entries, on="key").group_by("text", "id").agg(pl.col("rank").min())
        for text, molecule, rank in bearers.rows():
            self._ranks[text][molecule] = rank
        official = self._molecules.select("id", name=pl.concat_list("name", "other_names")).explode("name")
        handed = official.filter(pl.col("name").str.contains(HAND) & ~pl.col("name").str.contains(D_AMINO_ACID))
        self._forms: dict[str, set[str]] = defaultdict(set)
        for text, molecule in keyed.join(handed.select("id", key=handless_key(pl.col("name"))), on="key")[
            "text", "id"
        ].rows():
            self._forms[text].add(molecule)

    def _whole(self, name: str, remarks_left: int) -> Match | None:
        if named := name_parts.by_chain(name):
            return self._usual(abbreviations.in_panel(*named))
        if match := self._plain(name):
            return match
        if not remarks_left or not (split := name_parts.split_remark(name)):
            return None
        base, remarks = split
        match = self._whole(base, remarks_left - 1)
        for remark in remarks:
            match = self._with_remark(base, match, remark)
        return match

    def _with_remark(self, base: str, match: Match | None, remark: str) -> Match | None:
        """What is left of the base's match once the remark is heard."""
        if chains := name_parts.chains(remark):
            if not all(chain.is_spelled_in(base) for chain in chains):
                return None
            return self._isomer(base, match, chains[0]) if len(chains) == 1 else match
        called_so = self._bearers(remark)
        if match and len(agreed := called_so.intersection(match.candidates or [match.id])) == 1:
            return Match(agreed.pop())
        for name in name_parts.rearranged(base, remark):
            if modified := self._plain(name):
                return modified
        other = self._plain(remark)
        if other and other.id and name_parts.is_short(base) and name_parts.is_acronym_of(base, remark):
            return other
        if other and other.id and match and match.id:
            return Match(candidates={match.id, other.id})
        return match if name_parts.is_acronym_of(remark, base) else None

    def _isomer(self, base: str, match: Match | None, chain: name_parts.Chain) -> Match | None:
        """A name such as docosapentaenoate leaves the isomer to its chain, and no name may contradict that."""
        is_open = bool(re.fullmatch(r"(?i)[a-z]+en(ate|oate|ic acid|oic acid)", base))
        if (
            is_open
            and chain.omegas
            and (stated := self._usual(abbreviations.in_panel("fatty acid", chain.abbreviation)))
        ):
            return stated
        known = [
            own
            for compound in abbreviations.USUAL_COMPOUNDS
            if match and self._usual(compound) == match
            for abbreviation in compound.abbreviations
            for own in name_parts.chains(abbreviation.rstrip("?"))
        ]
        return match if all(map(chain.fits, known)) else None

    def _bearers(self, text: str) -> set[str]:
        """Every molecule that might be called so."""
        meant = (self._usual(compound) for compound in abbreviations.readings(text))
        spelled = (each for spelling in name_parts.spellings(text) for each in self._ranks[spelling])
        return {*spelled, *(match.id for match in meant if match and match.id)}

    def _plain(self, name: str) -> Match | None:
        if meanings := self._expanded.get(name) or abbreviations.expand([name]).get(name):
            compounds, is_clear = meanings
            if is_clear:
                return self._usual(compounds[0])
            return Match(candidates=candidates) if (candidates := self._bearers(name)) else None
        return next(filter(None, map(self._spelled, name_parts.spellings(name))), None)

    def _usual(self, compound: UsualCompound | None) -> Match | None:
        if compound is None:
            return None
        molecule = next((self._by_id[each] for each in compound.ids if each in self._by_id), None)
        return Match(molecule) if molecule else self._spelled(compound.names[0])

    def _spelled(self, text: str) -> Match | None:
        ranks = {each: rank for each, rank in self._ranks[text].items() if rank < _SYNONYM or self._fits(text, each)}
        rank = min(ranks.values(), default=_SYNONYM)
        best = [each for each in ranks if ranks[each] == rank]
        connected = [each for each in best if self._degrees[each]]
        if name_parts.is_short(text) and rank != _MAIN_NAME:
            is_established = rank < _SYNONYM and len(ranks) == len(connected) == 1
            return Match(best[0]) if is_established else Match(candidates=ranks) if ranks else None
        if rank < _SYNONYM and len(connected) == 1:
            return Match(connected[0])
        # A name without a stereodescriptor means the form that human metabolism uses.
        forms = sorted(self._forms[text], key=lambda each: (-self._degrees[each], each))
        degrees = [self._degrees[each] for each in forms[:2]] + [0, 0]
        if degrees[0] > CLEAR_LEAD * degrees[1] and not (rank < _SYNONYM and connected):
            return Match(forms[0])
        if found := best or forms:
            return Match(found[0]) if len(found) == 1 else Match(candidates=found)
        return None

    def _fits(self, text: str, molecule: str) -> bool:
        """Lists of synonyms often hold the names of isomers."""
        name = self._names[molecule]
        if text.lower() != name.lower() and _ISOMER.sub("", text.lower()) == _ISOMER.sub("", name.lower()):
            return False
        written, own = stereo_of(text), stereo_of(name)
        if written and own and are_mirror_images({written}, {own}):
            return False
        return bool(re.search(D_AMINO_ACID, text)) == bool(re.search(D_AMINO_ACID, name))


def _parts(name: str, remarks_left: int = _MOST_REMARKS) -> Iterator[str]:
    """Every text that reading the name may look up."""
    yield name
    if remarks_left and (split := name_parts.split_remark(name)):
        base, remarks = split
        yield from _parts(base, remarks_left - 1)
        for remark in remarks:
            yield from (remark, *name_parts.rearranged(base, remark))
