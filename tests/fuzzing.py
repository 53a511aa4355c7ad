"""A sound file for each of our parsers, and random ways to damage it. Shared with benchmarks/fuzz.py."""

import random
import re
from contextlib import suppress

from source_files import BRENDA_JSON, BRENDA_TEXT, CHEBI, HMDB, HUMAN_GEM, KGML, LICENSED, MITAB, OPEN, tsv
from writing import EDGE_HEADER, graph_file

from moda_graph import InputError, Study, init_study
from moda_graph.pipeline.check import check_study
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file
from moda_loaders.omics.precomputed import read_features, read_seeds
from moda_loaders.omics.results import read_results

_ODD = [*'\t\n\r,;|"\'#<>=[]{}-. \0', "\n\n", "NA", "nan", "inf", "-1", "0", "1e999", "9" * 30, "null", "[]", "{}", "\u00e9", "\ufeff", "///"]  # fmt: skip


def _served(key, *ends):
    return {f"{key}/{end.strip('/').replace('/', '_').removesuffix('.gz')}": (OPEN | LICENSED)[end] for end in ends}


SOURCES = {
    "hgnc": {"hgnc/genes.txt": OPEN["hgnc_complete_set.txt"], "hgnc/withdrawn.txt": OPEN["withdrawn.txt"] + "HGNC:9\tMerged/Split\tGONE\tHGNC:1|AAA|Approved\n"},
    "ncbi_gene": _served("ncbi_gene", "gene_info.gz"),
    "mgi": _served("mgi", "HOM_MouseHumanSequence.rpt"),
    "mirtarbase": _served("mirbase", "hsa.gff3", "mirna_mature.txt") | _served("mirtarbase", "SE_WR.csv"),
    "kegg": _served("kegg", *LICENSED.keys() - {"download.php"}),
    "kegg classes": _served("kegg", "br08901/json", "list/pathway/hsa", "link/pathway/hsa"),
    "kgml": {"kegg/map.xml": KGML},
    "hmdb": {"hmdb/metabolites.xml": HMDB},
    "brenda text": {"brenda/release.txt": BRENDA_TEXT},
    "brenda json": {"brenda/release.json": BRENDA_JSON},
    "human_gem": HUMAN_GEM | CHEBI,
    "reactome": _served("reactome", *(end for end in OPEN if "Reactome" in end)) | {"reactome/sets.gmt": "Top\tR-HSA-1\tAAA\tBBB\n"},
    "string": _served("string", *(end for end in OPEN if "v12" in end)),
    "irefindex": {"irefindex/mitab.txt": MITAB.replace(" ", "\t")},
    "pairs": _served("huri", "HuRI.tsv") | _served("trrust", "human.tsv") | _served("omnipath", "/interactions", "/enzsub"),
    "own tables": {
        "edges/list.tsv": tsv((*EDGE_HEADER, "confidence", "sign", "pubmed"), ("AAA", "BBB", "gene", "gene", "regulates", 0.5, 1, "7;8"), ("AAA", "C00022", "protein", "metabolite", "acts_on", "", "", "")),
        "xrefs/ids.tsv": tsv(("name", "kegg_id", "hmdb_id", "chebi_id"), ("pyruvate", "C00022", "HMDB00243", 15361)),
    },
}  # fmt: skip

_NAMES, _GROUPS = ["s1", "s2", "s3", "s4"], ["a", "a", "b", "b"]
_ROWS = [("AAA", 110, 20, 33, 400), ("BBB", 50, "", 700, 8.5), ("CCC", 91, 100, 11, 12)]
_SHEET = tsv(("sample", "group", "patient", "age"), *zip(_NAMES, _GROUPS, (1, 2, 1, 3), (50, 61, 50, 47), strict=True))
_STUDY = '[samples]\n{}\ncontrasts = [["a", "b"]]\n[omics.{}]\nfile = "m.txt"\nscale = "linear"\n'
_WITH_SHEET = {"study.toml": _STUDY.format('file = "s.txt"\npair = "patient"', "mrna"), "s.txt": _SHEET}
STUDIES = {
    "matrix": _WITH_SHEET | {"m.txt": tsv(("gene", *_NAMES), *_ROWS).replace("\t", ",")},
    "turned": {"study.toml": _STUDY.format("", "mrna"), "m.txt": tsv(*zip(("sample", *_NAMES), ("group", *_GROUPS), *_ROWS, strict=True))},
    "gct": {"study.toml": _STUDY.format('file = "s.cls"', "mrna"), "s.cls": "4 2 1\n# a b\na a b b\n", "m.txt": "#1.2\n3\t4\n" + tsv(("Name", "Description", *_NAMES), *((row[0], *row) for row in _ROWS))},
    "geo": {"study.toml": _STUDY.format('group = "tissue"', "mrna"), "m.txt": tsv(("!Sample_title", *_NAMES), ("!Sample_characteristics_ch1", *(f"tissue: {each}" for each in _GROUPS)), ("!series_matrix_table_begin",), ("ID_REF", *_NAMES), *_ROWS, ("!series_matrix_table_end",))},
    "mwtab": {"study.toml": _STUDY.format("", "metabolite"), "m.txt": tsv(("MS_METABOLITE_DATA_START",), ("Samples", *_NAMES), ("Factors", *(f"kind:{each}" for each in _GROUPS)), *_ROWS, ("MS_METABOLITE_DATA_END",), ("METABOLITES_START",), ("metabolite_name", "kegg_id"), ("AAA", "C00022"), ("METABOLITES_END",))},
    "maxquant": _WITH_SHEET | {"m.txt": tsv(("Majority protein IDs", *(f"LFQ intensity {each}" for each in _NAMES), "Reverse"), *((*row, "") for row in _ROWS))},
    "results": {"study.toml": '[results.mrna]\nfile = "m.txt"\n', "m.txt": tsv(("gene", "logFC", "P.Value", "adj.P.Val"), ("AAA", 2, 0.001, 0.01), ("BBB", -0.1, 0.7, 0.8), ("CCC", 1, 0.2, 0.3))},
    "precomputed": {"study.toml": '[precomputed]\nfeatures = "m.txt"\nseeds = "s.txt"\n', "m.txt": tsv(("name", *_NAMES), *_ROWS), "s.txt": "seed\nAAA\nBBB\n"},
}  # fmt: skip
CASES = [*SOURCES, *STUDIES]


def damaged(content, rng):
    """One to three cuts, repeats, swaps or odd values, of lines, cells or words."""
    for _ in range(rng.randint(1, 3)):
        parts = re.split(rng.choice([rb"(\n)", rb"([\t,\n])", rb'("[^"]*")', rb"(\W)"]), content)
        here, there, odd = rng.randrange(len(parts)), rng.randrange(len(parts)), rng.choice(_ODD).encode()
        if rng.random() < 0.1:
            del parts[here:]
        else:
            parts[here] = rng.choice([b"", odd, odd, parts[there], parts[here] * 2, parts[here] + odd])
        content = b"".join(parts)
    return content


def read(case, folder, seed=None):
    """Read a case's files, one of them damaged if there is a seed. Only an InputError may come of that."""
    if case in SOURCES:
        graph_file(folder, SOURCES[case])
    for name, text in STUDIES.get(case, {}).items():
        (folder / name).write_text(text)
    if seed is not None:
        rng = random.Random(f"{case} {seed}")
        path = folder / rng.choice(sorted((SOURCES | STUDIES)[case]))
        path.write_bytes(damaged(path.read_bytes(), rng))
    if case in SOURCES:
        return build_graph(read_graph_file(folder / "graph.toml"))
    with suppress(InputError):
        init_study(*sorted(each for each in folder.iterdir() if each.suffix != ".toml"), output=folder / "guessed.toml")
    study = Study.from_file(folder / "study.toml")
    if study.precomputed:
        return read_features(study.precomputed.features), study.precomputed.seeds and read_seeds(
            study.precomputed.seeds
        )
    if study.results:
        return [read_results(file, name, each) for name, each in study.results.items() for file in each.file.values()]
    return check_study(study, None, None)
