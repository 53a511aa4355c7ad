"""The names of gene sets as a biologist would write them."""

import re
from functools import cached_property

import polars as pl

from moda_loaders.grid import MISSING

_COLLECTION = re.compile(r"^(HALLMARK|GO(BP|CC|MF)?|HP|KEGG(_MEDICUS)?|REACTOME|WP|BIOCARTA|PID)_")
_ACCESSION = re.compile(r"([A-Za-z]+:\S*\d|[A-Za-z-]*_?\d{3,})")
# Words that gene names spell otherwise, or do not hold.
_WORDS = (
    "a an as at by for in into of on or to up via not ankle fast fat fate gap gas nodal tube "
    "Golgi Schwann GABAergic GTPases pH IgA IgE IgG "
    "ABC AMPK ERAD ERK G2M IFN LSU NFKB PERK SREBP SSU TCA TNFA UTR VEGFR cAMP cGMP mTORC1 mTORC2 p53"
)
_SPELLINGS = {word.upper(): word for word in _WORDS.split()} | {"DN": "down"}


class SetNames:
    """Letter case is restored from the way the graph's own genes write each word: DNA, mRNA, Golgi, kinase."""

    def __init__(self, genes: pl.DataFrame) -> None:
        self._genes = genes

    def of(self, label: str, description: str) -> str:
        """The name, from the first two cells of a GMT line."""
        is_described = description.lower() not in MISSING and not re.match(r"https?://", description)
        is_coded = _ACCESSION.fullmatch(label) or label.count("%") > 1
        name = description if is_coded and is_described else label
        # WikiPathways adds its release and id after a percent sign, and Enrichr the id in brackets.
        name = re.sub(r"%.*%.*| \(GO:\d+\)$", "", name) or label
        if name.isupper() and not _ACCESSION.fullmatch(name):
            name = " ".join(map(self._spell, _COLLECTION.sub("", name).replace("_", " ").split())) or label
        first_word = re.split(r"[ -]", name)[0]
        return name[0].upper() + name[1:] if re.fullmatch("[a-z]{2,},?", first_word) else name

    def _spell(self, word: str) -> str:
        if word in self._spellings:
            return self._spellings[word]
        if nucleic_acid := re.fullmatch(r"([A-Z]{0,3})([DR]NA|RNP)(S?)", word):
            return nucleic_acid[1].lower() + nucleic_acid[2] + nucleic_acid[3].lower()
        is_acronym = re.search(r"\d", word) or not re.search("[AEIOUY]", word)
        return word if is_acronym else word.lower()

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """By a word in capitals. What comes later outranks what comes earlier."""
        genes = self._genes.filter(kind="protein")
        symbols = genes["symbol"].to_list()
        stems = genes["symbol"].str.extract(r"^([A-Z]{2,})\d").drop_nulls().to_list()
        words = genes["name"].str.extract_all(r"[A-Za-z\d]+").explode().drop_nulls().value_counts()
        used = words.sort("count", "name")["name"].to_list()
        return {word.upper(): word for word in (*stems, *symbols, *used)} | _SPELLINGS
