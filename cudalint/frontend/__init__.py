"""The only code that knows libclang."""
