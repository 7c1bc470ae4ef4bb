"""The decorator for the many plain classes of the IR and of the evaluator's events."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import dataclass as record
else:
    from dataclasses import dataclass

    def record(cls):
        """Make a slotted dataclass that compares by identity.

        Generating a `repr` and a docstring would triple what each class adds to start-up.
        """
        cls.__doc__ = cls.__doc__ or cls.__name__
        return dataclass(cls, eq=False, slots=True, repr=False)


__all__ = ["record"]
