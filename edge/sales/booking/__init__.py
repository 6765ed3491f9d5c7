"""A sale counts once, by however many roads it arrives.

`by_number` and `by_content` find the stored order that a new record may be. `book` joins the two,
or holds the new one back. `drafts` does so for a whole file, in short batches.
"""
