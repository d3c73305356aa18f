"""Times goml beside its peers, on the same files."""
