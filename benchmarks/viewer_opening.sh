#!/bin/bash
# Times how long the page takes to open in Chromium. The goal is under two seconds for 50,000 frames.
# Usage: benchmarks/viewer_opening.sh [TARGETS...]    It uses $CAUSAL, or else build/bin/causal.
set -euo pipefail
if [[ -n ${CAUSAL:-} ]]; then CAUSAL=$(realpath "$CAUSAL"); fi
cd "$(dirname "$0")/../viewer"
[[ -d node_modules ]] || npm ci --ignore-scripts >&2
npm run --silent opening-time -- "$@"
