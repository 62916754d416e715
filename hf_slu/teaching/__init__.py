"""What a model teaches: labels for logs, generated rows and rehearsal."""
