"""Device memory, the device heap and the host stack."""
