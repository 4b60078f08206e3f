"""Fetch one entry of `downloads`."""

from nearline.core.settings import Params
from nearline.core.stage import entry_name, run_stage
from nearline.download.fetch import fetch


def main(params: Params) -> str:
    name = entry_name(params.downloads)
    return fetch(params.downloads[name], f"downloads.{name}")


if __name__ == "__main__":
    run_stage(main)
