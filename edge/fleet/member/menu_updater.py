"""From a menu's manifest to the store's menu: fetching the parts that the store lacks."""

import logging
from collections.abc import Generator
from datetime import date

from msgspec.structs import replace

from edge.core.errors import BadInput
from edge.db import Tx, restaurant
from edge.fleet import manifests
from edge.fleet.link import Link
from edge.fleet.manifests import ReleaseManifest
from edge.fleet.member import chain_menu
from edge.fleet.member.membership import ACCEPTED_MENU, DISHES, OwnEdition
from edge.fleet.member.updater import Updater
from edge.fleet.menu_parts import Edition, Entry, Part, PhotoList, Schedule, unpack
from edge.fleet.reports import ReleaseState, Report
from edge.fleet.tracks import Track
from edge.menu.model.chain.terms import Held, Variation, varied
from edge.menu.sql import chain, photos
from edge.menu.sql.chain import StoredHeld

log = logging.getLogger(__name__)


class MenuUpdater(Updater):
    track, folder = Track.MENU, "incoming-menu"
    _fetching: Generator[Part, bytes, None] | None = None  # it names a part, and is sent its data
    _part: Part

    def _advance(self, link: Link, manifest: ReleaseManifest) -> None:
        try:
            if self._fetching is None:
                self._fetching = self._take(manifest)
                self._part = next(self._fetching)
            while data := self._fetched(link, _naming(manifest, self._part)):
                self._part = self._fetching.send(data)
        except StopIteration:
            self._fetching = None
        except Exception:
            self._fetching = None
            raise

    def _drop(self) -> None:
        self._fetching = None

    def _accepted_id(self, tx: Tx) -> str | None:
        return accepted.sha256 if (accepted := ACCEPTED_MENU.get(tx)) else None

    def _on_accepted(self, tx: Tx) -> Report | None:
        if not (accepted := ACCEPTED_MENU.get(tx)):
            return None
        if accepted.failure:
            return Report.of(accepted.release, ReleaseState.FAILED, accepted.failure)
        if accepted.next_day:
            return Report(accepted.release, ReleaseState.READY, f"it starts on {accepted.next_day}")
        return Report(accepted.release, ReleaseState.SERVING)

    def _take(self, manifest: ReleaseManifest) -> Generator[Part, bytes, None]:
        schedule = unpack((yield Part(manifest.size, manifest.sha256, manifest.chunks)), Schedule)
        *earlier, last = entries = schedule.from_today(today := self._fleet.today)
        with self._db.read() as tx:
            in_force = accepted.edition if (accepted := ACCEPTED_MENU.get(tx)) else None
        lacking = [e for e in earlier if not (e.is_due(today) and e.edition.sha256 == in_force)]
        editions = []
        for entry in (*lacking, last):
            editions.append((yield from self._own_edition(entry)))
        self._commit(manifest, editions, entries[0].from_day)

    def _own_edition(self, entry: Entry) -> Generator[Part, bytes, OwnEdition]:
        edition = unpack((yield entry.edition), Edition)
        with self._db.read() as tx:
            settings = restaurant.settings(tx)
        variations, sent, own = [], edition.currency, settings.currency
        for part in edition.variations_for(self._id, settings.region):
            variations.append(unpack((yield part), Variation))
        whole = edition.menu((yield from self._dishes(edition.dishes)))
        if not (menu := varied(whole, sent, own, variations)).items and sent != own:
            raise BadInput(
                "menu_in_other_currency",
                "its prices are like {sent}, and this store's like {own}; give it own prices",
                sent=sent.format(0),
                own=own.format(0),
            )
        yield from self._store_photos(edition.photos, menu.photos)
        held = StoredHeld.of(Held(menu, edition.rules, edition.open))
        left_out = frozenset(whole.items.keys() - menu.items.keys())
        return OwnEdition(entry.edition.sha256, entry.from_day, held, edition.experiments, left_out)

    def _dishes(self, part: Part) -> Generator[Part, bytes, bytes]:
        with self._db.read() as tx:
            if (kept := DISHES.get(tx)) and manifests.digest(kept) == part.sha256:
                return kept
        data = yield part
        with self._db.write() as tx:
            DISHES.put(tx, data)
        return data

    def _store_photos(self, listing: Part, wanted: frozenset[str]) -> Generator[Part, bytes, None]:
        """Each as it comes, so that a slow link need not start again."""
        with self._db.read() as tx:
            if not (missing := wanted - photos.ids(tx)):
                return
        with self._db.write() as tx:
            chain.PHOTOS.put(tx, wanted.union(chain.PHOTOS.get(tx) or ()))
        parts = unpack((yield listing), PhotoList)
        for id in sorted(missing & parts.keys()):
            jpeg = yield parts[id]
            with self._db.write(background=True) as tx:
                photos.put(tx, id, jpeg)

    def _commit(
        self, manifest: ReleaseManifest, editions: list[OwnEdition], first_day: date | None
    ) -> None:
        today = self._fleet.today
        with self._db.write() as tx:
            self._raise_floor(tx, manifest)
            chain_menu.accept(tx, manifest.release, manifest.sha256, editions, today, first_day)
        log.info("Took release %s, menu %s", manifest.release, manifest.model)


def _naming(manifest: ReleaseManifest, part: Part) -> ReleaseManifest:
    """A part is fetched and checked as a whole model is."""
    named = replace(manifest, size=part.size, sha256=part.sha256, chunks=part.chunks)
    manifests.check_size(named, "menu")
    return named
