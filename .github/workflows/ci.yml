# The same tox environments as .ci/run. The tests that compare with upstream's data files skip here.
name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
env:
  DO_NOT_TRACK: "1"
  HF_HUB_DISABLE_TELEMETRY: "1"
  GOTOOLCHAIN: local
jobs:
  tox:
    runs-on: ubuntu-latest  # it comes with cargo
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        env: [conformance, tests, mutants, lint, integration, libraries, stores, agents, docling, newest, a3s, assembly, embeddings, model]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # The last is the default.
          python-version: |
            3.13
            3.12
            3.11
      - uses: actions/setup-node@v7
        with:
          node-version: "24"
      - uses: actions/setup-go@v7
        with:
          go-version: stable
          cache: false
      - if: matrix.env == 'stores' || matrix.env == 'model'
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: programs
          create-args: -c conda-forge postgresql pgvector ollama=0.24.0=cpu*
      - if: matrix.env == 'stores' || matrix.env == 'model'
        run: echo "$MAMBA_ROOT_PREFIX/envs/programs/bin" >> "$GITHUB_PATH"
      - run: go telemetry off
      - run: pip install tox
      - run: tox -e ${{ matrix.env }}
      - name: The run changed nothing in the checkout
        run: git status --short && test -z "$(git status --porcelain)"
