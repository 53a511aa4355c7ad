"""A TCGA project from the GDC API, as matrices, a sample table and a study file."""

import gzip
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from moda_loaders.download import Downloader
from moda_loaders.errors import InputError
from moda_loaders.files import checksum, write_whole
from moda_loaders.omics.formats import gdc_files
from moda_loaders.omics.writing import write_study

_API = "https://api.gdc.cancer.gov"
_PAGE = 500
_GROUPS = {"01A": "tumour", "11A": "normal"}
_LEAST_PER_GROUP = 3
_FILTERS = {
    "mrna": {"data_type": "Gene Expression Quantification", "analysis.workflow_type": "STAR - Counts"},
    "mirna": {"data_type": "miRNA Expression Quantification"},
}
_MATRICES = {
    "mrna": {"mrna_counts": "unstranded", "mrna_tpm": "tpm_unstranded"},
    "mirna": {"mirna_counts": "read_count"},
}


class _Patient(NamedTuple):
    stage: str | None = None
    died: int | None = None
    days: int | None = None  # to death, or else to the last contact


def project_id(name: str) -> str:
    """TCGA-PRAD, from that or from prad."""
    if not (found := re.fullmatch(r"(?:TCGA-)?([A-Z]{2,4})", name.upper())):
        raise InputError(f"'{name}' is not a TCGA project; give its code, such as PRAD or TCGA-LUAD.")
    return f"TCGA-{found[1]}"


def fetch_tcga(project: str, folder: Path, mirror: str | None, on_file: Callable[[str, int, int], None]) -> Path:
    """Download what `folder` still lacks, and give the study file. One that is already there is kept."""
    downloader, samples = Downloader(mirror), {}
    for omic, matrices in _MATRICES.items():
        chosen = _choose_files(downloader, project, omic)
        if not chosen and omic == "mrna":
            raise InputError(
                f"The GDC has no open mRNA files of 01A or 11A samples in {project}; check the project's code."
            )
        paths = {}
        for done, (sample, hit) in enumerate(chosen.items()):
            on_file(f"{project} {omic}", done, len(chosen))
            # Names come from the server, so they are kept from leaving the folder.
            paths[sample] = folder / "files" / omic / (re.sub(r"[^\w-]", "_", hit["file_id"]) + ".tsv")
            if not paths[sample].exists() or checksum(paths[sample], "md5") != hit["md5sum"]:
                downloader.get(f"{_API}/data/{hit['file_id']}", paths[sample], md5=hit["md5sum"])
        for name, quantity in matrices.items() if paths else ():
            text = gdc_files(paths, quantity, str(folder)).cells.write_csv(separator="\t", include_header=False)
            write_whole(folder / f"{name}.tsv.gz", gzip.compress(text.encode(), compresslevel=3, mtime=0))
        samples[omic] = list(chosen)

    patients = _patients(downloader, project)
    rows = []
    for sample in sorted({each for listed in samples.values() for each in listed}):
        group = _GROUPS[sample[13:]]
        patient = patients.get(sample[:12], _Patient())
        stage = patient.stage if group == "tumour" else None
        merged = re.match(r"T[1-4]", stage or "")
        stage_group = "normal" if group == "normal" else merged and merged[0]
        rows.append((sample, sample[:12], group, stage, stage_group, patient.died, patient.days))
    columns: dict[str, Any] = dict.fromkeys(("sample", "patient", "group", "pathologic_t", "stage_group"), pl.String)
    table = pl.DataFrame(rows, columns | {"OS": pl.Int64, "OS.time": pl.Int64}, orient="row")
    # The user may have added to either file.
    if not (folder / "samples.tsv").exists():
        write_whole(folder / "samples.tsv", table.write_csv(separator="\t").encode())
    if not (study := folder / "study.toml").exists():
        _write_study(study, project, table, samples)
    return study


def _search(downloader: Downloader, endpoint: str, filters: dict[str, str], **options: str) -> Iterator[dict[str, Any]]:
    content = [{"op": "in", "content": {"field": field, "value": [value]}} for field, value in filters.items()]
    start, total = 0, 1
    with tempfile.TemporaryDirectory() as scratch:
        while start < total:
            query = {"filters": {"op": "and", "content": content}, "size": _PAGE, "from": start, **options}
            downloader.get(f"{_API}/{endpoint}", page := Path(scratch, "page.json"), json=query)
            try:
                data = json.loads(page.read_bytes())["data"]
                hits, total = data["hits"], data["pagination"]["total"]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{_API}/{endpoint}: the answer is not a list of results; try again later.") from error
            if not hits and start < total:
                raise InputError(f"{_API}/{endpoint}: only {start} of {total} results came; try again later.")
            start += len(hits)
            yield from hits


def _choose_files(downloader: Downloader, project: str, omic: str) -> dict[str, dict[str, Any]]:
    """One file per sample: of several, that of the last aliquot, which is the repeat of any that failed."""
    filters = {"cases.project.project_id": project, "access": "open", **_FILTERS[omic]}
    fields = "file_id,md5sum,cases.samples.submitter_id,associated_entities.entity_submitter_id"
    hits = []
    for hit in _search(downloader, "files", filters, fields=fields, sort="file_id:asc"):
        barcodes = [each["entity_submitter_id"] for each in hit.get("associated_entities", ())]
        barcodes += [sample["submitter_id"] for case in hit.get("cases", ()) for sample in case.get("samples", ())]
        if barcodes and barcodes[0][13:16] in _GROUPS:
            hits.append((barcodes[0], hit["file_id"], hit))
    return {barcode[:16]: hit for barcode, _, hit in sorted(hits, key=lambda each: each[:2])}


def _patients(downloader: Downloader, project: str) -> dict[str, _Patient]:
    parts = "diagnoses,demographic,follow_ups"
    cases = _search(downloader, "cases", {"project.project_id": project}, expand=parts, sort="case_id:asc")
    return {case["submitter_id"]: _Patient(_stage(case), *_overall_survival(case)) for case in cases}


def _stage(case: dict[str, Any]) -> str | None:
    """The pathologic T stage, from the diagnosis of the primary disease."""
    diagnoses = case.get("diagnoses", [])
    primary = [
        each
        for each in diagnoses
        if str(each.get("diagnosis_is_primary_disease", len(diagnoses) == 1)).lower() == "true"
    ]
    return primary[0].get("ajcc_pathologic_t") if primary else None


def _overall_survival(case: dict[str, Any]) -> tuple[int | None, int | None]:
    """A death without a date is no follow-up that ended well, so it has neither value."""
    demographic = case.get("demographic") or {}
    status = str(demographic.get("vital_status")).lower()
    contacts = [each.get("days_to_last_follow_up") for each in case.get("diagnoses", [])]
    contacts += [each.get("days_to_follow_up") for each in case.get("follow_ups", [])]
    dates = {"dead": [demographic.get("days_to_death")], "alive": contacts}.get(status, [])
    days = max((each for each in dates if each is not None), default=-1)
    return (int(status == "dead"), round(days)) if days >= 0 else (None, None)


def _write_study(path: Path, project: str, table: pl.DataFrame, samples: dict[str, list[str]]) -> None:
    """As in the paper: the two commonest stages against normal tissue and each other. With no stages, tumour
    against normal."""

    def sizes(omic: str, column: str) -> Counter[str]:
        counts = Counter(table.filter(pl.col("sample").is_in(samples[omic]))[column].drop_nulls())
        return Counter({group: count for group, count in counts.items() if count >= _LEAST_PER_GROUP})

    staged = sizes("mrna", "stage_group")
    stages = sorted([group for group, _ in staged.most_common() if group != "normal"][:2])
    column, contrasts = "group", [["tumour", "normal"]]
    if len(stages) == 2:
        column, contrasts = (
            "stage_group",
            [[stage, "normal"] for stage in stages if "normal" in staged] + [stages[::-1]],
        )
    groups = {group for contrast in contrasts for group in contrast}
    sections: dict[str, dict[str, Any]] = {
        "samples": {
            "file": path.with_name("samples.tsv"),
            "id": "sample",
            "group": column,
            "pair": "patient",
            "contrasts": contrasts,
        }
    }
    for omic, listed in samples.items():
        if listed and (omic == "mrna" or groups <= set(sizes(omic, column))):
            sections[f"omics.{omic}"] = {"file": path.with_name(f"{omic}_counts.tsv.gz"), "scale": "counts"}
    remark = 'For every tumour against normal, set group = "group" and contrasts = [["tumour", "normal"]].'
    remark += '\nFor survival, add survival = { time = "OS.time", event = "OS" } and within = "tumour" to that.'
    remark += "\nmrna_tpm.tsv.gz has the same samples in TPM."
    write_study(path, project.lower(), sections, remark)
