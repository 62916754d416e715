"""The ways in which formats write slots: markup, tags and offsets."""
