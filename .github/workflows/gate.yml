name: gate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail, so that `tee` cannot hide the gate's status

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the gate needs the base revision
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Install, and run any tests
        run: make check
      - name: Reproduce and gate
        env:
          # A push is judged as a whole, against what the branch held before.
          BASE: ${{ github.event.pull_request.base.sha || (!github.event.created && github.event.before) || '' }}
        run: make --silent gate FORMAT=--markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: plots/report.html
          if-no-files-found: ignore
