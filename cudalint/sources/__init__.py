"""Finding and decoding files, and working out how to parse them."""
