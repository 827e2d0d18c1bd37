# The tox environments that only .ci/full runs.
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
        env: [embeddings, assembly, docling, model, a3s, newest]
        include:
          - {env: embeddings, programs: bubblewrap}
          - {env: model, programs: ollama=0.24.0=cpu*}
    uses: ./.github/workflows/tox.yml
    with:
      env: ${{ matrix.env }}
      programs: ${{ matrix.programs }}
