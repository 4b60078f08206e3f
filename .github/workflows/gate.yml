name: gate

on:
  pull_request:
  push:
    branches: [main, master]

# PROJECT is the folder that holds dvc.yaml, from the top of the repository.
# The report holds rows and names, and anyone who can read the repository can download an upload.
env:
  PROJECT: .
  UPLOAD_REPORT: false

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash # with pipefail, so that `tee` cannot hide the gate's status
        working-directory: ${{ env.PROJECT }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the gate needs the base revision
          persist-credentials: false
      - name: Choose the base
        env:
          BEFORE: ${{ !github.event.created && github.event.before || '' }}
          GH_TOKEN: ${{ github.token }}
        run: |
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            # HEAD merges the request into its first parent, which can be newer than base.sha.
            echo "BASE=$(git rev-parse HEAD^1)" >> "$GITHUB_ENV"
          elif [ -n "$BEFORE" ]; then
            # A push is judged as a whole. After a force push, the clone lacks the old tip.
            if git cat-file -e "$BEFORE" ||
              git -c 'credential.helper=!gh auth git-credential' fetch --quiet origin "$BEFORE"; then
              echo "BASE=$BEFORE" >> "$GITHUB_ENV"
            else
              echo "The commit before this push is gone, so only the last commit is judged." |
                tee -a "$GITHUB_STEP_SUMMARY"
            fi
          fi
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: ${{ env.PROJECT }}/requirements.txt
      - name: Install, and run any tests
        run: make check
      - name: Reproduce and gate
        run: make --silent gate FORMAT=--markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && env.UPLOAD_REPORT == 'true' }}
        with:
          name: report
          path: ${{ env.PROJECT }}/plots/report.html
          if-no-files-found: ignore
