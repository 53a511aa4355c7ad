"""A Neo4j server of the user's own, inside the workspace, that listens on loopback only."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from filelock import FileLock

from moda_graph.progress import progress
from moda_graph.stores.neo4j_distribution import VERSION, gds_jars, java_command
from moda_graph.workspace.errors import StoreError

_MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"
_HOST = "127.0.0.1"
_BOLT_PORT = 7687
_BROWSER_PORT = 7474
_SHORTEST_PASSWORD = 8
_START_SECONDS = 180
_STOP_SECONDS = 90


@dataclass(frozen=True)
class ServerStatus:
    """Where a workspace's own Neo4j server is, and whether it runs.

    Attributes:
        running: Whether it is running.
        uri: The address to give to `Project` as `neo4j`, or `None` if it has never been started.
        browser: The address of Neo4j Browser, or `None` if it has never been started.
        username: The name to log in with.
        password_file: The file that holds the password, if MODA generated one.
        pid: The number of its process, while it runs.
        version: The version of Neo4j.
        home: The folder of its data, settings and logs.

    Examples:
        >>> status = project.server.status()
        >>> status.running, status.uri
    """

    running: bool
    uri: str | None
    browser: str | None
    username: str
    password_file: str | None
    pid: int | None
    version: str
    home: str


class LocalServer:
    """[A Neo4j server of your own](../neo4j.md#a-server-of-your-own), which only this machine can reach.

    You get it as `Project.server`. While it runs, `Project.push`, `Project.gds` and `Project.bloom` use it unless the
    project names another server. For anything else, open a project with its `uri`.

    Args:
        home: The folder of its data, settings and logs, which is `neo4j/` in the workspace.

    Examples:
        >>> status = project.server.start()
        >>> project.push()
        >>> on_neo4j = moda.Project(project.path, neo4j=status.uri)
    """

    def __init__(self, home: Path) -> None:
        self.home = home.absolute()
        self._password_file = self.home / "password"
        self._state_file = self.home / "server.json"
        self._logs = self.home / "logs"

    def status(self) -> ServerStatus:
        """Say whether the server runs, and where. Nothing is started or written.

        Returns:
            Its addresses, and whether it is `running`.

        Examples:
            >>> project.server.status().running
        """
        state, process = self._state(), self._process()
        return ServerStatus(
            running=process is not None,
            uri=f"bolt://{_HOST}:{state['port']}" if state else None,
            browser=f"http://{_HOST}:{state['browser_port']}/browser/" if "browser_port" in state else None,
            username="neo4j",
            password_file=str(self._password_file) if self._password_file.exists() else None,
            pid=process.pid if process else None,
            version=VERSION,
            home=str(self.home),
        )

    def password_for(self, uri: str) -> str | None:
        """The generated password, if `uri` is this server's. It is never sent anywhere else."""
        port = self._state().get("port")
        addresses = {f"{host}:{port}" for host in (_HOST, "localhost")} | (
            {_HOST, "localhost"} if port == _BOLT_PORT else set()
        )
        is_ours = urlsplit(uri).netloc in addresses and self._password_file.exists() and self._process()
        return self._password_file.read_text() if is_ours else None

    def start(self, password: str | None = None, port: int | None = None) -> ServerStatus:
        """Start the server unless it is running, and wait until it is ready.

        This needs Java 17 or later, and on first use downloads Neo4j Community, about 150 MB. The server keeps running
        after Python ends, until you call `stop`.

        Args:
            password: The password, of at least 8 characters. Only the first start sets it. By default one is generated,
                and kept in a file that only you can read and that projects in this workspace find by themselves.
            port: The port for Bolt connections. By default it is the last one used or 7687, or any free one if that is
                taken.

        Returns:
            The server's status, with its `uri` and the address of its `browser`.

        Raises:
            StoreError: Java is missing, the password is too short, the port is in use, or the server does not start.

        Examples:
            >>> project.server.start().browser
        """
        if password is not None and len(password) < _SHORTEST_PASSWORD:
            raise StoreError(
                f"NEO4J_PASSWORD needs at least {_SHORTEST_PASSWORD} characters; lengthen it, or unset it."
            )
        if self._process():
            return self.status()
        self._require_own_home()
        java = java_command()
        port = _choose_port(port, self._state().get("port", _BOLT_PORT))
        usual = self._state().get("browser_port", _BROWSER_PORT)
        browser_port = _choose_port(None, 0 if usual == port else usual)
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.home / ".lock"), progress("Starting Neo4j"):
            if not self._process():
                self._configure(port, browser_port)
                if not (self.home / "data" / "dbms" / "auth.ini").exists():
                    self._set_password(java, password)
                self._launch(java, port, browser_port)
        return self.status()

    def stop(self) -> ServerStatus:
        """Stop the server if it is running, and wait until it has. Its data stay.

        Returns:
            The server's status.

        Raises:
            StoreError: The server is another user's, or takes too long to shut down.

        Examples:
            >>> project.server.stop()
        """
        if process := self._process():
            with progress("Stopping Neo4j"):
                try:
                    process.terminate()
                except psutil.AccessDenied as error:
                    raise StoreError(
                        f"Neo4j (process {process.pid}) is another user's; ask them to stop it."
                    ) from error
                deadline = time.monotonic() + _STOP_SECONDS
                while self._process():
                    if time.monotonic() > deadline:
                        raise StoreError(f"Neo4j (process {process.pid}) is still shutting down; see {self._logs}.")
                    time.sleep(0.1)
        return self.status()

    def _state(self) -> dict[str, Any]:
        return dict(json.loads(self._state_file.read_text())) if self._state_file.exists() else {}

    def _process(self) -> psutil.Process | None:
        """The server's process. Numbers are used again, and a copy of the workspace has the original's, so it must
        have been started in this very folder, whatever that was called then."""
        try:
            process = psutil.Process(self._state()["pid"])
            arguments = process.cmdline()
            if f"--home-dir={self.home.resolve()}" in arguments:
                return process
            if _MAIN_CLASS not in arguments:
                return None
            # A process's working folder follows a rename, and is gone after a move to another disk.
            folder = Path(process.cwd())
            return process if not folder.exists() or folder.samefile(self.home) else None
        except KeyError, psutil.Error:
            return None

    def _require_own_home(self) -> None:
        """Starting writes settings and a password, which must not replace those of a Neo4j that the user set up."""
        is_ours = self._state_file.exists() or (self.home / "conf" / "own.conf").exists()
        if not is_ours and any(path.is_file() for path in self.home.rglob("[!.]*")):
            raise StoreError(f"{self.home} holds files that are not MODA's; choose another workspace with -w.")

    def _configure(self, port: int, browser_port: int) -> None:
        settings = {
            "server.default_listen_address": _HOST,
            "server.bolt.listen_address": f"{_HOST}:{port}",
            "server.bolt.advertised_address": f"{_HOST}:{port}",
            "server.http.listen_address": f"{_HOST}:{browser_port}",
            "server.http.advertised_address": f"{_HOST}:{browser_port}",
            "server.https.enabled": "false",
            # By default LOAD CSV could read the whole home, password file included.
            "server.directories.import": "import",
            "server.memory.pagecache.size": "512m",
            "dbms.security.auth_enabled": "true",
            "dbms.security.procedures.unrestricted": "gds.*",
            "dbms.usage_report.enabled": "false",
            "client.allow_telemetry": "false",
            "db.tx_log.rotation.retention_policy": "256M size",
        }
        for folder in ("conf", "import", "logs", "plugins"):
            (self.home / folder).mkdir(exist_ok=True)
        (own_file := self.home / "conf" / "own.conf").touch()
        for jar in gds_jars():
            shutil.copyfile(jar, self.home / "plugins" / jar.name)
        own = own_file.read_text()
        # Neo4j refuses a setting that is given twice.
        taken = {line.partition("=")[0].strip() for line in own.splitlines()}
        lines = [f"{key}={value}\n" for key, value in settings.items() if key not in taken]
        (self.home / "conf" / "neo4j.conf").write_text(
            "# Written at every start. Put your settings in own.conf.\n" + "".join(lines) + own
        )

    def _set_password(self, java: list[str], password: str | None) -> None:
        self._password_file.unlink(missing_ok=True)
        if password is None:
            password = secrets.token_hex(16)
            self._password_file.touch(mode=0o600)
            self._password_file.write_text(password)
        # Given in a file, the password stays out of the process list.
        with tempfile.TemporaryDirectory(dir=self.home) as folder:
            quoted = password.replace("\\", "\\\\").replace('"', '\\"')
            (arguments := Path(folder, "arguments")).write_text(f'dbms\nset-initial-password\n--\n"{quoted}"\n')
            outcome = subprocess.run(
                [*java, "org.neo4j.cli.AdminTool", f"@{arguments}"],
                env=os.environ | {"NEO4J_HOME": str(self.home), "NEO4J_CONF": str(self.home / "conf")},
                capture_output=True,
                text=True,
                check=False,
            )
        if outcome.returncode:
            raise StoreError(f"Neo4j's password could not be set: {outcome.stderr.replace(password, '***').strip()}")

    def _launch(self, java: list[str], port: int, browser_port: int) -> None:
        home = self.home.resolve()
        with (self._logs / "console.log").open("w") as log:
            process = subprocess.Popen(
                [*java, _MAIN_CLASS, f"--home-dir={home}", f"--config-dir={home / 'conf'}"],
                env={key: value for key, value in os.environ.items() if key != "NEO4J_PASSWORD"},
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self._state_file.write_text(json.dumps({"pid": process.pid, "port": port, "browser_port": browser_port}))
        deadline = time.monotonic() + _START_SECONDS
        while not (_is_listening(port) and _is_listening(browser_port)):
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                raise StoreError(f"Neo4j did not start; the files in {self._logs} say why.")
            time.sleep(0.2)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _choose_port(asked: int | None, usual: int) -> int:
    """The port asked for; or else the usual one, and if that is taken any free one."""
    for port in [asked] if asked else [usual, 0]:
        try:
            with socket.create_server((_HOST, port)) as probe:
                return int(probe.getsockname()[1])
        except OSError:
            continue
    raise StoreError(f"Port {asked} is in use; choose another with --port, or leave the choice to MODA.")
