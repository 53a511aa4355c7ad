"""Neo4j Community, the open edition of GDS and Browser from their makers' Maven artefacts, and the Java to run them.

They are GPL, so they are downloaded into the user's cache on first use and never shipped.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from moda_graph.progress import progress
from moda_graph.workspace.errors import StoreError

VERSION = "5.26.30"
_GDS_VERSION = "2.13.9"
_ARTEFACTS = (
    f"org.neo4j:neo4j:{VERSION}",
    *(f"org.neo4j.gds:{part}:{_GDS_VERSION}" for part in ("proc", "opengds-extension", "open-write-services")),
    "org.neo4j.client:neo4j-browser:5.24.0",
)
_OLDEST_JAVA = 17
_OPENED = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]


def find_java() -> str:
    """The user's own Java, from JAVA_HOME or else PATH."""
    home = os.environ.get("JAVA_HOME")
    java = (home and shutil.which("java", path=Path(home, "bin"))) or shutil.which("java")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr if java else ""
    version = re.search(r'version "(\d+)', banner)
    if not (java and version and int(version[1]) >= _OLDEST_JAVA):
        raise StoreError(
            f"Neo4j needs Java {_OLDEST_JAVA} or later, and none was found; install it (openjdk-17-jre-headless on "
            "Debian and Ubuntu, openjdk@17 from Homebrew, or openjdk from conda-forge)."
        )
    return java


def java_command() -> list[str]:
    """Java with Neo4j on its class path, ready for a main class."""
    return [find_java(), *_OPENED, "-cp", os.pathsep.join(str(folder / "*") for folder in _jar_folders())]


def gds_jars() -> list[Path]:
    """Neo4j looks for procedures only among its plugins, so these belong there as well as on the class path."""
    return [jar for folder in _jar_folders() for jar in folder.glob(f"*-{_GDS_VERSION}.jar")]


def _jar_folders() -> list[Path]:
    cache = user_cache_path("moda", ensure_exists=True) / "neo4j"
    done = cache / f"{VERSION}-gds-{_GDS_VERSION}.location"
    with FileLock(cache.with_suffix(".lock")):
        if not (done.exists() and Path(done.read_text()).is_dir()):
            done.write_text(str(_download(cache)))
    return [Path(done.read_text(), folder) for folder in ("jars", "modules")]


def _download(cache: Path) -> Path:
    import jgo

    try:
        with progress(f"Downloading Neo4j {VERSION} (once, about 150 MB)"):
            return Path(jgo.build("+".join(_ARTEFACTS), cache_dir=cache).path)
    except (OSError, RuntimeError, ValueError) as error:
        raise StoreError(
            f"Neo4j could not be downloaded from Maven Central ({error}); check the connection."
        ) from error
