"""Sessions and orders. Nothing here reads or writes."""
