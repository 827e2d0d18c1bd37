# The same tox environments as .ci/full.
name: nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  tox:
    strategy:
      fail-fast: false
      matrix:
        env: [embeddings, assembly, docling, model, newest]
        include:
          - {env: embeddings, programs: bubblewrap}
          - {env: model, programs: ollama=0.24.0=cpu*}
    uses: ./.github/workflows/tox.yml
    with:
      env: ${{ matrix.env }}
      programs: ${{ matrix.programs }}
