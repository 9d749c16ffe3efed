#!/bin/sh
# Runs "jupyterlab" or "nbconvert" with the course's kernel and settings:
#
#	sh notebooks/jupyter/jupyter.sh jupyterlab ~/my-notebooks
set -eu
script_dir=$(cd "$(dirname "$0")" && pwd)
tools_dir=$script_dir/../../.jupyter
export JUPYTER_PATH="$script_dir${JUPYTER_PATH:+:$JUPYTER_PATH}"
export JUPYTER_CONFIG_PATH="$script_dir${JUPYTER_CONFIG_PATH:+:$JUPYTER_CONFIG_PATH}" # for labconfig

program=$1
shift
if [ "$program" = nbconvert ]; then export LRM_NO_COMPLETION=1; fi
set -- --config "$script_dir/config.json" "$@"
if [ -f "$tools_dir/python" ]; then
	# Run as a module, since a script's #! line cannot contain a path with spaces.
	exec "$tools_dir/$(cat "$tools_dir/python")" -m "$program" "$@"
fi
exec jupyter "${program#jupyter}" "$@"
