# Compares tonight's wheel with the last release, and keeps a history.
name: nightly
on:
  schedule:
    - cron: "0 3 * * *"
jobs:
  regression:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - run: |
          sudo apt-get install -y valgrind
          pip install ./third_party/verify-torch
          pip install --target release torch --index-url https://download.pytorch.org/whl/cpu
          pip install --target nightly --pre torch --index-url https://download.pytorch.org/whl/nightly/cpu
      - uses: actions/cache/restore@v5
        with:
          path: history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - run: verify-torch --torch nightly --baseline release --history history.jsonl --markdown "$GITHUB_STEP_SUMMARY"
      - if: always()
        run: verify-torch report history.jsonl --html history.html
      - if: always()
        uses: actions/cache/save@v5
        with:
          path: history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          path: history.html
