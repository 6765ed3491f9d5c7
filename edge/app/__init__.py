"""Wires the features into a running appliance."""
