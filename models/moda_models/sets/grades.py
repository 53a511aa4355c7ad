"""How strong the evidence for a set is. It is apart from the tests so that showing it needs no SciPy."""

FINDING = "finding"  # it changed, and it stands out from the other molecules
CHANGED = "changed"
NONE = "none"
UNTESTED = "untested"  # too few of its members have values

GRADES = (FINDING, CHANGED, NONE, UNTESTED)  # best first
GRADED = (FINDING, CHANGED)
