"""Xenial's (SICOM) POSOutput, the XML that its tills send to an order display."""
