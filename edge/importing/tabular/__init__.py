"""Any table, as people save it: its rows, its header, and the dates and numbers in it."""
