"""The one place that holds ftest's version; the build reads it here."""

VERSION = "0.3.0"
