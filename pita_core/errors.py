"""The one exception whose message is meant for users."""


class PitaError(Exception):
    """A fault that a user can mend. The message gives the fault, its cause and the next step."""


def message_of(error: BaseException) -> str:
    """What to tell a user about any error, in place of a traceback."""
    if isinstance(error, PitaError):
        return str(error)
    if (
        isinstance(error, MemoryError)
        or "out of memory" in str(error)
        or "can't allocate memory" in str(error)
    ):
        return (
            "The machine or its GPU ran out of memory. Close other programs, or use fewer data "
            "or a smaller method."
        )
    if isinstance(error, OSError):
        where = f"{error.filename2 or error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}. What was saved before is safe."
    return (
        f"PITA met a fault of its own ({type(error).__name__}: {error}). What was saved before "
        "is safe."
    )
