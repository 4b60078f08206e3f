"""The one error that users see, and the boundary that prints it."""

import io
import sys
from collections.abc import Callable, Iterable
from typing import NoReturn


class NearlineError(ValueError):
    """Bad input or settings. The message names the cause and the remedy."""


def listing(names: Iterable[object], limit: int = 12) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - limit} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Point to the nearest valid name, and list the others."""
    from difflib import get_close_matches

    choices = list(valid)
    nearest = get_close_matches(name, choices, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{hint}Choose from: {listing(choices)}."


def run_and_exit(main: Callable[[], int | None]) -> NoReturn:
    """Run a stage or command, turning expected failures into a message and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # column names outlive ASCII terminals
    try:
        sys.exit(main())
    except (NearlineError, OSError) as error:
        message = str(error)
    except MemoryError:
        message = "out of memory. Use fewer rows, features or levels, or a larger machine."
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(130)
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
