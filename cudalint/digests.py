"""Short stand-ins for long keys."""

try:
    from _blake2 import blake2b  # the same as hashlib's, without the wait for OpenSSL to load
except ImportError:
    from hashlib import blake2b

DIGEST_LENGTH = 32


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=DIGEST_LENGTH // 2).hexdigest()
