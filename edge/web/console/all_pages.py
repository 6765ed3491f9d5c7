"""All the pages."""

from edge.web.console import (
    backups,
    devices,
    entrance,
    experiments,
    imports,
    menu,
    menu_upload,
    rankings,
    reviews,
    sale,
    sales,
    screens,
    service,
    settings,
    system,
    today,
)

_CONSOLE = (
    today,
    service,
    sales,
    sale,
    imports,
    menu,
    menu_upload,
    rankings,
    experiments,
    reviews,
    devices,
    settings,
    system,
    backups,
)

pages = [page for area in (entrance, screens, *_CONSOLE) for page in area.pages]
