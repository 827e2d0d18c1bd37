# One tox environment, for ci.yml and nightly.yml. The tests that compare with upstream's data files skip here.
name: tox
on:
  workflow_call:
    inputs:
      env:
        type: string
        required: true
      programs:
        description: Packages of conda-forge
        type: string
env:
  DO_NOT_TRACK: "1"
  HF_HUB_DISABLE_TELEMETRY: "1"
  GOTOOLCHAIN: local
jobs:
  tox:
    runs-on: ubuntu-latest  # it comes with cargo
    timeout-minutes: 30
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
      - if: inputs.programs
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: programs
          create-args: -c conda-forge ${{ inputs.programs }}
      - if: inputs.programs
        run: echo "$MAMBA_ROOT_PREFIX/envs/programs/bin" >> "$GITHUB_PATH"
      - if: contains(inputs.programs, 'bubblewrap')
        name: Let bubblewrap make a user namespace on this disposable runner
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: go telemetry off
      - run: pip install tox
      - run: tox -e ${{ inputs.env }}
      - name: The run changed nothing in the checkout
        run: git status --short && test -z "$(git status --porcelain)"
