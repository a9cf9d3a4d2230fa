#!/usr/bin/env bash
# Builds the image with buildah, needing no daemon, and checks that it serves as a non-root user.
#
#   scripts/build-image.sh [--local-base] [TAG]
#
# --local-base makes the base from Debian and conda-forge's Node 24 instead of pulling one.
# It needs root, debootstrap and micromamba. Otherwise BASE in the environment replaces the Dockerfile's default.
set -euo pipefail
cd "$(dirname "$0")/.."

# These work inside a container too, where overlay mounts and user namespaces often do not.
export BUILDAH_ISOLATION=${BUILDAH_ISOLATION:-chroot} STORAGE_DRIVER=${STORAGE_DRIVER:-vfs}

work=$(mktemp -d)
container=
cleanup() {
  [[ -z $container ]] || buildah rm "$container" >/dev/null
  rm -rf --one-file-system "$work"
}
trap cleanup EXIT

make_local_base() {
  debootstrap --variant=minbase bookworm "$work/root" >/dev/null
  rm -rf "$work"/root/var/cache/apt/archives/*.deb "$work"/root/var/lib/apt/lists/*
  micromamba create --yes --quiet --prefix "$work/root/opt/node" --relocate-prefix /opt/node \
    --override-channels -c conda-forge nodejs=24
  container=$(buildah from scratch)
  buildah copy --quiet "$container" "$work/root" /
  buildah config --env PATH=/opt/node/bin:/usr/local/bin:/usr/bin:/bin "$container"
  buildah commit --quiet --rm "$container" "$BASE" >/dev/null
  container=
}

options=()
if [[ ${1:-} == --local-base ]]; then
  shift
  BASE=localhost/kubehold-base:node24
  buildah inspect --type image "$BASE" &>/dev/null || make_local_base
  options+=(--pull-never)
fi
[[ -z ${BASE:-} ]] || options+=(--build-arg "BASE=$BASE")
version=$(node -p 'require("./package.json").version')
tag=${1:-kubehold:$version}

# The build uses this machine's npm registry and CA bundle. They are mounted, so they do not enter the image.
echo "registry=$(npm config get registry)" >"$work/npmrc"
cafile=$(npm config get cafile)
if [[ -f $cafile ]]; then
  echo cafile=/run/npm-ca.crt >>"$work/npmrc"
  options+=(--volume "$cafile:/run/npm-ca.crt:ro")
fi
buildah build "${options[@]}" --volume "$work/npmrc:/root/.npmrc:ro" --tag "$tag" .

# The only place it can write to is its working folder, for the development certificates of `serve --from`.
mkdir --mode=777 "$work/home"
container=$(buildah from --pull-never "$tag")
buildah run --volume "$PWD/manifests/presets:/presets:ro" --volume "$work/home:/home" --workingdir /home \
  "$container" -- bash -euc '
    [[ $(id -u) == 1000 && $(kubehold --version) == "$1" && ! -w /opt/kubehold/dist ]] || exit 1
    kubehold serve --from /presets --host 127.0.0.1 --port 18443 --ops-port 18080 --shutdown-delay 0s &
    trap "kill $! 2>/dev/null || true" EXIT
    for _ in {1..50}; do
      node -e "fetch(\"http://127.0.0.1:18080/readyz\").then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))" &&
        echo "Ready as uid $(id -u) on Node $(node --version)" && kill $! && wait $! && exit 0
      sleep 0.2
    done
    exit 1' check "$version"
echo "Built and ran $tag"
