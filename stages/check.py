"""Check the settings that no other stage can report on in time."""

from nearline.core.settings import Params
from nearline.core.stage import run_stage
from nearline.gate.limits import Limits


def main(params: Params) -> str:
    # DVC cannot start a stage whose name has a dot, and a mistake in `gate` would show only in CI.
    names = ", ".join(params.models)
    _ = params.downloads, Limits(params)
    return f"Models: {names}."


if __name__ == "__main__":
    run_stage(main)
