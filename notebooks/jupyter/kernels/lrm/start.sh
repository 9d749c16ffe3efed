#!/bin/sh
# Starts GoNB with this checkout as the library, so that a notebook needs no set-up cell.
# shellcheck disable=SC2089,SC2090 # the quotes in GOFLAGS are for the go command
set -eu
root=$(cd "$(dirname "$0")/../../../.." && pwd)

export LRM_ROOT="$root" PATH="$root/.jupyter/bin:$PATH"
# GoNB starts gopls if it is on PATH, which only costs time when a notebook is executed as a whole.
[ -n "${LRM_NO_COMPLETION-}" ] || PATH="$root/.jupyter/completion:$PATH"
[ ! -f "$root/.jupyter/gymnasium/installed" ] || export LRM_PYTHON="${LRM_PYTHON:-$root/.jupyter/gymnasium/bin/python}"
export GOEXPERIMENT=simd
export GOPROXY=off # otherwise each cell would try to download the library
# Most of a cell's time is linking, which is faster without a symbol table and with less garbage collection.
GOFLAGS="$(go env GOFLAGS) -ldflags=-s '-toolexec=env GOGC=off GOMEMLIMIT=1GiB'"
export GOFLAGS
exec gonb --kernel "$1" --go_work="$root" --raw_error --logtostderr=false --stderrthreshold=FATAL --log_file=/dev/null
