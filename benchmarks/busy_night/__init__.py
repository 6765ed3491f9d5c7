"""A full restaurant orders, while its kitchen screens, phones and printer follow."""
