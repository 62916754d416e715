"""Rows with named columns, from any kind of file."""
