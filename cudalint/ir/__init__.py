"""A small typed tree of functions, statements and expressions."""
