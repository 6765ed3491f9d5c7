"""The restaurant's own row."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from edge.core import clock
from edge.core.money import Currency
from edge.core.settings import Settings, now
from edge.db import Tx, values


def insert(tx: Tx, settings: Settings, secret: bytes) -> None:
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
    values.insert(tx, "restaurant", row)


def settings(tx: Tx) -> Settings:
    row = tx.execute("SELECT * FROM restaurant").fetchone()
    return Settings(
        Currency(row["currency"], row["decimals"]),
        ZoneInfo(row["timezone"]),
        row["day_starts_hour"],
        row["store"],
        row["region"],
        row["name"],
    )


def renew(tx: Tx, secret: bytes) -> None:
    tx.execute("UPDATE restaurant SET secret = ?, store = NULL, backed_up_at = NULL", [secret])


def set_names(tx: Tx, store: str | None, region: str | None) -> None:
    tx.execute("UPDATE restaurant SET store = ?, region = ?", [store, region])
    setup_changed(tx)


def set_name(tx: Tx, name: str | None) -> None:
    tx.execute("UPDATE restaurant SET name = ?", [name])
    setup_changed(tx)


def origins(tx: Tx) -> tuple[str, ...]:
    (text,) = tx.execute("SELECT origins FROM restaurant").fetchone()
    return values.from_json(text, tuple[str, ...])


def set_origins(tx: Tx, allowed: tuple[str, ...]) -> None:
    tx.execute("UPDATE restaurant SET origins = ?", [values.json_text(allowed)])
    setup_changed(tx)


def created_at(tx: Tx) -> datetime:
    return datetime.fromisoformat(tx.execute("SELECT created_at FROM restaurant").fetchone()[0])


def backed_up_at(tx: Tx) -> datetime | None:
    return values.optional_time(tx.execute("SELECT backed_up_at FROM restaurant").fetchone()[0])


def set_backed_up_at(tx: Tx, moment: datetime) -> None:
    tx.execute("UPDATE restaurant SET backed_up_at = ?", [values.time_text(moment)])


def clock_behind(tx: Tx) -> timedelta:
    return timedelta(seconds=tx.execute("SELECT clock_behind_s FROM restaurant").fetchone()[0])


def set_clock_behind(tx: Tx, behind: timedelta) -> None:
    tx.execute("UPDATE restaurant SET clock_behind_s = ?", [round(behind.total_seconds())])


def secret(tx: Tx) -> bytes:
    return bytes(tx.execute("SELECT secret FROM restaurant").fetchone()[0])


def setup_version(tx: Tx) -> int:
    return int(tx.execute("SELECT setup_version FROM restaurant").fetchone()[0])


def setup_changed(tx: Tx) -> None:
    """Tell a running appliance to load the menu, rules, devices, experiments and model again."""
    tx.execute("UPDATE restaurant SET setup_version = setup_version + 1")


def behind(tx: Tx) -> timedelta:
    return timedelta() if clock.is_synchronised() else clock_behind(tx)


def corrected_now(tx: Tx) -> datetime:
    """For a command, which hears no device itself."""
    return now() + behind(tx)


def to_review(tx: Tx) -> list[str]:
    """What a manager must check after a restore or a repair, until one of them confirms."""
    return values.from_json(tx.execute("SELECT to_review FROM restaurant").fetchone()[0], list[str])


def ask_for_review(tx: Tx, *sentences: str) -> None:
    set_to_review(tx, list(dict.fromkeys([*to_review(tx), *sentences])))


def set_to_review(tx: Tx, sentences: list[str]) -> None:
    tx.execute("UPDATE restaurant SET to_review = ?", [values.json_text(sentences)])
    setup_changed(tx)
