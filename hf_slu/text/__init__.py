"""From raw text to the arrays that models read. Free of torch."""
