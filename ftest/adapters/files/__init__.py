"""Fixtures, ontologies and saved runs on disk."""
