"""Small files in the formats of the knowledge sources. Identifiers are real where that makes a test easier to read."""

import io
import json
import tarfile
import zipfile

import numpy as np
import scipy.io
import scipy.sparse

CODING = "gene with protein product"


def tsv(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def zipped(name, text):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as opened:
        opened.writestr(name, text)
    return archive.getvalue()


def packed(members):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        for name, text in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(text.encode())
            tar.addfile(info, io.BytesIO(text.encode()))
    return archive.getvalue()


HGNC = tsv(
    ("hgnc_id", "symbol", "name", "locus_type", "status", "alias_symbol", "prev_symbol", "entrez_id", "ensembl_gene_id", "uniprot_ids", "enzyme_id", "location"),
    ("HGNC:1", "AAA", "first, with a comma", CODING, "Approved", '"SHARED|ONLYA"', "OLDA", 101, "ENSG00000000001", "P00001", "1.14.11.1", "11p14.2"),
    ("HGNC:2", "BBB", "second", CODING, "Approved", '"SHARED|OLDA"', "CCC", 102, "ENSG00000000002", '"P00002|P99999"', '"2.3.1.21|1.1.1.-"', ""),
    ("HGNC:3", "CCC", "third", CODING, "Approved", "", "", 103, "ENSG00000000003", '"A0A024R3E3|P99999"', "", ""),
    ("HGNC:4", "C11orf87", "fourth", "RNA, long non-coding", "Approved", "1-Mar|101|555", "", 104, "ENSG00000000004", "", "", ""),
)  # fmt: skip

MIRBASE = "##gff-version 3\n# microRNAs: miRBase v22\n" + tsv(
    *(
        ("chr1", ".", kind, 1, 2, ".", "+", ".", attributes)
        for kind, attributes in [
            ("miRNA_primary_transcript", "ID=MI0000077;Alias=MI0000077;Name=hsa-mir-21"),
            ("miRNA", "ID=MIMAT0000076;Alias=MIMAT0000076;Name=hsa-miR-21-5p;Derives_from=MI0000077"),
            ("miRNA", "ID=MIMAT0004494;Alias=MIMAT0004494;Name=hsa-miR-21-3p;Derives_from=MI0000077"),
            ("miRNA_primary_transcript", "ID=MI0000060;Alias=MI0000060;Name=hsa-let-7a-1"),
            ("miRNA", "ID=MIMAT0000062;Alias=MIMAT0000062;Name=hsa-let-7a-5p;Derives_from=MI0000060"),
            ("miRNA_primary_transcript", "ID=MI0000061;Alias=MI0000061;Name=hsa-let-7a-2"),
            ("miRNA", "ID=MIMAT0000062_1;Alias=MIMAT0000062;Name=hsa-let-7a-5p;Derives_from=MI0000061"),
        ]
    )
)


def _matlab_model():
    """A reaction that is written backwards, a transport and an exchange."""
    model = {
        "mets": np.array(["MAM00001c", "MAM00003c", "MAM02348c", "MAM02348m"], object),
        "metNames": np.array(["pyruvate", "O2", "L-carnitine", "L-carnitine"], object),
        "S": scipy.sparse.csc_array([[1.0, 0, 0], [2, 0, 0], [-1, -1, -1], [0, 1, 0]]),
        "grRules": np.array(["ENSG00000000001", "ENSG00000000002 and ENSG00000000003", ""], object),
        "lb": [-1000, -1000, -1000],
        "ub": [0, 1000, 1000],
    }
    scipy.io.savemat(file := io.BytesIO(), {"ihuman": model})
    return file.getvalue()


HUMAN_GEM = {
    "human_gem/Human-GEM.mat": _matlab_model(),
    "human_gem/metabolites.tsv": tsv(
        ("mets", "metsNoComp", "metKEGGID", "metHMDBID", "metChEBIID", "metPubChemID"),
        ('"MAM02348c"', '"MAM02348"', '"C15025"', '"HMDB0000062 "', '"CHEBI:16347"', '""'),
        ('"MAM00003c"', '"MAM00003"', '"C00007"', '""', '""', '""'),
    ),
}
CHEBI = {
    "chebi/compounds.tsv": tsv(
        ("id", "name", "ascii_name", "stars", "parent_id"),
        (16347, "(<i>R</i>)-carnitine", "(R)-carnitine", 3, ""),
        (11060, "", "", 3, 16347),
        (11061, "", "(S)-carnitine", 3, ""),
        (1, "", "pyruvic acid", 3, ""),
        (2, "", "pyruvate(1-)", 3, ""),
        (15365, "", '"aspirin"', 3, ""),
    ),
    "chebi/names.tsv": tsv(
        ("compound_id", "type", "ascii_name"), (16347, "SYNONYM", "L-Carnitine"), (11060, "SYNONYM", "Vitamin BT")
    ),
    "chebi/database_accession.tsv": tsv(
        ("COMPOUND_ID", "TYPE", "ACCESSION_NUMBER"),
        (16347, "KEGG", "C00318"),
        (11061, "KEGG", "C15025"),
        (16347, "CAS", "541-15-1"),
    ),
}


KGML = """<?xml version="1.0"?>
<!DOCTYPE pathway SYSTEM "KGML.dtd">
<pathway name="path:hsa00310" org="hsa" number="00310" title="Lysine degradation">
  <entry id="1" name="hsa:101 hsa:102" type="gene"><graphics name="CCC"/></entry>
  <entry id="2" name="hsa:103" type="gene"/>
  <entry id="3" name="undefined" type="group"><component id="2"/><component id="5"/></entry>
  <entry id="4" name="cpd:C01181 gl:G00037" type="compound"/>
  <entry id="5" name="hsa:104" type="gene"/>
  <entry id="6" name="ko:K00001" type="ortholog"/>
  <relation entry1="1" entry2="3" type="PPrel"><subtype name="inhibition"/><subtype name="phosphorylation"/></relation>
  <relation entry1="2" entry2="5" type="GErel"><subtype name="expression"/></relation>
  <relation entry1="5" entry2="2" type="PPrel"><subtype name="binding/association"/></relation>
  <relation entry1="5" entry2="1" type="PPrel"><subtype name="activation"/><subtype name="indirect effect"/></relation>
  <relation entry1="2" entry2="1" type="ECrel"><subtype name="compound" value="4"/></relation>
  <reaction id="2" name="rn:R1 rn:R2" type="irreversible">
    <substrate id="4" name="cpd:C01181"/><product id="7" name="cpd:C00487"/>
  </reaction>
  <reaction id="6" name="rn:R3" type="reversible">
    <substrate id="4" name="cpd:C01181"/><product id="8" name="cpd:C09999"/>
  </reaction>
</pathway>"""


HMDB = """<?xml version="1.0" encoding="UTF-8"?>
<hmdb xmlns="http://www.hmdb.ca">
<metabolite>
  <version>5.0</version>
  <secondary_accessions><accession>HMDB00001</accession><accession>HMDB04935</accession><accession>HMDB00002</accession></secondary_accessions>
  <accession>HMDB0000001</accession><status>quantified</status>
  <biological_properties><pathways><pathway><name>A pathway</name></pathway></pathways></biological_properties>
  <name>5'-AMP, "free" &amp; pure</name>
  <synonyms><synonym>\u03b1-Adenylate</synonym></synonyms>
  <kegg_id/><chebi_id>16027</chebi_id>
  <protein_associations>
    <protein><name>A protein</name><uniprot_id>P00001</uniprot_id><gene_name>WRONG</gene_name></protein>
    <protein><uniprot_id/><gene_name>BBB</gene_name></protein>
  </protein_associations>
</metabolite>
<metabolite><accession>HMDB0000002</accession><status>expected</status><name>Pyruvic acid</name><kegg_id>C00022</kegg_id></metabolite>
<metabolite><accession>HMDB0100000</accession><status>predicted</status><name>TG(1)</name>
  <protein_associations><protein><uniprot_id>P00001</uniprot_id></protein></protein_associations></metabolite>
</hmdb>"""
BRENDA_TEXT = """BR\t2026.1
ID\t 1.1.1.304
********
PROTEIN
PR\t#1# Mus musculus P00002 UniProt   (#1# like Homo sapiens <1>) <1>
PR\t#2# Homo sapiens   (#2# identical to P00002 <7>) <5>
PR\t#3# Homo sapiens P00001 AND
A0A024R3E3 SwissProt <1>
PR\t#12# Homo sapiens {P00001; source: UniProt} <1>

RN\tdiacetyl
\treductase

NSP\t#1
\t3# 2 (S)-acetoin + NAD+ = diacetyl + NADH +
\tH+ (#3# a + b = c <1>) |#1# remark| {r} <2,7>
NSP\t#1# ethanol = pyruvate (#3# not in humans <1>) <1>
NSP\t#12# 2-oxoglutarate + a protein = succinate {ir} <1>
NSP\t#2# more = ? <1>
SP\t#3# ethanol = ? <1>
///
ID\t1.1.1.1
PR\t#3# Mus musculus <1>
NSP\t#3# ethanol = pyruvate <1>
///
ID\t1.1.1.5 (transferred to EC 1.1.1.303)
PR\t#1# Homo sapiens P00002 UniProt <1>
///
ID\t1.1.1.B3
PR\t#1# Homo sapiens P00002 UniProt <1>
///
"""
BRENDA_JSON = json.dumps(
    {
        "release": "2026.1",
        "data": {
            "1.1.1.304": {
                "recommended_name": "diacetyl reductase",
                "protein": {
                    "1": {"organism": "Mus musculus", "accessions": ["P00002"]},
                    "2": {"organism": "Homo sapiens"},
                    "3": {"organism": "Homo sapiens", "source": "uniprot", "accessions": ["P00001", "A0A024R3E3"]},
                },
                "natural_substrates_products": [
                    {"value": "2 (S)-acetoin + NAD+ = diacetyl + NADH + H+ {r}", "proteins": ["1", "3"]},
                    {"value": "ethanol = pyruvate", "proteins": ["1"]},
                    {"value": "2-oxoglutarate + a protein = succinate {ir}", "proteins": ["2"]},
                    {"value": "more = ?", "proteins": ["2"]},
                ],
                "substrates_products": [{"value": "ethanol = ?", "proteins": ["3"]}],
            },
            "1.1.1.1": {},
            "6.6.99.99": {"protein": {"1": {"organism": "Homo sapiens", "accessions": ["P00002"]}}},
        },
    }
)


def hpa_table(values, sample="Tissue", value="nTPM"):
    """Genes x samples in the Human Protein Atlas's long layout."""
    rows = ((f"ENSG{gene + 1:011}", "-", f"part {n}", each) for (gene, n), each in np.ndenumerate(values))
    return tsv(("Gene", "Gene name", sample, value), *rows)


_AMOUNTS = np.random.default_rng(0).lognormal(2, 1, (3, 6)).round(1)
_METABOLITES = ("L-carnitine", "pyruvate", "L-palmitoylcarnitine")


def drugcentral(*rows):
    """From dictionaries with the cells that matter. As in the publisher's file, text is quoted."""
    names = ["DRUG_NAME", "STRUCT_ID", "TARGET_NAME", "ACCESSION", "GENE", "ACT_VALUE", "ACT_TYPE", "RELATION", "MOA", "ACT_SOURCE_URL", "MOA_SOURCE_URL", "ACTION_TYPE", "ORGANISM"]  # fmt: skip
    lines = [names, *([({"ORGANISM": "Homo sapiens"} | row).get(name, "") for name in names] for row in rows)]
    return tsv(*([f'"{cell}"' if cell and isinstance(cell, str) else cell for cell in line] for line in lines))


def drug(name, number, gene, action="", affinity="", mechanism=True, **cells):
    stated = {
        "ACTION_TYPE": action,
        "ACT_VALUE": affinity,
        "ACT_TYPE": affinity and "Ki",
        "MOA": 1 if mechanism else "",
    }
    return {"DRUG_NAME": name, "STRUCT_ID": number, "TARGET_NAME": f"The {gene}", "GENE": gene} | stated | cells


HURI = "ENSG00000000001\tENSG00000000002\n"
MITAB = "#uidA uidB altA altB aliasA aliasB pmids taxa taxb sourcedb Negative edgetype\nuniprotkb:P00001 uniprotkb:P00002 - - - - - taxid:9606 taxid:9606 - false X\n"
# By the end of the address.


def mgi(*families):
    """Each family is a mouse gene's symbol and number, and the numbers of its human orthologues in HGNC."""
    rows = [("DB Class Key", "NCBI Taxon ID", "Symbol", "EntrezGene ID", "Mouse MGI ID", "HGNC ID", "SWISS_PROT IDs")]
    for symbol, number, *humans in families:
        rows.append((number, 10090, symbol, 20000 + number, f"MGI:{number}", "", f"Q{number:05}"))
        rows += [(number, 9606, f"H{each}", 100 + each, "", f"HGNC:{each}", "") for each in humans]
    return tsv(*rows)


OPEN = {
    "HOM_MouseHumanSequence.rpt": mgi(("Aaa1", 1, 1)),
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
    **{
        f"{name}.tsv.zip": zipped(f"{name}.tsv", hpa_table(_AMOUNTS))
        for name in ("rna_tissue_consensus", "rna_tissue_fantom", "rna_celline", "rna_single_cell_type")
    },
    "_metdata.csv": tsv(
        ("", *"abcdef"), ("", *["Tumor", "Normal"] * 3), *zip(_METABOLITES, *_AMOUNTS.T, strict=True)
    ).replace("\t", ","),
    "human.tsv": "AAA\tBBB\tActivation\t1\n",
    "drug.target.interaction.tsv.gz": drugcentral(drug("meldonium", 1, "AAA", "INHIBITOR")),
    "/interactions": "source\ttarget\tis_directed\nP00001\tP00002\t1\n",
    "/enzsub": "enzyme\tsubstrate\nP00002\tP00001\n",
    "SE_WR.csv": "miRTarBase ID,miRNA,Species (miRNA),Target Gene,Target Gene (Entrez ID),Species (Target Gene),Support Type,References (PMID)\nM,hsa-miR-21-5p,hsa,AAA,101,hsa,Functional MTI,1\n",
    "h.all.v2025.1.Hs.symbols.gmt": "HALLMARK_DNA_REPAIR\thttps://a\tAAA\tBBB\n",
    "go.bp.v2025.1.Hs.symbols.gmt": "GOBP_CELL_CYCLE\thttps://a\tAAA\tCCC\n",
    "go.cc.v2025.1.Hs.symbols.gmt": "GOCC_RIBOSOME\thttps://a\tBBB\tCCC\n",
    "refmet_download.php": " refmet_id,refmet_name,super_class,main_class,sub_class,chebi_id\nRM1,Carnitine,Organic acids,Carnitines,Carnitines,16347\nRM2,Palmitoylcarnitine,Organic acids,Carnitines,Acyl carnitines,\nRM3,Pyruvic acid,Organic acids,Keto acids,Keto acids,\n",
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
    "br08901/json": '{"name":"br08901","children":[{"name":"Metabolism","children":[{"name":"Sugars","children":[{"name":"00010  Glycolysis"}]}]}]}',
    "hsa00010/kgml": '<pathway org="hsa" number="00010" title="Glycolysis"/>',
}
