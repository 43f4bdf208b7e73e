#!/usr/bin/env bash
# Downloads a Debian source package into a folder, without needing root or deb-src lines in the system's lists.
# Usage: fetch_source.sh PACKAGE FOLDER
set -euo pipefail

package=$1
folder=$(realpath -m "$2")
apt=$(dirname "$folder")/apt
mkdir -p "$apt/lists/partial" "$apt/sources" "$apt/cache"
options=(-qq -o "Dir::State::Lists=$apt/lists" -o "Dir::Etc::SourceParts=$apt/sources" -o Dir::Etc::SourceList=/dev/null
  -o "Dir::Cache=$apt/cache" -o APT::Sandbox::User="$(id -un)")

if [[ ! -s $apt/sources/debian.list ]]; then
  # The same mirror and release that this machine takes its own packages from.
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' \
    'Identifier: Packages' 'Origin: Debian' 'Component: main' | sort -u >"$apt/sources/debian.list"
  apt-get "${options[@]}" update
fi

mkdir -p "$folder"
cd "$folder"
apt-get "${options[@]}" source --download-only "$package" >/dev/null
