#!/usr/bin/env bash
# Runs the tests on Node 24, the image's version, taken from conda-forge. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/kubehold/nodejs-24
if [[ ! -x $prefix/bin/node ]]; then
  micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge nodejs=24
fi
export PATH=$prefix/bin:$PATH

echo "Node $(node --version)"
node scripts/ensure-dependencies.js
exec node_modules/.bin/vitest run "$@"
