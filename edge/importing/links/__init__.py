"""Live links to a till's own service. They only read, and feed the same ingest as files do."""
