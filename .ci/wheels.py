"""Whether MODA installs on laptops, as far as a Linux machine can tell.

For each system, every dependency must resolve to a wheel, and LadybugDB's wheel must hold each library that it loads
and that the system lacks.
"""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import lief

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PYTHON = (PROJECT.parent / ".python-version").read_text().strip()


class System(NamedTuple):
    name: str
    target: str  # as uv names it
    tag: str  # as pip does
    provides: str  # the libraries of a clean system with Python


SYSTEMS = (
    System(
        "Windows x64",
        "x86_64-pc-windows-msvc",
        "win_amd64",
        r"(api-ms-win-.+|python3\d*|vcruntime140(_1)?|kernel32|advapi32|bcrypt|crypt32|user32|ws2_32)\.dll",
    ),
    System("Apple silicon", "aarch64-apple-darwin", "macosx_15_0_arm64", r"/usr/lib/.+|/System/Library/.+"),
)


def resolve_ladybug(system: System) -> str:
    """Resolve as a user's pip would, without constraints.txt, and give LadybugDB's pin."""
    command = [sys.executable, "-m", "uv", "pip", "compile", str(PROJECT), "--extra", "all", "--only-binary", ":all:"]
    command += ["--python-platform", system.target, "--python-version", PYTHON, "--system-certs", "--no-annotate"]
    command += ["--no-python-downloads"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0"}
    pins = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    return next(line for line in pins.splitlines() if line.startswith("ladybug=="))


def download(pin: str, system: System, folder: Path) -> Path:
    command = [sys.executable, "-m", "pip", "download", pin, "--quiet", "--no-deps", "--only-binary", ":all:"]
    subprocess.run([*command, "--platform", system.tag, "--python-version", PYTHON, "--dest", folder], check=True)
    return next(folder.glob("*.whl"))


def missing_libraries(wheel: Path, system: System) -> list[str]:
    """Those that the wheel's binaries load, and that neither it nor the system has."""
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith((".pyd", ".dll", ".so", ".dylib"))]
        loaded = {library for name in names for library in _libraries(Path(archive.extract(name, wheel.parent)))}
    if not loaded:
        raise SystemExit(f"{wheel.name}: no binary was found to inspect.")
    bundled = {PurePosixPath(name).name.lower() for name in names}
    return sorted(
        library
        for library in loaded
        if not re.fullmatch(system.provides, library, re.IGNORECASE)
        and (library.startswith("/") or PurePosixPath(library).name.lower() not in bundled)
    )


def _libraries(path: Path) -> list[str]:
    binary = lief.parse(path)
    if isinstance(binary, lief.MachO.Binary):
        # A library also lists its own name.
        return [each.name for each in binary.libraries if each.command != lief.MachO.LoadCommand.TYPE.ID_DYLIB]
    return list(binary.libraries)


def main() -> None:
    for system in SYSTEMS:
        with TemporaryDirectory() as folder:
            wheel = download(resolve_ladybug(system), system, Path(folder))
            if missing := missing_libraries(wheel, system):
                raise SystemExit(f"{wheel.name} needs {', '.join(missing)}, which a clean {system.name} lacks.")
        print(f"{system.name}, Python {PYTHON}: everything resolves, and {wheel.name} is self-contained.")


if __name__ == "__main__":
    main()
