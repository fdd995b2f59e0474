"""Pure rules: no files, network, clock, environment or printing."""
