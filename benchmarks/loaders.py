"""The loaders on files of the full downloads' size, beside the plain way to read each.

STRING, iRefIndex and HMDB are generated in their publishers' formats and compression, from the real samples' rows and
real genes. BRENDA is the real file, beside BRENDApyrser (`pip install brendapyrser`). Every reading is a process of
its own. Times leave out imports and HGNC, which both sides are given ready; memory is the whole process's.
"""

import gzip
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
from harness import MODA, data_folder, measure, report, scratch, timed

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.molecules import gather_molecules
from moda_loaders.knowledge.registry import read_graph_file

FULL = {"string": 13_700_000, "irefindex": 4_200_000, "hmdb": 6_500_000_000}
KNOWLEDGE = data_folder() / "knowledge"
HMDB = "{http://www.hmdb.ca}"


def coding_genes():
    genes = pd.read_csv(KNOWLEDGE / "hgnc/hgnc_custom_download.tsv.gz", sep="\t", dtype=str)
    genes = genes[genes["Locus type"] == "gene with protein product"].iloc[:, [1, 5, 6]].dropna()
    return genes.set_axis(["symbol", "entrez", "uniprot"], axis=1)


def write_string(folder, rows, rng):
    info = shutil.copy(KNOWLEDGE / "string/9606.protein.info.v12.0.txt.gz", folder)
    proteins = pl.Series(pd.read_csv(info, sep="\t", quoting=3).iloc[:, 0])
    a, b = (proteins.gather(rng.integers(len(proteins), size=rows // 2)) for _ in "ab")
    scores = (150 + rng.exponential(165, rows // 2)).clip(max=999).astype(int)  # 3.6% reach 700, as in 12.0
    links = pl.DataFrame(
        {"protein1": pl.concat([a, b]), "protein2": pl.concat([b, a]), "combined_score": np.tile(scores, 2)}
    )
    with gzip.open(folder / "9606.protein.links.v12.0.txt.gz", "wb", compresslevel=6) as file:
        file.write(links.sort("protein1").write_csv(separator=" ").encode())


def write_irefindex(folder, rows, rng):
    sample = pl.read_csv(
        KNOWLEDGE / "irefindex/9606.mitab.excerpt.txt", separator="\t", quote_char=None, infer_schema=False
    )
    genes = pl.from_pandas(coding_genes())
    pairs = rng.integers(genes.height, size=(rows // 5, 2))
    with (
        zipfile.ZipFile(folder / "9606.mitab.txt.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("9606.mitab.txt", "w", force_zip64=True) as file,
    ):
        for start in range(0, rows, 50_000):
            batch, ends = sample[rng.integers(sample.height, size=50_000)], pairs[rng.integers(len(pairs), size=50_000)]
            for side, uid, gene in zip("AB", ("#uidA", "uidB"), (genes[ends[:, 0]], genes[ends[:, 1]]), strict=True):
                batch = batch.with_columns(
                    ("uniprotkb:" + gene["uniprot"]).alias(uid),
                    (
                        "entrezgene/locuslink:"
                        + gene["entrez"]
                        + batch["alt" + side].str.extract(r"(\|rogid.*)").fill_null("")
                    ).alias("alt" + side),
                )
            batch = batch.with_columns(
                edgetype=pl.Series(rng.choice(["X", "C"], 50_000, p=[0.7, 0.3])),
                pmids="pubmed:" + pl.Series(rng.integers(1, 10**5, 50_000)).cast(pl.String),
            )
            file.write(batch.write_csv(separator="\t", quote_style="never", include_header=not start).encode())


def write_hmdb(folder, size, rng):
    """The sample's records again and again, under new accessions. As in HMDB, about one in nine has been observed."""
    with zipfile.ZipFile(KNOWLEDGE / "hmdb/sweat_metabolites.zip") as archive:
        head, *records = archive.read(archive.namelist()[0]).replace(b"</hmdb>", b"").split(b"\n<metabolite>")
    # The sample's metabolites are the best studied, and ten times the average size; a shortened copy is the usual one.
    bulky = re.compile(
        rb"<(spectra|pathways|diseases|general_references|(ab)?normal_concentrations)>.*?</\1>", re.DOTALL
    )
    many_proteins = re.compile(rb"((?:\s*<protein>.*?</protein>){4}).*(</protein_associations>)", re.DOTALL)
    records = [
        many_proteins.sub(
            rb"\1\2", re.sub(rb"<(kegg_id|chebi_id|secondary_accessions)>.*?</\1>", b"", each, flags=re.DOTALL)
        )
        for each in records
    ]
    short = [bulky.sub(b"", each) for each in records]
    with (
        zipfile.ZipFile(folder / "hmdb_metabolites.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("hmdb_metabolites.xml", "w", force_zip64=True) as file,
    ):
        written, number = file.write(head), 0
        while written < size:
            number += 1
            record = (records if rng.random() < 0.04 else short)[number % len(records)]
            record = re.sub(rb"<accession>\w+", b"<accession>HMDB%07d" % number, record, count=1)
            record = record.replace(b"<name>", b"<name>%d-" % number, 1)
            written += file.write(
                b"\n<metabolite>" + (record.replace(b">quantified<", b">predicted<") if number % 9 else record)
            )
        file.write(b"</hmdb>\n")


def plain_string(folder, genes):
    info = pd.read_csv(folder / "9606.protein.info.v12.0.txt.gz", sep="\t", quoting=3)
    symbol = dict(zip(info.iloc[:, 0], info["preferred_name"], strict=True))
    links = pd.read_csv(folder / "9606.protein.links.v12.0.txt.gz", sep=" ")
    links = links[links["combined_score"] >= 700]
    return len(links.assign(a=links["protein1"].map(symbol), b=links["protein2"].map(symbol)).dropna())


def plain_irefindex(folder, genes):
    symbol = dict(zip(genes["entrez"], genes["symbol"], strict=True))
    rows = pd.read_csv(
        folder / "9606.mitab.txt.zip",
        sep="\t",
        quoting=3,
        usecols=["altA", "altB", "pmids", "taxa", "taxb", "edgetype"],
    )
    rows = rows[
        (rows["edgetype"] == "X")
        & rows["taxa"].str.startswith("taxid:9606")
        & rows["taxb"].str.startswith("taxid:9606")
    ]
    ends = {side: rows[side].str.extract(r"locuslink:(\d+)", expand=False).map(symbol) for side in ("altA", "altB")}
    return len(rows.assign(**ends, pmids=rows["pmids"].str.findall(r"\d+")).dropna())


def plain_hmdb(folder, genes):
    symbol, names, links = dict(zip(genes["uniprot"], genes["symbol"], strict=True)), {}, []
    with zipfile.ZipFile(folder / "hmdb_metabolites.zip") as archive:
        for _, element in ElementTree.iterparse(archive.open("hmdb_metabolites.xml")):
            if element.tag == HMDB + "metabolite":
                if element.findtext(HMDB + "status") in ("quantified", "detected"):
                    accession = element.findtext(HMDB + "accession")
                    names[accession] = [
                        element.findtext(HMDB + "name"),
                        *(each.text for each in element.find(HMDB + "synonyms")),
                    ]
                    links += [
                        (symbol.get(each.findtext(HMDB + "uniprot_id")), accession)
                        for each in element.find(HMDB + "protein_associations")
                    ]
                element.clear()
    return len(links)


def plain_brenda(folder, genes):
    from brendapyrser import BRENDA

    human = BRENDA(str(folder / "brenda_download.txt")).reactions.filter_by_organism("Homo sapiens")
    return sum(len(entry.proteins) + len(entry.substratesAndProducts) for entry in human)


def read_with_moda(graph_file):
    hgnc, source = read_graph_file(graph_file)
    genes = hgnc.catalogue()
    catalogue, reading = timed(source.catalogue)
    molecules, joining = timed(gather_molecules, [genes, catalogue])
    kinds = {"gene": ["gene", "protein"]}
    resolver = Resolver(lambda family: molecules.filter(pl.col("kind").is_in(kinds.get(family, [family]))))
    links, linking = timed(lambda: sum(each.height for each in source.links(resolver)))
    return links, reading + joining + linking


def read(side, key, folder):
    if side == "moda":
        print(json.dumps(read_with_moda(Path(folder) / "graph.toml")))
    else:
        print(json.dumps(timed(globals()[f"plain_{key}"], Path(folder, key), coding_genes())))


def compare(key, share):
    with scratch() as root:
        (folder := Path(root, key)).mkdir()
        if key == "brenda":
            (folder / "brenda_download.txt").write_bytes(
                gzip.decompress((KNOWLEDGE / "brenda/brenda_download.txt.gz").read_bytes())
            )
        else:
            globals()[f"write_{key}"](folder, int(FULL[key] * share), np.random.default_rng(0))
        Path(root, "graph.toml").write_text(f"[sources]\nhgnc = '{KNOWLEDGE / 'hgnc'}'\n{key} = '{key}'\n")
        (links, ours), (plain_links, plain) = (
            json.loads(subprocess.check_output([sys.executable, __file__, "--read", side, key, root]))
            for side in ("moda", "plain")
        )
        seconds, peak = measure(*MODA, "-w", Path(root, "workspace"), "--neo4j", "", "build", Path(root, "graph.toml"))
    return {
        "source": key,
        "share": share,
        "links": links,
        "plain_links": plain_links,
        "moda_s": ours,
        "plain_s": plain,
        "ratio": plain / ours,
        "build_s": seconds,
        "build_gb": peak,
    }


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read(*sys.argv[2:])
    else:
        for name in sys.argv[1:] or [*FULL, "brenda"]:
            report(compare(name, share) for share in ((0.25, 1) if name in FULL else (1,)))
