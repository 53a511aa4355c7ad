"""`moda fetch` against a server on loopback that stands in for every publisher."""

import json
import tomllib
from itertools import pairwise

import pytest
from click.testing import CliRunner
from writing import CHEBI, HGNC, HUMAN_GEM, MIRBASE, packed, snapshot, tsv, zipped

from moda_graph.cli import main

HURI = "ENSG00000000001\tENSG00000000002\n"
MITAB = "#uidA uidB altA altB aliasA aliasB pmids taxa taxb sourcedb Negative edgetype\nuniprotkb:P00001 uniprotkb:P00002 - - - - - taxid:9606 taxid:9606 - false X\n"
# By the end of the address.
OPEN = {
    "hgnc_complete_set.txt": HGNC,
    "withdrawn.txt": "HGNC_ID\tSTATUS\tWITHDRAWN_SYMBOL\tMERGED\n",
    "gene_info.gz": "#tax_id\tGeneID\tdbXrefs\tmap_location\n9606\t102\tHGNC:HGNC:2\t1p1\n",
    "hsa.gff3": MIRBASE,
    "mirna_mature.txt": "1\thsa-miR-21-5p\thsa-miR-21\tMIMAT0000076\n",
    **{name.partition("/")[2] + ".gz": text for name, text in CHEBI.items()},
    **{name.partition("/")[2]: content for name, content in HUMAN_GEM.items()},
    "NCBI2Reactome_All_Levels.txt": "101\tR-HSA-1\thttps://a\tTop\n",
    "ChEBI2Reactome_All_Levels.txt": "16347\tR-HSA-1\thttps://a\tTop\n",
    "ReactomePathways.txt": "R-HSA-1\tTop\tHomo sapiens\n",
    "ReactomePathwaysRelation.txt": "R-HSA-1\tR-HSA-2\n",
    "links.v12.0.txt.gz": "protein1 protein2 combined_score\n9606.P1 9606.P2 900\n",
    "info.v12.0.txt.gz": "#string_protein_id\tpreferred_name\n9606.P1\tAAA\n",
    "aliases.v12.0.txt.gz": "#string_protein_id\talias\tsource\n9606.P2\tHGNC:2\tEnsembl_HGNC_hgnc_id\n",
    "2023.txt.zip": zipped("9606.mitab.txt", MITAB.replace(" ", "\t")),
    "HuRI.tsv": HURI,
    "human.tsv": "AAA\tBBB\tActivation\t1\n",
    "/interactions": "source\ttarget\tis_directed\nP00001\tP00002\t1\n",
    "/enzsub": "enzyme\tsubstrate\nP00002\tP00001\n",
    "SE_WR.csv": "miRTarBase ID,miRNA,Species (miRNA),Target Gene,Target Gene (Entrez ID),Species (Target Gene),Support Type,References (PMID)\nM,hsa-miR-21-5p,hsa,AAA,101,hsa,Functional MTI,1\n",
}
LICENSED = {
    "download.php": packed({"brenda.txt": "ID\t1.1.1.1\nPR\t#1# Homo sapiens P00001 UniProt <1>\n///\n"}),
    "info/kegg": "kegg             Release 119.0+/07-01\n",
    "list/compound": "C00022\tPyruvate\n",
    "list/enzyme": "1.1.1.1\talcohol dehydrogenase\n",
    "list/pathway/hsa": tsv(("hsa00010", "Glycolysis"), ("hsa99999", "No map")),
    "link/enzyme/hsa": "hsa:101\tec:1.1.1.1\n",
    "link/reaction/enzyme": "ec:1.1.1.1\trn:R1\n",
    "link/compound/reaction": "rn:R1\tcpd:C00022\n",
    "link/pathway/hsa": "hsa:101\tpath:hsa00010\n",
    "link/pathway/compound": "cpd:C00022\tpath:map00010\n",
    "br08901/json": '{"name":"br08901","children":[]}',
    "hsa00010/kgml": '<pathway org="hsa" number="00010" title="Glycolysis"/>',
}


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return serve(lambda path, _: next((each for end, each in (OPEN | LICENSED).items() if path.endswith(end)), 404))


def moda(*arguments, status=0):
    result = CliRunner().invoke(main, [*arguments, "--format", "json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return {row["source"]: row for row in json.loads(result.stdout or "[]")}, result.stderr


def test_fetch_then_build_gives_a_full_graph_from_open_sources_alone(site, tmp_path):
    fetched, _ = moda("fetch")
    assert {key: row["status"] for key, row in fetched.items() if not row["ready"]} == {
        "kegg": "needs licence",
        "brenda": "needs licence",
        "hmdb": "manual",
    }
    assert (
        "hmdb.ca" in fetched["hmdb"]["note"]
        and str(tmp_path / "moda-workspace/sources/hmdb") in fetched["hmdb"]["note"]
    )
    assert not [path for path, *_ in site.calls if "kegg" in path or "brenda" in path]
    built, totals = moda("build")
    assert len(built) == 12 and all(kind in totals for kind in ("enzyme", "gene", "metabolite", "mirna", "protein"))
    listed, _ = moda("sources")
    assert (listed["huri"]["status"], listed["huri"]["version"], listed["kegg"]["status"]) == (
        "in graph",
        "2020",
        "needs licence",
    )
    assert listed["hgnc"]["version"].startswith("fetched 20")


def test_licensed_sources_need_a_yes_and_kegg_is_throttled(site):
    assert "--accept-licence kegg" in moda("fetch", "kegg", status=1)[1] and not site.calls
    moda("fetch", "hgnc", "--accept-licence", "kegg", "--accept-licence", "brenda")
    times = [moment for path, moment, _ in site.calls if "kegg" in path]
    assert len(times) == 12 and min(later - earlier for earlier, later in pairwise(times)) > 1 / 3
    assert [body for path, _, body in site.calls if "brenda" in path] == [b"dlfile=dl-textfile&accept-license=1"]
    built, _ = moda("build")
    assert (built["kegg"]["version"], built["kegg"]["relationships"], built["brenda"]["relationships"]) == (
        "119.0",
        4,
        1,
    )


def test_only_what_is_missing_or_changed_is_fetched_again(site, tmp_path):
    moda("fetch", "hgnc", "huri")
    site.calls.clear()
    (tmp_path / "moda-workspace/sources/huri/HuRI.tsv").write_text("damaged")
    fetched, _ = moda("fetch", "hgnc", "huri")
    assert (fetched["hgnc"]["status"], len(site.calls)) == ("cached", 1)
    assert (tmp_path / "moda-workspace/sources/huri/HuRI.tsv").read_text() == HURI


@pytest.mark.parametrize("fault", [500, 429, "broken"])
def test_a_passing_fault_is_retried(site, fault):
    site.faults["HuRI.tsv"] = [fault]
    assert moda("fetch", "huri")[0]["huri"]["status"] == "downloaded"


@pytest.mark.parametrize(
    ("source", "end", "faults", "message"),
    [
        ("huri", "HuRI.tsv", [403], "refused (403)"),
        ("huri", "HuRI.tsv", [404], "(404)"),
        ("huri", "HuRI.tsv", [500, 500], "500"),
        ("huri", "HuRI.tsv", ["broken", "broken"], "breaking off"),
        ("huri", "HuRI.tsv", [""], "empty"),
        ("irefindex", ".zip", ["<!DOCTYPE html><p>Are you human?"], "web page"),
        ("irefindex", ".zip", [OPEN["2023.txt.zip"][:-30]], "cut short"),
        (
            "omnipath",
            "/interactions",
            ["Something is not entirely good:\nbad argument"],
            "error message from the server",
        ),
    ],
)
def test_a_failing_source_is_named_stops_no_other_and_spoils_nothing(site, tmp_path, source, end, faults, message):
    site.faults[end] = list(faults)
    _, errors = moda("fetch", source, "trrust", status=1)
    assert f"Error: Source '{source}'" in errors and message in errors
    assert list(tomllib.loads((tmp_path / "graph.toml").read_text())["sources"]) == ["trrust"]
    moda("fetch", source)
    before = {name: digest for name, digest in snapshot(tmp_path).items() if ".partial" not in name}
    site.faults[end] = list(faults)
    moda("fetch", source, "--update", status=1)
    assert before.items() <= snapshot(tmp_path).items()


def test_a_users_graph_file_and_hand_placed_files_are_kept(site, tmp_path):
    mine = '# mine\n[sources]\nhuri = "elsewhere.tsv"  # newer\n\n[edge_lists]\nlab = "lab.tsv"\n'
    (tmp_path / "graph.toml").write_text(mine)
    (tmp_path / "moda-workspace/sources/hmdb").mkdir(parents=True)
    (tmp_path / "moda-workspace/sources/hmdb/hmdb_metabolites.zip").write_text("by hand")
    moda("fetch", "huri", "hmdb")
    assert (tmp_path / "graph.toml").read_text() == mine.replace(
        "newer\n", 'newer\nhmdb = "moda-workspace/sources/hmdb"\n'
    )
