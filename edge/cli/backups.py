"""`maitre backup`, `maitre restore` and `maitre recovery-key`."""

import io
import os
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import click

from edge.access import sql as access_sql
from edge.cli import jobs, options
from edge.cli.messages import worded
from edge.core.errors import BadInput
from edge.core.wording import Notice, counted, printable
from edge.db import Db, restaurant
from edge.fleet.office import database as office
from edge.importing.menu.summaries import menu_size
from edge.menu.sql import menus
from edge.reports.status import status
from edge.sales.sql import sales
from edge.system.backup import archive, restoring, sealing, taking
from edge.system.backup import recovery_key as keys

_QUESTION = """Does this box replace the one that the backup came from, or is it a new store?
  replace    Its tablets, logins and place in the fleet carry on here.
  new-store  Menu, rules, history and model only. The other box carries on as it is."""


@click.command()
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write this file.")
@click.option(
    "--to",
    "places",
    multiple=True,
    type=click.Path(readable=False, path_type=Path),
    help="Add a numbered backup to this folder. Repeat for more.",
)
@click.option("--keep", type=click.IntRange(1), default=14, help="In each folder. Default: 14.")
@options.data
def backup(out: Path | None, places: list[Path], keep: int, folder: Path) -> None:
    """Save everything into one file, also while serving. Its secrets are sealed."""
    if bool(out) == bool(places):
        raise click.UsageError("give either --out FILE or --to FOLDER")
    options.require_writable(out, "--out")
    archive.require_databases(folder)
    work = partial(taking.back_up, folder, out, places, keep, keys.current(folder))
    jobs.perform(folder, "Making a backup", work, partial(_show_outcome, folder))
    if out:
        _give_to_whoever_ran_sudo(out)


def _show_outcome(folder: Path, result: list[Notice]) -> None:
    """The key is no part of the result, which is stored."""
    for line in result:
        click.echo(worded(line), err=line.code == "backup_left_unsealed")
    if result and (reminder := keys.reminder(folder, _may_show_key(folder))):
        click.echo(worded(reminder))


def _give_to_whoever_ran_sudo(file: Path) -> None:
    """In their own folder, or they could not copy it."""
    folder = file.parent.stat()
    if str(folder.st_uid) == os.environ.get("SUDO_UID"):
        with suppress(PermissionError):
            os.chown(file, folder.st_uid, folder.st_gid, follow_symlinks=False)


def _may_show_key(folder: Path) -> bool:
    """To a person at a terminal, or if it would be lost otherwise. Never in the journal."""
    return sys.stdout.isatty() or not (keys.known(folder) or _goes_to_the_journal())


def _goes_to_the_journal() -> bool:
    """As systemd.exec(5) says to tell."""
    stream = os.fstat(1)
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"


@click.command(name="recovery-key")
@click.option("--new", is_flag=True, help="Seal backups under a new key from now on.")
@click.option("--saved", is_flag=True, help="Say that you have a copy, which ends the reminders.")
@options.data
def recovery_key(new: bool, saved: bool, folder: Path) -> None:
    """Print the key that opens the secrets in this box's backups."""
    archive.require_databases(folder)
    key = keys.renew(folder) if new else keys.current(folder)
    if not keys.known(folder):
        raise click.ClickException(
            f"{folder} cannot store a key; `maitre backup` shows one for its backup"
        )
    if saved:
        keys.note_saved(folder)
    click.echo(key)
    click.echo(keys.KEEP_IT, err=True)


@click.command()
@click.argument("file", type=click.Path(True, path_type=Path))
@click.option("--replace", is_flag=True, help="This box takes over the old one's identity.")
@click.option("--new-store", is_flag=True, help="Without its devices, logins and fleet.")
@click.option("--secrets-only", is_flag=True, help="Only what the recovery key seals.")
@click.option("--check", is_flag=True, help="Only verify it, and say what it holds.")
@click.option(
    "--recovery-key-file",
    "key_file",
    type=click.File("rb"),
    help="For a backup from another card. `-` is standard input.",
)
@options.data
def restore(
    file: Path,
    replace: bool,
    new_store: bool,
    secrets_only: bool,
    check: bool,
    key_file: IO[bytes] | None,
    folder: Path,
) -> None:
    """Verify a backup, then bring it back. For a folder of them, the newest sound one."""
    if (chosen := replace + new_store + secrets_only) > 1:
        raise click.UsageError("give only one of --replace, --new-store and --secrets-only")
    if not (chosen or check or sys.stdin.isatty()):
        raise click.UsageError(f"give --replace or --new-store.\n{_QUESTION}")
    key = keys.read(key_file) if key_file else None
    if not check:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with restoring.verified(file, Path(tempfile.gettempdir()) if check else folder) as found:
        _describe(found)
        if check:
            _describe_secrets(sealing.unseal(found.staged, folder, key))
            return
        if not chosen:
            choices = click.Choice(["replace", "new-store"])
            new_store = click.prompt(f"\n{_QUESTION}\nThis box", type=choices) == "new-store"
        if not (key or new_store) and _has_a_person():
            key = _ask_for_key(found.staged, folder)
        if secrets_only:
            sealing.restore_secrets(found.staged, folder, key)
            click.echo("Restored its secrets, and nothing else.")
        else:
            _report(restoring.restore(found, folder, new_store, options.account(), key), new_store)


def _has_a_person() -> bool:
    """A script may inherit a terminal to read from, while nobody sees what is asked."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def _ask_for_key(staged: Path, folder: Path) -> str | None:
    while sealing.unseal(staged, folder, None).still_sealed:
        question = "Its recovery key, or nothing to go on without its secrets"
        if not (typed := click.prompt(question, default="", show_default=False)):
            break
        try:
            return sealing.unseal(staged, folder, keys.read(io.BytesIO(typed.encode()))).new_key
        except BadInput as error:
            click.echo(f"Error: {worded(error.notice)}", err=True)
    return None


def _report(result: restoring.Restored, is_new_store: bool) -> None:
    if result.quarantine:
        click.echo(f"What was here before is in {result.quarantine}.")
    if is_new_store:
        click.echo("Restored as a new store. Next: maitre setup-code, then pair its screens.")
        return
    click.echo("Restored.")
    if why := result.why_not_kept:
        click.echo(f"Nothing was kept of the database that was here, since {worded(why)}.")
    if result.kept is not None:
        click.echo("Devices, logins and sign-ins are as they were a moment ago.")
    if result.kept:
        click.echo("Kept from since the backup:")
    for phrase in result.kept or ():
        click.echo(f"  {printable(phrase)}")
    if result.to_do and result.kept is None:
        click.echo("Everyone is signed out of the console.")
    for sentence in result.to_do:
        click.echo(printable(sentence))


def _describe_secrets(found: sealing.Unsealed) -> None:
    if found.still_sealed:
        click.echo("Its secrets are sealed under a recovery key that this box does not have.")
    elif found.new_key:
        click.echo("The recovery key opens its secrets.")


def _describe(found: restoring.Verified) -> None:
    for problem in found.passed_over:
        click.echo(f"Passed over: {worded(problem)}.", err=True)
    click.echo(f"{found.source} is sound.")
    if office.is_only_office(found.staged):
        also = ", and its console with the chain's menu" * found.has_restaurant
        click.echo(f"It holds head office's releases and collected sales{also}.")
        return
    with Db(found.staged) as db, db.read() as tx:
        settings, held, last = restaurant.settings(tx), status(db), sales.last_upload(tx)
        paired = counted(len(access_sql.devices_by_token_hash(tx)), "paired device")
        name = printable(settings.name or settings.store or "A restaurant")
        click.echo(f"{name}: {menu_size(menus.current(tx))}; {paired}.")
    sold = f"{counted(held.sessions.count, 'session')} and {counted(held.orders.count, 'order')}"
    until = f", uploaded until {settings.to_local(last):%-d %B %Y at %H:%M}" if last else ""
    click.echo(f"{sold}{until}. Model: {held.model or 'none'}.")
    if found.lost_model():
        click.echo("That model's file was damaged, so install or train it again.", err=True)
