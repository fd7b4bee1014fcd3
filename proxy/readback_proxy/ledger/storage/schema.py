"""The ledger's tables, the migrations between its formats, and opening it.

`events` and `blobs` are the record, and a migration never rewrites them. Every other table but `meta`, `cursors`,
`sidecars` and `parked` is a projection, which `projections.rebuild` can make again from those two. Never edit a
migration that was released: add one.
"""

import contextlib
import os
import secrets
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage.database import Connection, Home
from readback_proxy.ledger.storage.dialect import dialect_of

FILE = "ledger.sqlite3"
LOG = f"{FILE}-wal"
ERASED = "nil"  # the codec of a blob that was overwritten with zeros
# SQLite uses the index `keeping_events` only for a query that has exactly this condition.
RARE_TYPES = "type IN ('configured', 'erased', 'cut', 'trial_began', 'suppressed')"
APPLICATION_ID = 0x52444B42  # "RDBK"
OWN = "origin NOT IN (SELECT origin FROM sidecars)"  # true of an event that no sidecar sent
IS_UNSETTLED = "state IN ('open', 'acknowledged')"
FINDING_GROUP = "state, cause, kind, severity, layer, agent"  # the columns by which unsettled findings are counted

_TRANSACTION_TIMEOUT = 20  # seconds for which a hub that hangs in a transaction can hold up the others

_FORMAT_1 = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE cursors (name TEXT PRIMARY KEY, position INTEGER NOT NULL)",
    """CREATE TABLE events (
        position INTEGER PRIMARY KEY, origin TEXT NOT NULL, sequence INTEGER NOT NULL, type TEXT NOT NULL,
        subject TEXT NOT NULL, envelope TEXT NOT NULL, hash TEXT NOT NULL, arrived INTEGER,
        UNIQUE (origin, sequence))""",  # `arrived` is when a hub stored it, which may be much later
    "CREATE INDEX events_by_subject ON events (subject)",
    """CREATE TABLE blobs (
        position INTEGER NOT NULL, name TEXT NOT NULL, salt BLOB NOT NULL, codec TEXT NOT NULL, key_id TEXT,
        content BLOB NOT NULL, PRIMARY KEY (position, name))""",
    """CREATE INDEX keeping_events ON events (type, position)
        WHERE type IN ('configured', 'erased', 'cut', 'trial_began', 'suppressed')""",
    # Runs and patients appear in projections only as keyed hashes.
    """CREATE TABLE patients (
        patient BLOB NOT NULL, subject TEXT NOT NULL, PRIMARY KEY (patient, subject)) WITHOUT ROWID""",
    """CREATE TABLE writes (
        position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, run BLOB, verdict TEXT, open INTEGER NOT NULL)""",
    "CREATE INDEX writes_by_run ON writes (run, position) WHERE run IS NOT NULL",
    "CREATE INDEX unconfirmed_writes ON writes (verdict, position) WHERE verdict != 'confirmed'",
    "CREATE INDEX open_writes ON writes (open) WHERE open = 1",
    """CREATE TABLE findings (
        position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, severity TEXT NOT NULL,
        layer TEXT NOT NULL, agent TEXT NOT NULL, cause TEXT NOT NULL, urgency TEXT NOT NULL,
        state TEXT NOT NULL, run BLOB, agent_version TEXT NOT NULL, day INTEGER NOT NULL,
        review TEXT, reached TEXT)""",  # the last two hold a reviewer's latest answers
    "CREATE INDEX findings_by_run ON findings (run) WHERE run IS NOT NULL",  # for findings that have no write
    "CREATE INDEX findings_by_cause ON findings (cause)",
    "CREATE INDEX findings_by_state ON findings (state, cause, urgency, severity)",
    "CREATE INDEX paging_findings ON findings (state) WHERE state = 'open' AND severity = 'critical'",
    """CREATE TABLE finding_writes (
        write TEXT NOT NULL, finding TEXT NOT NULL, cleared TEXT, PRIMARY KEY (write, finding)) WITHOUT ROWID""",
    "CREATE INDEX writes_by_finding ON finding_writes (finding, cleared)",
    "CREATE TABLE runs (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, run BLOB, open INTEGER NOT NULL)",
    "CREATE INDEX runs_by_name ON runs (run, position)",
    "CREATE INDEX open_runs ON runs (open) WHERE open = 1",
    # Each run that names its task, with the first event that does.
    """CREATE TABLE task_runs (
        task BLOB NOT NULL, run BLOB NOT NULL, subject TEXT NOT NULL, position INTEGER NOT NULL,
        PRIMARY KEY (task, run)) WITHOUT ROWID""",
    "CREATE INDEX task_runs_by_position ON task_runs (position)",
    "CREATE TABLE run_reads (position INTEGER PRIMARY KEY, run BLOB NOT NULL)",
    "CREATE INDEX reads_by_run ON run_reads (run, position)",
    """CREATE TABLE tallies (
        day INTEGER NOT NULL, agent TEXT NOT NULL, agent_version TEXT NOT NULL, what TEXT NOT NULL,
        count INTEGER NOT NULL, PRIMARY KEY (day, agent, agent_version, what)) WITHOUT ROWID""",
    # For calibration: the verdicts on RiskAssessments and the outcomes, and each run's first read of each kind of data.
    "CREATE TABLE risks (position INTEGER PRIMARY KEY)",
    """CREATE TABLE run_inputs (
        run BLOB NOT NULL, data TEXT NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (run, data)) WITHOUT ROWID""",
    "CREATE INDEX run_inputs_by_position ON run_inputs (position)",
    # The writes that a finding about a conversation concerns.
    """CREATE TABLE finding_links (
        write TEXT NOT NULL, finding TEXT NOT NULL, PRIMARY KEY (write, finding)) WITHOUT ROWID""",
    # The rest is for hubs. `sequence` and `hash` are the end of what is stored; the others come from heartbeats.
    """CREATE TABLE sidecars (
        origin TEXT PRIMARY KEY, sequence INTEGER NOT NULL, hash TEXT NOT NULL, state TEXT NOT NULL,
        heard INTEGER NOT NULL, passed INTEGER NOT NULL, heartbeat TEXT NOT NULL)""",
    "CREATE INDEX sidecars_by_state ON sidecars (state, heard)",
    "CREATE INDEX sidecars_by_time ON sidecars (heard)",
    """CREATE TABLE parked (
        origin TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, arrived INTEGER NOT NULL,
        previous TEXT NOT NULL, salt BLOB NOT NULL, key_id TEXT, content BLOB NOT NULL,
        PRIMARY KEY (origin, first, last))""",
    # not yet answered
    "CREATE TABLE questions (id TEXT PRIMARY KEY, position INTEGER NOT NULL, sidecar TEXT NOT NULL)",
    "CREATE INDEX questions_by_sidecar ON questions (sidecar, position)",
    "CREATE TABLE presumed (write TEXT PRIMARY KEY, is_replaced INTEGER NOT NULL)",
    # A hub files the calls that a run made or has in its history. A sidecar files its corrected calls, by mark.
    """CREATE TABLE calls (
        position INTEGER NOT NULL, id TEXT NOT NULL, key BLOB NOT NULL, PRIMARY KEY (position, key)) WITHOUT ROWID""",
    "CREATE INDEX calls_by_key ON calls (key, position)",
)

# `chart`, `resource` and `card` are keyed hashes. `due` is in milliseconds, and the other times are in seconds.
_ORDERS = """TABLE orders (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, source TEXT NOT NULL, resource_type TEXT NOT NULL,
    outcome TEXT NOT NULL, agent TEXT NOT NULL, agent_version TEXT NOT NULL, placed_at INTEGER NOT NULL, run BLOB,
    chart BLOB, resource BLOB, card BLOB, due INTEGER, is_stat INTEGER NOT NULL, is_hubs INTEGER NOT NULL,
    milestones TEXT NOT NULL, signed_after INTEGER,
    first_outcome TEXT NOT NULL, decided_by INTEGER NOT NULL, followed_until INTEGER NOT NULL)"""
_FORMAT_2 = (
    f"CREATE {_ORDERS}",
    "CREATE INDEX orders_by_run ON orders (run, position) WHERE run IS NOT NULL",
    "CREATE INDEX orders_by_resource ON orders (resource) WHERE resource IS NOT NULL",
    "CREATE INDEX orders_by_card ON orders (card) WHERE card IS NOT NULL",
    "CREATE INDEX orders_by_time ON orders (placed_at)",
    "CREATE INDEX due_orders ON orders (is_hubs, is_stat, due) WHERE due IS NOT NULL",
    "CREATE INDEX followed_orders ON orders (chart, due) WHERE due IS NOT NULL",
)


def _create(db: Connection) -> None:
    for statement in _FORMAT_1:
        db.execute(dialect_of(db).definition(statement))
    if isinstance(db, sqlite3.Connection):
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    else:
        db.execute("CREATE TABLE readback_format AS SELECT 0 AS version")
    first = {
        "origin": (origin := new_origin()),
        "name": origin,
        "index_key": f"::{secrets.token_hex(32)}",
        "key_ids": "",
        "was_plain": "",
    }
    db.executemany("INSERT INTO meta VALUES (?, ?)", list(first.items()))


def _add_orders(db: Connection) -> None:
    for statement in _FORMAT_2:
        db.execute(dialect_of(db).definition(statement))


def new_origin() -> str:
    return secrets.token_hex(8)


Migration = Callable[[Connection], None]
MIGRATIONS: list[Migration] = [_create, _add_orders]  # step N makes schema version N


def migrate(db: Connection, migrations: Sequence[Migration]) -> None:
    """Commit each migration together with its version, so that after a crash the next start can go on."""
    mark = "PRAGMA user_version" if isinstance(db, sqlite3.Connection) else "UPDATE readback_format SET version"
    for version, step in list(enumerate(migrations, 1))[_version(db, len(migrations)) :]:
        with db:
            db.execute(dialect_of(db).begin_write)
            if _version(db, len(migrations)) < version:  # another hub may have migrated meanwhile
                step(db)
                db.execute(f"{mark} = {version}")


def open_for_writing(home: Home, unlock: Callable[[Connection], object]) -> Connection:
    """Open and migrate a ledger, whose folder the caller has locked. `unlock` may refuse it first."""
    db = _open_file(home) if isinstance(home, Path) else home.connect(_TRANSACTION_TIMEOUT)
    try:
        if version(db):
            unlock(db)
        if isinstance(home, Path):
            if db.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
                raise Problem(f"data_dir: the file system at {home} does not support SQLite's WAL; use a local disk")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA secure_delete = ON")
        migrate(db, MIGRATIONS)
    except BaseException:
        db.close()
        raise
    return db


def _open_file(folder: Path) -> Connection:
    path = folder / FILE
    if not path.exists():
        with contextlib.closing(in_memory()) as new:
            install_copy(new, folder)
    require(folder)
    if not os.access(path, os.R_OK | os.W_OK):  # SQLite would open it for reading, and say nothing
        os.close(os.open(path, os.O_RDWR))
    for existing in folder.glob(f"{FILE}*"):
        if existing.stat().st_mode & 0o077:
            existing.chmod(0o600)
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False, cached_statements=512)


def in_memory() -> sqlite3.Connection:
    """Return a new, empty ledger in memory."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    migrate(db, MIGRATIONS)
    return db


def install_copy(source: sqlite3.Connection, folder: Path) -> None:
    """Copy a database in as the folder's ledger. It is renamed once complete, so an empty file means damage."""
    partial = folder / "ledger.partial"
    try:
        os.close(os.open(partial, os.O_CREAT | os.O_TRUNC | os.O_RDWR, 0o600))  # SQLite's other files get this mode
        with contextlib.closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            source.backup(copy)
        partial.rename(folder / FILE)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def require(folder: Path) -> Path:
    """Return the path of a folder's ledger, or raise `Problem` if there is none."""
    try:
        if not (folder / FILE).stat().st_size:
            raise Problem(f"data_dir: the ledger in {folder} was emptied; `readback serve` or `hub` begins a new one")
    except (FileNotFoundError, NotADirectoryError) as error:
        raise Problem(
            f"data_dir: there is no ledger in {folder}; give the --data-dir of `readback serve` or `hub`"
        ) from error
    except OSError as error:
        raise Problem(f"data_dir: cannot read {folder} ({error.strerror}); run as the user who owns it") from error
    return folder / FILE


def open_for_reading(home: Home) -> Connection:
    """Open a ledger of any format, without changing it. `home` may also be a backup file."""
    db = connect_to_read(home if home.is_file() else require(home)) if isinstance(home, Path) else home.connect()
    try:
        if not (found := version(db)) and not isinstance(home, Path):
            raise Problem("database: it holds no ledger; give the --database of `readback hub`")
        if not found:
            raise Problem(f"data_dir: {home} holds no ledger; give the --data-dir of `readback serve` or `hub`")
        if found == 1:  # It has no orders, so an empty table, which only this connection sees, stands in for them.
            if isinstance(db, sqlite3.Connection):
                db.execute("PRAGMA temp_store = MEMORY")
            db.execute(dialect_of(db).definition(f"CREATE TEMP {_ORDERS}"))
    except BaseException:
        db.close()
        raise
    return db


def connect_to_read(path: Path) -> sqlite3.Connection:
    """Open a file read-only, even on a full or read-only disk, where SQLite cannot create its `-shm` file."""

    def connect(options: str) -> sqlite3.Connection:
        address = f"{path.resolve().as_uri()}?mode=ro{options}"
        db = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        try:
            db.execute("PRAGMA user_version")
        except BaseException:
            db.close()
            raise
        return db

    try:
        return connect("")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        wal = path.with_name(f"{path.name}-wal")
        return connect("&readonly_shm=1" if wal.exists() and wal.stat().st_size else "&immutable=1")


def version(db: Connection) -> int:
    """Return the ledger's format, or raise `Problem` if this release cannot read it."""
    return _version(db, len(MIGRATIONS))


def meta(db: Connection, name: str) -> str:
    return str(db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()[0])


def _version(db: Connection, newest: int) -> int:
    if isinstance(db, sqlite3.Connection):
        key, version = "data_dir", int(db.execute("PRAGMA user_version").fetchone()[0])
        is_empty = not db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone()
        if not is_empty and db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise Problem(f"data_dir: {FILE} is another program's database; choose another folder")
    else:
        marked = "SELECT 1 FROM pg_tables WHERE tablename = 'readback_format' AND schemaname = current_schema"
        is_ours = db.execute(marked).fetchone()
        key, version = "database", db.execute("SELECT version FROM readback_format").fetchone()[0] if is_ours else 0
    if version > newest:
        raise Problem(f"{key}: the ledger has format {version}, and this Readback knows {newest}; upgrade Readback")
    return version
