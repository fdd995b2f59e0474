"""Takes fixtures through extraction, consolidation and scoring."""
