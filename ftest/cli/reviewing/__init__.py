"""`ftest review`: a run's near misses, extras and misses, settled in gold."""
