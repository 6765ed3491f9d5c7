"""The order of dishes within a category. Arrays in, arrays out."""
