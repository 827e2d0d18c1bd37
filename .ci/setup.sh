# Sourced by .ci/run and .ci/full, in the root of a clean clone.

# With upstream's data files at hand, the parity tests must run.
if [ -z "${CONFORMANCE_UPSTREAM:-}" ] && [ -d ../shared/upstream ]; then
  CONFORMANCE_UPSTREAM="$(cd ../shared/upstream && pwd)"
fi
if [ -z "${CONFORMANCE_UPSTREAM:-}" ]; then
  echo "note: CONFORMANCE_UPSTREAM is not set, so the tests that compare with upstream's data files skip; pytest lists them"
fi
# With CI set, a test whose program is missing fails.
export CONFORMANCE_UPSTREAM CI=true DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1 ORT_DISABLE_TELEMETRY=1
export npm_config_update_notifier=false npm_config_audit=false npm_config_fund=false

python3 -m venv .venv
.venv/bin/pip install -q tox uv

# Outside the checkout, where no linter or package build will meet them.
programs="$(mktemp -d)"
trap 'rm -rf "$programs"' EXIT
chmod 755 "$programs" # under root, PostgreSQL runs as nobody
mkdir "$programs/bin"
ln -s "$PWD/.venv/bin/uv" "$programs/bin/"
export PATH="$programs/bin:$programs/env/bin:$PATH" XDG_CONFIG_HOME="$programs/config"
before="$(git status --porcelain)"

# These packages of conda-forge, and what both scripts need.
install_programs() {
  command -v cargo >/dev/null || set -- "$@" rust
  micromamba create -y -q -p "$programs/env" -c conda-forge nodejs=24 bubblewrap go-nocgo postgresql pgvector "$@"
  export GOTOOLCHAIN=local
  go telemetry off
  # The Pythons that the package is installed on.
  for version in 3.11 3.12 3.13; do
    if ! prefix="$(pyenv prefix "$version" 2>/dev/null)"; then
      prefix="$programs/$version"
      micromamba create -y -q -p "$prefix" -c conda-forge "python=$version"
    fi
    ln -s "$prefix/bin/python$version" "$programs/bin/"
  done
}

require_unchanged_checkout() {
  if [ "$(git status --porcelain)" != "$before" ]; then
    git status --short
    echo "error: the run changed the checkout" >&2
    exit 1
  fi
}
