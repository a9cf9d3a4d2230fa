#!/bin/sh
# Checks the alert rules, runs their tests and parses the dashboard's queries, all with promtool.
# Without one on the PATH it unpacks Debian's prometheus package; installing that would start a server.
set -eu
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

promtool=$(command -v promtool || echo "$PWD/node_modules/.cache/promtool")
if [ ! -x "$promtool" ]; then
  if ! command -v apt-get >/dev/null; then
    echo 'promtool is not on the PATH; it comes with Prometheus' >&2
    exit 2
  fi
  (cd "$scratch" && { apt-get download -qq prometheus || { apt-get update -qq && apt-get download -qq prometheus; }; })
  dpkg-deb --fsys-tarfile "$scratch"/prometheus_*.deb | tar -x -C "$scratch" ./usr/bin/promtool
  mkdir -p "$(dirname "$promtool")"
  mv "$scratch/usr/bin/promtool" "$promtool"
fi

"$promtool" check rules manifests/monitoring/alerts.yaml
"$promtool" test rules test/monitoring/alerts.test.yaml

# promtool parses queries only in rule files, so each of the dashboard's becomes a recording rule.
node - >"$scratch/dashboard-queries.json" <<'JS'
const { panels } = JSON.parse(require('node:fs').readFileSync('manifests/monitoring/dashboard.json', 'utf8'));
const rules = panels.flatMap(({ id, targets }) =>
  targets.map(({ refId, expr }) => ({ record: `panel:${id}:${refId}`, expr: expr.replaceAll('$__rate_interval', '5m') })),
);
console.log(JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
JS
"$promtool" check rules "$scratch/dashboard-queries.json"
