"""Where the source databases describe a molecule or a pathway."""

from urllib.parse import quote

PAGES = {
    "hgnc": {
        "HGNC": "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:{}",
        "UniProt": "https://www.uniprot.org/uniprotkb?query=xref:hgnc-{}",
    },
    "kegg.compound": {"KEGG": "https://www.kegg.jp/entry/{}"},
    "kegg.pathway": {"KEGG": "https://www.kegg.jp/entry/{}"},
    "pubchem.compound": {"PubChem": "https://pubchem.ncbi.nlm.nih.gov/compound/{}"},
    "hmdb": {"HMDB": "https://hmdb.ca/metabolites/{}"},
    "chebi": {"ChEBI": "https://www.ebi.ac.uk/chebi/CHEBI:{}"},
    "ec": {"BRENDA": "https://www.brenda-enzymes.org/enzyme.php?ecno={}", "KEGG": "https://www.kegg.jp/entry/{}"},
    "mirbase": {"miRBase": "https://www.mirbase.org/mature/{}"},
    "reactome": {"Reactome": "https://reactome.org/content/detail/{}"},
}


def links(curie: str) -> dict[str, str]:
    """Each database's name and address."""
    prefix, _, accession = curie.partition(":")
    return {name: page.format(quote(accession, safe="")) for name, page in PAGES.get(prefix, {}).items()}
