"""Names that users give to runs, and the files and folders that are called after them."""

import re
from urllib.parse import quote

_LONGEST = 100
_LONGEST_FILE_NAME = 200


def file_name(name: str) -> str:
    """The name, with what some file system forbids written as in a web address: `a/b` gives `a%2Fb`."""
    return re.sub(r'[/\\:*?"<>|]', lambda match: quote(match[0], safe=""), name)


def check_run_name(name: str) -> str:
    """Refuse a name that no folder can be called after."""
    is_too_long = len(name.encode()) > _LONGEST or len(file_name(name).encode()) > _LONGEST_FILE_NAME
    if not name or is_too_long or name != name.strip(". ") or re.search(r"[\x00-\x1f]", name):
        raise ValueError(
            f"{name!r} cannot name a run's folder; use up to {_LONGEST} characters on one line, with no dot or space "
            "at either end."
        )
    return name
