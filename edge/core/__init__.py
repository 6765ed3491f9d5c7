"""What every feature uses: money, time, limits, settings, errors and notices."""
