"""Drafting gold, and reviewing it in plain words."""
