"""One set of colours for every view: Okabe and Ito's, which the colour-blind can tell apart."""

BLACK, VERMILION, BLUE, GREEN = "#000000", "#D55E00", "#0072B2", "#009E73"
ORANGE, SKY, PURPLE, YELLOW = "#E69F00", "#56B4E9", "#CC79A7", "#F0E442"
GREY, LIGHT_GREY = "#8A8A8A", "#CFCFCF"

SERIES = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK)
OF_CHANGE = {"up": VERMILION, "down": BLUE, "mixed": PURPLE, "unknown": GREY}
OF_KIND = {"protein": SKY, "gene": BLUE, "enzyme": YELLOW, "metabolite": GREEN, "mirna": ORANGE}
_PALE = {"up": "#F4D2B8", "down": "#BBDAEB", "unknown": GREY}


def fill_of(change: str, is_differential: bool, basis: str) -> str:
    """A molecule's colour in a network. A change that may be chance is pale, and a molecule without values white."""
    if basis in ("hidden", "no usable values"):
        return "#FFFFFF"
    return OF_CHANGE[change] if is_differential else _PALE[change]
