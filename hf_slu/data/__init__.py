"""Records, and the ways to read, write and edit them."""
