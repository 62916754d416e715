"""Make new rows by editing real ones."""
