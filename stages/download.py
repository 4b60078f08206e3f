"""Fetch one entry of `downloads`."""

from nearline.download.fetch import fetch
from nearline.project.stage import entry_name, run_stage
from nearline.settings.params import Params


def main(params: Params) -> str:
    name = entry_name(params.downloads)
    return fetch(params.downloads[name], f"downloads.{name}")


if __name__ == "__main__":
    run_stage(main)
