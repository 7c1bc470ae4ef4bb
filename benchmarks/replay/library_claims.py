"""What the messages about PyTorch and CuPy promise. See `claims`, and `results` for the facts."""

_WRONG = {"wrong": r"[1-9]\d*"}
_RAW_MEMORY = {**_WRONG, "is_raw_memory": "1"}

LIBRARY_CLAIMS = {
    "races with PyTorch's work whenever another stream is current": {
        **_WRONG,
        "wrong_on_default_stream": "0",
    },
    "for dense, and it may be a view with other strides": {**_RAW_MEMORY, "wrong_when_dense": "0"},
    "is given .*, and the kernel reads it as float32": _RAW_MEMORY,
    "view, and the kernel sees the memory behind it": _RAW_MEMORY,
}
