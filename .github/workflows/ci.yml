name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  all-tests:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y ca-certificates curl bzip2 git
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  published-wheel:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: Linux x86-64, os: ubuntu-24.04, python: python, torch: torch numpy, arch: x86_64, require: avx2}
          - {name: Linux arm64, os: ubuntu-24.04-arm, python: python, torch: torch numpy, arch: arm64, require: neon}
          - {name: macOS arm64, os: macos-15, python: python, torch: torch numpy, arch: arm64, require: neon}
          # The runner's Python is universal, and starts as arm64 under any other name.
          - {name: Rosetta, os: macos-15, python: python3.12-intel64, torch: torch==2.2.2 numpy==1.26.4, arch: x86_64, require: ""}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: |
          "$PYTHON" -c 'import platform, sys; sys.exit(platform.machine().replace("aarch64", "arm64") != sys.argv[1])' "$ARCH"
          echo "$PACKAGES" | xargs "$PYTHON" -m pip install
        env:
          PYTHON: ${{ matrix.python }}
          ARCH: ${{ matrix.arch }}
          PACKAGES: ${{ matrix.torch }}
      - uses: ./
        with:
          python: ${{ matrix.python }}
          expect: arch=${{ matrix.arch }}
          args: ${{ matrix.require && format('--require={0}', matrix.require) || '' }}

  windows-program:
    name: verify-torch.exe for ${{ matrix.arch }}
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      matrix:
        arch: [x86_64, arm64]
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v5
      - run: scripts/build-windows "$ARCH"
        env:
          ARCH: ${{ matrix.arch }}
      - uses: actions/upload-artifact@v4
        with:
          name: windows-${{ matrix.arch }}
          path: build/windows-${{ matrix.arch }}/program/*.zip

  windows-wheel:
    name: ${{ matrix.name }}
    needs: windows-program
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: Windows x64, os: windows-2025, arch: x86_64, index: "https://pypi.org/simple"}
          # PyPI has no torch for it.
          - {name: Windows ARM64, os: windows-11-arm, arch: arm64, index: "https://download.pytorch.org/whl/cpu"}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          name: windows-${{ matrix.arch }}
      - run: |
          python -m zipfile -e verify-torch-*.zip unzipped && mv unzipped/* program
          python -m pip install numpy && python -m pip install torch --index-url "$INDEX"
        env:
          INDEX: ${{ matrix.index }}
      - uses: ./
        with:
          program: program/bin/verify-torch.exe
          python: python
          expect: arch=${{ matrix.arch }}
