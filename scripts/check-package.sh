#!/usr/bin/env bash
# Installs the last commit elsewhere, from `npm pack` and from a git URL, and runs what a user would.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
version=$(node -p 'require(process.argv[1]).version' "$repository/package.json")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

expect() {
  local wanted=$1 output
  shift
  if ! output=$("$@") || [[ $output != *"$wanted"* ]]; then
    printf '%s\n\nFailed: expected "%s" from: %s\n' "$output" "$wanted" "$*" >&2
    exit 1
  fi
}

check() {
  local name=$1 source=$2
  mkdir "$work/$name"
  cd "$work/$name"
  echo '{}' >package.json
  npm install --engine-strict --no-audit --no-fund "$source"
  expect "$version" node_modules/.bin/kubehold --version
  expect 'Usage: kubectl hold' node_modules/.bin/kubectl-hold --help
  # The last line of the tour on a real control plane.
  expect 'No resources found' node_modules/.bin/kubehold sandbox --exit
  echo "Installed from $name: kubehold, kubectl-hold and the sandbox work"
}

git clone --quiet "$repository" "$work/source"
(cd "$work/source" && npm ci --no-audit --no-fund && npm pack --silent --pack-destination "$work")
check tarball "$work/kubehold-$version.tgz"
check git "git+file://$work/source"
