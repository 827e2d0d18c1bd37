# The same tox environments as .ci/run. Each has a machine of its own, so its `nightly` tests run too.
name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  tox:
    strategy:
      fail-fast: false
      matrix:
        env: [conformance, tests, mutants, lint, integration, libraries, stores, conversations, agents]
        include:
          - {env: tests, programs: bubblewrap}
          - {env: stores, programs: postgresql pgvector}
          - {env: conversations, programs: postgresql}
    uses: ./.github/workflows/tox.yml
    with:
      env: ${{ matrix.env }}
      programs: ${{ matrix.programs }}
