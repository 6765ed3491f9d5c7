"""Simulated tablets, boards and guests. They reach an appliance only over HTTP."""
