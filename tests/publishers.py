"""Stand-ins on loopback for the sites that MODA downloads from."""

import gzip
import hashlib
import io
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from source_files import HGNC, OPEN, tsv
from writing import frames

from moda_loaders.metabolism.conditions import DEFAULT_MEDIUM


@contextmanager
def mirror(answer):
    """MODA_MIRROR, answering with `answer(path, body)`: text, bytes or a status.

    Its `faults` hold, by the end of an address, what to answer first; "broken" is a transfer that stops short.
    """
    state = SimpleNamespace(calls=[], faults={}, answer=answer)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, sent = self.path.partition("?")[0], self.rfile.read(int(self.headers.get("Content-Length", 0)))
            state.calls.append((path, time.monotonic(), sent))
            faults = next((each for end, each in state.faults.items() if path.endswith(end)), [])
            answer = faults.pop(0) if faults else state.answer(path, sent)
            body = answer.encode() if isinstance(answer, str) else answer if isinstance(answer, bytes) else b""
            body = gzip.compress(body) if path.endswith(".gz") and isinstance(answer, str) else body
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Length", str(len(body) + (100 if answer == "broken" else 0)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        patch.setenv("MODA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        try:
            yield state
        finally:
            server.shutdown()


def gdc_answers(projects, contents):
    """The GDC's API. Each project has, by omic, its files' barcodes, and its cases; `contents` are by file."""

    def answer(path, body):
        if "/data/" in path:
            return contents[path.rpartition("/")[2]]
        query = json.loads(body)
        files, cases = projects.get(query["filters"]["content"][0]["content"]["value"][0], ({}, []))
        hits = cases if path.endswith("cases") else [
            {"file_id": file, "md5sum": hashlib.md5(contents[file].encode()).hexdigest(), "associated_entities": [{"entity_submitter_id": barcode}]}
            for file, barcode in files.get("mirna" if b"miRNA" in body else "mrna", {}).items()
        ]  # fmt: skip
        return json.dumps(
            {"data": {"hits": hits[query["from"] :][: query["size"]], "pagination": {"total": len(hits)}}}
        )

    return answer


def demo_as_published(demo, normals):
    """Every site, with the demo's graph in the sources' formats and its disease in each TCGA project, which has so
    many `normals`. One of its hubs goes by the name BBOX1, and alone makes carnitine."""
    folder, hub = demo.simulation.graph_file.parent, demo.run.hubs.query("measured")["symbol"].iloc[0]
    genes, edges = (pd.read_csv(folder / f"{name}.tsv", sep="\t") for name in ("genes", "edges"))
    ensembl = dict(zip(genes["symbol"], (f"ENSG{9000 + row:011}" for row in genes.index), strict=True))
    genes = genes.assign(status="Approved", ensembl_gene_id=ensembl.values()).replace({"symbol": {hub: "BBOX1"}})
    pairs = edges.query("relation == 'interacts_with'")[["source", "target"]].map(ensembl.get)
    samples, matrix = frames(demo)
    matrix = matrix.rename(ensembl)
    files = OPEN | {
        "hgnc_complete_set.txt": pd.concat([pd.read_csv(io.StringIO(HGNC), sep="\t", dtype=str), genes]).to_csv(sep="\t", index=False),
        "HuRI.tsv": tsv(*pairs.to_numpy()),
        "Human-GEM.mat": _model([ensembl[hub], *matrix.index.drop(ensembl[hub])[:9]]),
    }  # fmt: skip
    rng, means = np.random.default_rng(0), matrix.T.groupby(samples["group"].to_numpy()).mean()
    projects, contents = {}, {}
    for site, (code, count) in enumerate(normals.items()):
        barcodes = {}
        for patient, kind in [(n, "01A") for n in range(12)] + [(n, "11A") for n in range(count)]:
            barcodes[file := f"{code}-{patient}-{kind}"] = f"TCGA-{site:02}-{patient:04}-{kind}-01R-A000-07"
            counts = np.exp2(rng.normal(means.loc["disease" if kind == "01A" else "healthy"], 0.5)).round()
            contents[file] = tsv(("gene_id", "gene_name", "unstranded", "tpm_unstranded"), *zip(matrix.index, matrix.index, counts, counts, strict=True))  # fmt: skip
        projects[f"TCGA-{code}"] = {"mrna": barcodes}, []
    gdc = gdc_answers(projects, contents)
    return lambda path, body: (
        gdc(path, body) if "gdc" in path else next((files[end] for end in files if path.endswith(end)), 404)
    )


def _model(genes):
    """As Human-GEM lays it out: the default medium, and a chain of reactions from its first component, a gene each."""
    exchanges = pd.read_csv(DEFAULT_MEDIUM, sep="\t")["humangem_exchange"].dropna().unique()
    made = ["L-carnitine", "L-palmitoylcarnitine", *(f"product {n}" for n in range(2, len(genes)))]
    ids = ["MAM02348", *(f"MAM{70000 + n}" for n in range(1, len(genes) + len(exchanges)))]
    matrix = np.diag([1.0] * len(made) + [-1.0] * len(exchanges))
    matrix[[len(made), 0, *[len(made)] * (len(made) - 2)], range(len(made))] = -1
    model = {
        "id": "HumanGEM",
        "mets": [f"{each}c" for each in ids],
        "metNames": [*made, *(f"food {n}" for n in range(len(exchanges)))],
        "comps": ["c"],
        "compNames": ["Cytosol"],
        "rxns": [*(f"MAR{70000 + n}" for n in range(len(made))), *exchanges],
        "genes": genes,
        "grRules": genes + [""] * len(exchanges),
    }
    model = {key: np.array(each, object) if isinstance(each, list) else each for key, each in model.items()}
    lower = np.array([0.0] * len(made) + [-1000] * len(exchanges))
    model |= {"S": scipy.sparse.csc_array(matrix), "lb": lower, "ub": lower * 0 + 1000, "c": lower * 0, "metComps": np.ones(len(ids), np.uint8)}  # fmt: skip
    scipy.io.savemat(file := io.BytesIO(), {"ihuman": model}, oned_as="column")
    return file.getvalue()
