"""The restaurant's own row."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from sqlite_utils import Database

from edge.restaurant.money import Currency
from edge.restaurant.settings import Settings, now
from edge.store import values


def insert(db: Database, settings: Settings, secret: bytes) -> None:
    row = {
        "currency": settings.currency.code,
        "decimals": settings.currency.decimals,
        "timezone": settings.zone.key,
        "day_starts_hour": settings.day_starts_hour,
        "created_at": values.time_text(now()),
        "secret": secret,
        "setup_version": 0,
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
    )


def set_names(db: Database, store: str | None, region: str | None) -> None:
    db.execute("UPDATE restaurant SET store = ?, region = ?", [store, region])
    setup_changed(db)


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
