"""A contrast in words, whether it is of groups, a trait or survival."""

from moda_graph.results.record import AssociationDesign, ContrastDesign


def in_contrast(contrast: str) -> str:
    """`in tumour vs normal`, or `with higher BMI`."""
    is_association = contrast.startswith(("higher ", "shorter ")) and " vs " not in contrast
    return f"{'with' if is_association else 'in'} {contrast}"


def sides_of(design: ContrastDesign | AssociationDesign) -> tuple[str, str]:
    """What the patients are called whose values are shown apart: those of `Outcome.is_upper` last."""
    if isinstance(design, ContrastDesign):
        return design.reference, design.case
    if design.events is None:
        return f"lower half by {design.column}", f"upper half by {design.column}"
    return "without the event", "with the event"


def design_in_words(design: ContrastDesign | AssociationDesign) -> tuple[str, str]:
    """What was tested, and in how many patients."""
    if isinstance(design, ContrastDesign):
        sizes = f"{design.design}, {design.cases} and {design.references} patients"
        return f"{design.case} against {design.reference}", sizes
    if design.events is None:
        return design.column, f"{design.patients} patients, standard deviation {design.deviation:.3g}"
    return f"survival by {design.column}", f"{design.patients} patients, {design.events} events"
