"""Check the settings that no other stage can report on in time."""

from nearline.gate.rules import Limits
from nearline.project.stage import run_stage
from nearline.settings.params import Params


def main(params: Params) -> str:
    # DVC cannot start a stage whose name has a dot, and a mistake in `gate` would show only in CI.
    names = ", ".join(params.models)
    _ = params.downloads, Limits(params)
    return f"Models: {names}."


if __name__ == "__main__":
    run_stage(main)
