"""What the kitchen and the bar see of the tables' orders: their screens and their printers."""
