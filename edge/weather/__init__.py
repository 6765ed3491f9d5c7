"""The weather outside, past and present, which suggestions take into account."""
