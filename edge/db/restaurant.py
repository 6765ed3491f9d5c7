"""The restaurant's own row."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlite_utils import Database

from edge.core import clock
from edge.core.money import Currency
from edge.core.settings import Settings, now
from edge.db import values


def insert(db: Database, settings: Settings, secret: bytes) -> None:
    row = {
        "currency": settings.currency.code,
        "decimals": settings.currency.decimals,
        "timezone": settings.zone.key,
        "day_starts_hour": settings.day_starts_hour,
        "created_at": values.time_text(now()),
        "secret": secret,
        "setup_version": 0,
        "name": settings.name,
    }
    values.insert(db, "restaurant", row)


def settings(db: Database) -> Settings:
    row = db.execute("SELECT * FROM restaurant").fetchone()
    return Settings(
        Currency(row["currency"], row["decimals"]),
        ZoneInfo(row["timezone"]),
        row["day_starts_hour"],
        row["store"],
        row["region"],
        row["name"],
    )


def renew(db: Database, secret: bytes) -> None:
    db.execute("UPDATE restaurant SET secret = ?, store = NULL, backed_up_at = NULL", [secret])


def set_names(db: Database, store: str | None, region: str | None) -> None:
    db.execute("UPDATE restaurant SET store = ?, region = ?", [store, region])
    setup_changed(db)


def set_name(db: Database, name: str | None) -> None:
    db.execute("UPDATE restaurant SET name = ?", [name])
    setup_changed(db)


def origins(db: Database) -> tuple[str, ...]:
    return values.from_json(
        db.execute("SELECT origins FROM restaurant").fetchone()[0], tuple[str, ...]
    )


def set_origins(db: Database, allowed: tuple[str, ...]) -> None:
    db.execute("UPDATE restaurant SET origins = ?", [values.json_text(allowed)])
    setup_changed(db)


def backed_up_at(db: Database) -> datetime | None:
    return values.optional_time(db.execute("SELECT backed_up_at FROM restaurant").fetchone()[0])


def set_backed_up_at(db: Database, moment: datetime) -> None:
    db.execute("UPDATE restaurant SET backed_up_at = ?", [values.time_text(moment)])


def clock_behind(db: Database) -> timedelta:
    return timedelta(seconds=db.execute("SELECT clock_behind_s FROM restaurant").fetchone()[0])


def set_clock_behind(db: Database, behind: timedelta) -> None:
    db.execute("UPDATE restaurant SET clock_behind_s = ?", [round(behind.total_seconds())])


def secret(db: Database) -> bytes:
    return bytes(db.execute("SELECT secret FROM restaurant").fetchone()[0])


def setup_version(db: Database) -> int:
    return int(db.execute("SELECT setup_version FROM restaurant").fetchone()[0])


def setup_changed(db: Database) -> None:
    """Tell a running appliance to load the menu, rules, devices, experiments and model again."""
    db.execute("UPDATE restaurant SET setup_version = setup_version + 1")


def behind(db: Database) -> timedelta:
    return timedelta() if clock.is_synchronised() else clock_behind(db)


def corrected_now(db: Database) -> datetime:
    """For a command, which hears no device itself."""
    return now() + behind(db)
