"""The record, the schema and errors: what every other folder builds on."""
