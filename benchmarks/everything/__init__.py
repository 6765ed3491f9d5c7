"""Every command, console page and API call, at the usual size and at ten times that."""
