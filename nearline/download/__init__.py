"""Fetching a table and checking it against its checksum."""
