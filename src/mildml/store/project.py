"""Opening a project: its folder, its format version, transactions and settings."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, Self

from mildml.errors import MildMLError

FORMAT = 2
DATABASE = "project.sqlite"
DEFAULT_PROJECT = Path("mildml-project")
_APPLICATION_ID = int.from_bytes(b"MiML")
_BUSY_SECONDS = 120
_SECONDS_FOR_THE_LOCK = 0.5  # `is_busy` holds it for a moment
_OLDEST_SQLITE = (3, 35)  # for RETURNING
_CACHE_KIB = 65_536  # at most; the default of 2,000 holds no index of a large project

_probing = Lock()  # or one thread's `is_busy` would take another's for a job

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def among(column: str, ids: Iterable[int] | None) -> str:
    """An SQL condition that keeps the rows with these ids, or all rows for None."""
    return "1" if ids is None else f"{column} IN ({','.join(str(int(id)) for id in ids)})"


class Project:
    """One connection to a project's database, for one thread."""

    def __init__(self, folder: Path | str = DEFAULT_PROJECT, *, create: bool = False) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise MildMLError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and mildml needs "
                f"{'.'.join(map(str, _OLDEST_SQLITE))} or later. Use a newer build of Python."
            )
        self.folder = Path(folder)
        file = self.folder / DATABASE
        if create and not file.exists():
            self._make_private(file)
        if not file.is_file():
            raise self._absent()
        self.db = sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        try:
            self._prepare(create)
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, on one snapshot. An inner transaction joins the outer one."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.db:
            yield

    @contextmanager
    def alone(self, seconds: float = _SECONDS_FOR_THE_LOCK) -> Iterator[None]:
        """Keep out other long jobs. Review answers still get in."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / "job.lock", mode=0o600)
        try:
            lock.acquire(timeout=seconds)
        except Timeout:
            raise MildMLError(
                f"Another mildml job is working on {self.folder}. Try again when it has finished."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def is_busy(self) -> bool:
        """Whether a long job, such as `mildml name`, is working on the project."""
        try:
            with _probing, self.alone(0):
                return False
        except MildMLError:
            return True

    def run_script(self, name: str) -> None:
        """Run a file of SQL in the present transaction, which `executescript` would end."""
        statement = ""
        for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines(True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.db.execute(statement)
                statement = ""

    def create_tables(self) -> None:
        self.run_script("schema.sql")
        self.run_script("search.sql")

    def setting(self, key: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM setting WHERE key = ?", (key,)).fetchone()
        return default if row is None else json.loads(row[0])

    def remember(self, **settings: object) -> None:
        # Escaped to ASCII, because a folder's name need not be valid Unicode.
        rows = [(key, json.dumps(value)) for key, value in settings.items()]
        self.db.executemany("REPLACE INTO setting VALUES (?, ?)", rows)

    @property
    def root(self) -> Path:
        """The folder of photos."""
        root = self.setting("root")
        if root is None:
            raise self._absent()
        return Path(root)

    def _absent(self) -> MildMLError:
        return MildMLError(
            f"There is no project in {self.folder}. "
            "Run `mildml name PHOTOS` first, or point to one with --project."
        )

    def _make_private(self, file: Path) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self.folder.iterdir()):
            self.folder.chmod(0o700)
        file.touch(mode=0o600)  # SQLite gives its journal the same mode.

    def _prepare(self, create: bool) -> None:
        application, version, tables = self.db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            raise MildMLError(f"{self.folder / DATABASE} is not ours. Choose another --project.")
        if version > FORMAT:
            raise MildMLError(
                f"{self.folder} has format {version}, from a newer mildml; "
                f"this one reads up to format {FORMAT}. Upgrade mildml."
            )
        if not tables and not create:
            raise self._absent()
        # Temporary tables, and the copy that VACUUM makes, would go to the system's folder.
        self.db.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
        self.db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        if version < FORMAT:
            self._bring_up_to_date()
        self.db.execute("PRAGMA foreign_keys = ON")

    def _bring_up_to_date(self) -> None:
        """In one transaction, so that a kill leaves the database as it was."""
        with self.alone():
            self.db.execute("PRAGMA journal_mode = WAL")
            with self.transaction():
                (version,) = self.db.execute("PRAGMA user_version").fetchone()
                if version == 0:
                    self.create_tables()
                elif version == 1:
                    from mildml.store.format_1 import migrate

                    migrate(self)
                self.db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self.db.execute(f"PRAGMA user_version = {FORMAT}")
