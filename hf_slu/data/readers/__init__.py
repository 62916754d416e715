"""One module a format. A reader adds what it finds to a `Corpus`."""
