"""The one owner of the Neo4j driver: transactions that readers never see half of, and errors in plain words."""

import logging
import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import neo4j
from neo4j import exceptions

import moda_cypher
from moda_graph.stores.graph import READ_ONLY
from moda_graph.workspace.errors import FORMAT_VERSION, StoreError, require_known_format

State = dict[str, Any]
Transaction = neo4j.ManagedTransaction

_OLDEST_SERVER = (5, 26)  # for labels and types given as parameters
_WRITE_SECONDS = 600
_READ_ATTEMPTS = 20
_COMMIT_SECONDS, _PAUSE = 5, 0.02

# With no handler, Python would print each of the driver's retries above our one message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def run(transaction: Transaction | neo4j.Transaction, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
    """Run each statement of a file, which is in `neo4j/` unless it names its folder, and give the rows of the last."""
    rows = []
    for statement in moda_cypher.statements(name if "/" in name else f"neo4j/{name}"):
        used = {name: value for name, value in parameters.items() if re.search(rf"\${name}\b", statement)}
        # Not Result.data(), which walks through a file's content byte by byte.
        rows = [dict(record) for record in transaction.run(statement, used)]
    return rows


class Connection:
    """One database on one server. It connects on first use."""

    def __init__(self, uri: str, username: str, password: str | None, database: str | None) -> None:
        if "@" in uri:
            raise StoreError("The Neo4j address must not hold a login; set NEO4J_USERNAME and NEO4J_PASSWORD instead.")
        if not re.fullmatch(r"(bolt|neo4j)(\+s|\+ssc)?://.+", uri):
            raise StoreError(
                f"'{uri}' is not a Neo4j address; write it as bolt://HOST:7687, or with neo4j:// or neo4j+s://."
            )
        self.place = f"Neo4j at {uri}"
        self._uri, self._username, self._password, self.database = uri, username, password, database
        self._driver: neo4j.Driver | None = None
        self._waited_for: int | None = None  # the counter of a write that never said that it had ended

    def read[Result](self, work: Callable[[Transaction, State], Result]) -> Result:
        """Read in a transaction that refuses writes. Neo4j lets a reader see part of a commit, so whatever was read
        while the write counter moved is read again."""

        def attempt(transaction: Transaction) -> Result:
            for _ in range(_READ_ATTEMPTS):
                result = work(transaction, before := self._settled_state(transaction))
                if self._state(run(transaction, "state")).get("counter") == before.get("counter"):
                    return result
            raise StoreError(
                f"{self.place} kept changing while it was read; try again when others have finished writing."
            )

        with self.session() as session:
            return session.execute_read(attempt)

    def write[Result](self, work: Callable[[Transaction, State], Result]) -> Result:
        """Write in one transaction, after any other MODA writer has finished its own."""

        @neo4j.unit_of_work(timeout=_WRITE_SECONDS)
        def attempt(transaction: Transaction) -> tuple[Result, int]:
            state = self._state(run(transaction, "begin_write", format_version=FORMAT_VERSION, committing=True))
            return work(transaction, state), state["counter"]

        with self.session() as session:
            result, counter = session.execute_write(attempt)
            # The write stands even if this fails; readers then only wait a little.
            with (
                suppress(exceptions.Neo4jError, exceptions.DriverError),
                session.begin_transaction(timeout=_COMMIT_SECONDS) as ending,
            ):
                run(ending, "end_write", counter=counter)
        return result

    def add(self, work: Callable[[Transaction], object], check: Callable[[State], None]) -> None:
        """As `write`, but only the `check` and the commit wait their turn, so the work may overlap another's commit."""

        @neo4j.unit_of_work(timeout=_WRITE_SECONDS)
        def attempt(transaction: Transaction) -> None:
            work(transaction)
            check(self._state(run(transaction, "begin_write", format_version=FORMAT_VERSION, committing=None)))

        with self.session() as session:
            session.execute_write(attempt)

    def create_schema(self, name: str) -> None:
        """Schema changes cannot share a transaction with data."""
        with self.session() as session:
            session.execute_write(run, name)

    def is_aura(self) -> bool:
        """Whether this is Neo4j's hosted service, whose versions read `5.27-aura`."""
        with self.driver() as driver:
            return "aura" in driver.get_server_info().agent.lower()

    def close(self) -> None:
        if self._driver:
            self._driver.close()
            self._driver = None

    def _settled_state(self, transaction: Transaction) -> State:
        """The state, once the last commit has been applied whole, or its writer must have died."""
        deadline = time.monotonic() + _COMMIT_SECONDS
        while (state := self._state(run(transaction, "state"))).get("committing"):
            if state["counter"] == self._waited_for or time.monotonic() > deadline:
                self._waited_for = state["counter"]
                break
            time.sleep(_PAUSE)
        return state

    def _state(self, rows: list[dict[str, Any]]) -> State:
        state: State = rows[0]["state"] if rows else {}
        require_known_format(state.get("format_version", FORMAT_VERSION), self.place)
        return state

    def _connect(self) -> neo4j.Driver:
        driver = neo4j.GraphDatabase.driver(
            self._uri,
            auth=(self._username, self._password) if self._password else None,
            connection_timeout=10,
            connection_acquisition_timeout=20,
            max_transaction_retry_time=10,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
        try:
            # Unlike a transaction, this is not retried, so a wrong address or password is reported at once.
            product, _, version = driver.get_server_info().agent.partition("/")
            number = tuple(int(part) for part in version.split("-")[0].split(".")[:2] if part.isdigit())
            if number < _OLDEST_SERVER:
                raise StoreError(f"{self.place} is {product} {version}, and MODA needs 5.26 or later; upgrade it.")
        except BaseException:
            driver.close()
            raise
        return driver

    @contextmanager
    def session(self) -> Iterator[neo4j.Session]:
        with (
            self.driver() as driver,
            driver.session(database=self.database, bookmark_manager=driver.execute_query_bookmark_manager) as session,
        ):
            yield session

    @contextmanager
    def driver(self) -> Iterator[neo4j.Driver]:
        """The driver, with its errors put into words."""
        try:
            try:
                self._driver = self._driver or self._connect()
            except (exceptions.ConfigurationError, ValueError) as error:
                raise StoreError(
                    f"{self.place}: not a usable address ({error}); write it as bolt://HOST:7687."
                ) from error
            yield self._driver
        except exceptions.Neo4jError as error:
            raise StoreError(self._explain(error)) from error
        except exceptions.DriverError as error:
            if _is_untrusted(error):
                raise StoreError(
                    f"{self.place} has a certificate that this machine does not trust; name its authority's file in "
                    "SSL_CERT_FILE, or write +ssc for +s to encrypt without checking it."
                ) from error
            raise StoreError(
                f"{self.place} cannot be reached; check the address (Bolt's port is usually 7687) and that the server "
                "is running. `moda neo4j start` runs one here."
            ) from error

    def _explain(self, error: exceptions.Neo4jError) -> str:
        code = error.code or ""
        if "Unauthorized" in code or "AuthenticationRateLimit" in code:
            cause = f"refused the password of user '{self._username}'" if self._password else "needs a password"
            return f"{self.place} {cause}; set NEO4J_PASSWORD (and NEO4J_USERNAME, if it is not neo4j)."
        if "DatabaseNotFound" in code:
            return f"{self.place} has no database '{self.database}'; correct or unset NEO4J_DATABASE."
        if "AccessMode" in code:
            return READ_ONLY
        if limit := re.search(r"logical size limit of (\d+) (\w+)", error.message or ""):
            return (
                f"{self.place} holds at most {int(limit[1]):,} {limit[2]} on its plan, and this needs more; use a "
                "larger plan or `moda neo4j start`, build a graph from fewer sources, or drop runs."
            )
        return f"The query failed on {self.place}: {error.message}"


def _is_untrusted(error: BaseException | None) -> bool:
    """The driver gives the reason as the cause of a cause, or in a group with one error per address tried."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(_is_untrusted, error.exceptions))
    return isinstance(error, ssl.SSLCertVerificationError) or (error is not None and _is_untrusted(error.__cause__))
