"""The archive: one folder with a SQLite database of transcripts and their indexes."""

# How long a watched file must stay the same to count as finished.
SETTLE_SECONDS = 10
