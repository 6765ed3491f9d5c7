"""People's files in and out. An import reads all of a file, then stores all of it or nothing."""

from edge.core.wording import notice

DRY_RUN = notice("dry_run", "This was a dry run: nothing was stored.")
