"""The embedded store: immutable, memory-mapped segments, listed in a SQLite catalogue."""
