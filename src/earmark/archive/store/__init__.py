"""All of the archive's SQL. Nothing here runs a model."""
