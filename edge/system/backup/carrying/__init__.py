"""What a restore carries from the live database into the backup, which is `tx` throughout.

The two may have diverged, so rows are matched by what they mean and never by their serials.
"""
