"""TxT in PyTorch: training, scoring and export. Needs the `train` extra."""
