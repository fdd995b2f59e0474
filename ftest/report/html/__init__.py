"""Runs as one self-contained page."""

from ftest.report.html.document import page

__all__ = ["page"]
