"""The `choice` policy. docs/data-scientist/ordering.md explains it.

One tab says little about 300 positions, but each dish picked or passed over says a lot.
"""
