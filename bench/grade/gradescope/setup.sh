#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image from the zip file in /autograder/source.
set -eu
source=${AUTOGRADER:-/autograder}/source
if [ -f "$source/uirjit" ]; then chmod +x "$source/uirjit"; fi

# Kernels need gcc. Add the languages that your students write their compilers in.
packages="gcc libc6-dev python3"

missing=
for package in $packages; do
	dpkg -s "$package" >/dev/null 2>&1 || missing="$missing $package"
done
if [ -n "$missing" ]; then
	apt-get update
	# shellcheck disable=SC2086 # one word for each package
	DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi

# Better to fail now than on the first student. This also prints whether the system can confine submissions.
PATH=$source:$PATH uirjit doctor
