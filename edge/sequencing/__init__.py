"""The ranking of dishes within each category: learning it, and serving it."""
