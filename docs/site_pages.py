"""Gather the manual into the folder that Zensical builds the site from. `make site` does both.

The pages keep their places relative to one another, and the repository's files that they link to come with them, so
the same relative links work on a Git host and in the site.
"""

import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELATIVE_LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")
CODE_OR_BRACKETS = re.compile(r"(?s)(```.*?```|`[^`]*`)|\] \[")


def gather(folder: Path) -> None:
    """Copy every page, and whatever it links to. Zensical checks only the links between pages."""
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")):
        text = page.read_text(encoding="utf-8")
        for link in set(RELATIVE_LINK.findall(text)):
            target = (page.parent / link).resolve()
            if not target.exists():
                sys.exit(f"{page.relative_to(ROOT)}: the link to {link} leads nowhere.")
            if target.is_dir():
                _copy_with_index(target, folder)
                text = text.replace(f"]({link})", f"]({link}/index.md)")
            elif target.suffix != ".md":
                shutil.copyfile(target, _place(target, folder))
        # Unlike a Git host, Zensical takes "[default: 1] [required]" for a reference, unless a bracket is escaped.
        text = CODE_OR_BRACKETS.sub(lambda found: found[1] or r"] \[", text)
        _place(page, folder).write_text(text, encoding="utf-8")


def _copy_with_index(source: Path, folder: Path) -> None:
    """A Git host lists a folder's files, but a static site needs a page for that."""
    files = sorted(path for path in source.glob("[!.]*") if path.is_file())
    for file in files:
        shutil.copyfile(file, _place(file, folder))
    listing = "".join(f"- [`{file.name}`]({file.name})\n" for file in files)
    title = source.relative_to(ROOT).as_posix()
    _place(source / "index.md", folder).write_text(f"# {title}\n\n{listing}", encoding="utf-8")


def _place(path: Path, folder: Path) -> Path:
    copy = folder / path.relative_to(ROOT)
    copy.parent.mkdir(parents=True, exist_ok=True)
    return copy


if __name__ == "__main__":
    pages = ROOT / "build" / "pages"
    shutil.rmtree(pages, ignore_errors=True)
    gather(pages)
