"""Problems, incidents, receivers and messages."""
