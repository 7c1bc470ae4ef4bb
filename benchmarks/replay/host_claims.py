"""What the messages about buffers and streams promise. See `claims`."""

_WRONG = {"wrong": r"[1-9]\d*", "sync": "cudaSuccess"}
_REFUSED = {"call": r"cudaError\w+"}

HOST_CLAIMS = {
    "may still be (reading|writing) it": _WRONG,
    "is 0, and the program dies": {"exit": "SIGFPE"},
    "never copied back": _WRONG,
    "returns an error and frees nothing": _REFUSED,
    "shadow of `.*`, and fails": _REFUSED,
    "is freed a second time": _REFUSED,
    "a copy reads .* which has been freed": _REFUSED,
    "is given the address of the pointer": _REFUSED,
    "this writes up to byte .* which holds": _REFUSED,
    "which is null here, and dies": {"sync": "cudaErrorIllegalAddress"},
}
