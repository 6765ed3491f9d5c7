"""Training for a whole chain: Spark makes the baskets, and Ray learns from them."""
