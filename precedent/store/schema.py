"""The catalog's tables. A test keeps the migrations equal to them."""

from datetime import UTC, datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

REVISION = "0001"
"""The newest migration. Knowing it here saves importing Alembic to open an archive that is up to date."""

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

Json = sa.JSON().with_variant(JSONB(), "postgresql")
# SQLite numbers rows by itself only in a column declared INTEGER, which holds 64 bits there.
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class _Moment(sa.TypeDecorator[datetime]):
    """Kept in UTC without a zone, which is all that SQLite can hold."""

    impl, cache_ok = sa.DateTime, True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


Moment = _Moment()


def _user(*, primary_key: bool = False, nullable: bool = False) -> sa.Column[str]:
    owner = sa.ForeignKey("users.name", ondelete="CASCADE")
    return sa.Column("user_name", sa.Text, owner, primary_key=primary_key, nullable=nullable)


def _case_id(*, primary_key: bool = True) -> sa.Column[str]:
    owner = sa.ForeignKey("cases.id", ondelete="CASCADE")
    return sa.Column("case_id", sa.Text, owner, primary_key=primary_key, nullable=False)


settings = sa.Table(
    "settings",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

cases = sa.Table(
    "cases",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("patient", sa.Text, nullable=False, index=True),
    sa.Column("name", sa.Text),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("analysis_version", sa.Integer, nullable=False),
    sa.Column("parts", sa.Integer, nullable=False),
    sa.Column("quality", sa.Double, nullable=False),
    sa.Column("age_months", sa.Double),
    sa.Column("sex", sa.Text),
    sa.Column("study_date", sa.Date),
    sa.Column("study_uid", sa.Text, index=True),
    sa.Column("generated", sa.Boolean, nullable=False),
    sa.Column("measurements", Json, nullable=False),
    sa.Column("traits", Json, nullable=False),
    sa.Column("flags", Json, nullable=False),
    sa.Column("clinical", Json, nullable=False),
    sa.Column("excluded", sa.Boolean, nullable=False),
    sa.Column("added", Moment, nullable=False, index=True),
    sa.Index(None, "kind", "added"),
)

# What a case can be looked up by: its file names, and the keyed hashes of its record and accession numbers.
handles = sa.Table(
    "handles",
    metadata,
    _case_id(),
    sa.Column("scheme", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, primary_key=True, index=True),
)

anatomies = sa.Table(
    "anatomies",
    metadata,
    _case_id(),
    sa.Column("npz", sa.LargeBinary, nullable=False),
)

renderings = sa.Table(
    "renderings",
    metadata,
    _case_id(),
    sa.Column("role", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("png", sa.LargeBinary, nullable=False),
)

columns = sa.Table(
    "clinical_columns",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("levels", Json, nullable=False),
)

models = sa.Table(
    "models",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("active", sa.Boolean, nullable=False),
    sa.Column("description", Json, nullable=False),
    sa.Column("npz", sa.LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# A row's views never change, and ids are never used twice, so an index file can say what it holds by
# naming its last row. The random stamp tells that row from its namesake in a restored or different catalog.
vectors = sa.Table(
    "vectors",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("model_id", Serial, sa.ForeignKey("models.id", ondelete="CASCADE"), nullable=False),
    _case_id(primary_key=False),
    sa.Column("stamp", sa.BigInteger, nullable=False),
    sa.Column("views", sa.LargeBinary, nullable=False),
    sa.Column("subclass", sa.Text),
    sa.Column("label", sa.Text),  # The case's class when it was embedded, by which to count those changed since.
    sa.UniqueConstraint("model_id", "case_id"),
    sa.Index(None, "case_id"),
    sa.Index(None, "model_id", "id"),
    sqlite_autoincrement=True,
)

predictors = sa.Table(
    "predictors",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("description", Json, nullable=False),
    sa.Column("doubt", Json, nullable=False),
    sa.Column("npz", sa.LargeBinary, nullable=False),
)

folders = sa.Table(
    "folders",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("visit", Json, nullable=False),
)

refusals = sa.Table(
    "refusals",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text),
    sa.Column("study_uid", sa.Text),
    sa.Column("series_uid", sa.Text),
    sa.Column("mrn", sa.Text),  # Its keyed hash, by which to erase it with its patient.
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("day", sa.Date, nullable=False),
)

# What users changed in a case.
edits = sa.Table(
    "edits",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    _case_id(primary_key=False),
    sa.Column("at", Moment, nullable=False),
    sa.Column("author", sa.Text, nullable=False),
    sa.Column("field", sa.Text, nullable=False),
    sa.Column("old", sa.Text),
    sa.Column("new", sa.Text),
    sa.Index(None, "case_id"),
)

users = sa.Table(
    "users",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text),
)

# Sessions, API tokens and one-time links, by the hashes of their secrets. The first link of all has no user yet.
passes = sa.Table(
    "passes",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    _user(nullable=True),
    sa.Column("purpose", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("expires", Moment, nullable=False),
    sa.Column("used", Moment, nullable=False),
)

shortlists = sa.Table(
    "shortlists",
    metadata,
    _user(primary_key=True),
    _case_id(),
    sa.Column("added", Moment, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
)

# The audit trail outlives users and cases, so it names them without referring to their rows.
events = sa.Table(
    "events",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("at", Moment, nullable=False),
    sa.Column("user_name", sa.Text, nullable=False, index=True),
    sa.Column("address", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
)

sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("event_id", Serial, sa.ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("case_id", sa.Text, primary_key=True, index=True),
    sa.Column("patient", sa.Text, nullable=False, index=True),
)

peers = sa.Table(
    "peers",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("settings", Json, nullable=False),
    sa.Column("progress", Json, nullable=False),
)

# The series that need not be fetched again unless they grow, by the keyed hashes of their UIDs.
fetched = sa.Table(
    "fetched",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("images", sa.Integer, nullable=False),
    sa.Column("gave_case", sa.Boolean, nullable=False),
)

failures = sa.Table(
    "failures",
    metadata,
    sa.Column("peer", sa.Text, sa.ForeignKey("peers.name", ondelete="CASCADE"), primary_key=True),
    sa.Column("study_uid", sa.Text, primary_key=True),
    sa.Column("mrn", sa.Text),
    sa.Column("rule", Json, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("nights", sa.Integer, nullable=False),
    sa.Column("day", sa.Date, nullable=False),
)

# Keyed hashes of those who must not come in: the erased, and those who have opted out.
bars = sa.Table(
    "bars",
    metadata,
    sa.Column("scheme", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, primary_key=True),
)

aliases = sa.Table(
    "aliases",
    metadata,
    sa.Column("patient", sa.Text, primary_key=True),
    sa.Column("becomes", sa.Text, nullable=False),
)
