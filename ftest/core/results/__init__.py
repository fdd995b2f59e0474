"""A run: what it holds, how it is saved and added up, and how two are compared."""
