"""Check the settings that no other stage can report on in time."""

from nearline.gate.rules import Limits
from nearline.project.stage import run_stage
from nearline.settings.params import Params


def main(params: Params) -> str:
    # Reading a section checks its names: DVC cannot even start a stage whose name has a dot.
    downloads, models = params.downloads, params.models
    Limits(params)  # a mistake in the gate's rules would otherwise show only in CI
    return f"Models: {', '.join(models)}. Downloads: {', '.join(downloads) or 'none'}."


if __name__ == "__main__":
    run_stage(main)
