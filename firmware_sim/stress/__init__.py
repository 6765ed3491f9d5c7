"""A dining room's worth of devices on a fixed schedule, with faults, and an audit afterwards."""
