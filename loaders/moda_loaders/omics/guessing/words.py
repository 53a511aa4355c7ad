"""The words of headings and labels, and what a sample table's headings usually mean."""

import re
import unicodedata

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)?|[^\W\d_]+")
_DESIGN = re.compile(
    r"(sub)?(group|type|class)s?|conditions?|status|state|diagnosis|dx|disease|factor|treat(ment|ed)?|therapy|drug|"
    r"tissue|phenotype|genotype|respon(se|der)|outcome|relapse|recurrence|severity|arm|time(point)?|visit|day|week|"
    r"cohort|infection|infected|dose|diet|exposure|stimulation|label|category|case|control|tumou?r|cancer"
)
_BACKGROUND = re.compile(
    r"sex|gender|age|bmi|weight|height|race|ethnicity|ancestry|smok\w+|alcohol|blood|marital|vital|batch|plate|lane|"
    r"run|well|order|injection|library|platform|instrument|operator|cent(er|re)|site|hospital|date|year|months|"
    r"rep(licate)?|rin|adduct|pathway|ontology|biotype|gene|strand|chr(om(osome)?)?|term|file|data|"
    r"slide|subarray|scanner|warning"
)
_PATIENT = re.compile(r"patient|pt|subject|subj|donor|individual|participant|person|volunteer|pair(ing)?|pid|case")
_NUMBERING = {"id", "identifier", "no", "nr", "num", "number", "code", "barcode", "name"}
# What ISA-Tab, GEO and the GDC put around a heading.
_WRAPPING = {"characteristics", "ch", "1", "bcr", "submitter"}


def words(text: str) -> list[str]:
    """In lower case: `nonTumour_T1` is non, tumour, t and 1."""
    return [word.casefold() for word in words_as_written(text)]


def words_as_written(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text))


def is_group_heading(heading: str) -> bool:
    """Whether it is the heading that a study file takes for the groups by default."""
    return words(heading) in (["group"], ["groups"], ["sample", "group"], ["study", "group"])


def is_design_heading(heading: str) -> bool:
    """Whether it heads something that studies compare, such as a treatment."""
    return any(map(_DESIGN.fullmatch, words(heading))) and not is_background_heading(heading)


def is_background_heading(heading: str) -> bool:
    """Whether it heads something that studies record and seldom compare, such as the sex or the batch."""
    return any(map(_BACKGROUND.fullmatch, words(heading)))


def is_patient_heading(heading: str) -> bool:
    """`Patient ID` is, and `patient_sex` is not."""
    rest = [word for word in words(heading) if word not in _NUMBERING | _WRAPPING]
    return len(rest) == 1 and bool(_PATIENT.fullmatch(rest[0]))


def is_sample_heading(heading: str) -> bool:
    """Whether it heads the samples' names."""
    return [word for word in words(heading) if word not in _NUMBERING] in (["sample"], ["samples"], ["sampleid"])
