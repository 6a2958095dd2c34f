#!/bin/bash
# Keeps $CENSUS_DIR/census.db between jobs, as dated releases of the private repository
# $STORE_REPOSITORY. To keep it elsewhere, such as in a bucket, rewrite the two cases below.
set -euo pipefail
umask 077

keep=60 # snapshots; a night makes two
store="$CENSUS_DIR/census.db"
parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT
export GH_REPO="$STORE_REPOSITORY"

private=$(gh repo view "$GH_REPO" --json isPrivate --jq .isPrivate)
if [ "$private" != true ]; then
  echo "::error::The store must stay private, and $GH_REPO is public. Set STORE_REPOSITORY."
  exit 1
fi

# Newest first. A release stays a draft until all of its files have arrived.
snapshots() {
  gh release list --exclude-drafts --limit 1000 --json tagName --jq '.[].tagName' |
    sed -n '/^tooltally-store-/p' | sort -r
}

case "$1" in
restore)
  newest=$(snapshots | sed -n 1p)
  if [ -n "$newest" ]; then
    gh release download "$newest" --dir "$parts"
    mkdir -p "$CENSUS_DIR"
    cat "$parts"/* | gunzip >"$store"
  fi
  ;;
save)
  # A release takes files of up to 2 GiB.
  gzip --fast <"$store" | split -b 1900M - "$parts/census.db.gz."
  tag="tooltally-store-$(date -u +%Y-%m-%d-%H%M%S.%3N)-$2"
  gh release create "$tag" "$parts"/* --latest=false --notes "A snapshot of the census's store."
  snapshots | tail -n "+$((keep + 1))" | while read -r old; do
    gh release delete "$old" --cleanup-tag --yes
  done
  ;;
esac
