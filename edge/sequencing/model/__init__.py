"""The ranking policies. Arrays in, arrays out."""
