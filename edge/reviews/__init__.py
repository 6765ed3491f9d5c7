"""What reviews and visits showed, in use on the appliance. It needs no analysis library."""
