"""Who may call: paired devices, and the console's logins."""
