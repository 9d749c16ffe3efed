#!/bin/sh
# Installs everything that the notebooks and tests need, under .jupyter. A step is
# marked as done only after it succeeds, so an interrupted set-up can be run again.
set -eu
cd "$(dirname "$0")/../.."
tools_dir=$PWD/.jupyter
mkdir -p "$tools_dir/bin"
gopls_version=v0.25.0

print_message() { printf 'setup: %s\n' "$*" >&2; }
has_command() { command -v "$1" >/dev/null 2>&1; }

# run_once FUNCTION FILE... calls FUNCTION, unless it has already succeeded with
# the same working directory, Go version and contents of each FILE.
run_once() {
	step=$1
	shift
	checksum=$({ pwd; go version; cat "$@"; } | cksum)
	[ "$(cat "$tools_dir/$step.done" 2>/dev/null)" != "$checksum" ] || return 0
	"$step"
	echo "$checksum" >"$tools_dir/$step.done"
}

# create_conda_env DIRECTORY ARGUMENT... creates a conda environment with $conda.
create_conda_env() {
	rm -rf "$1"
	if [ "$2" = --file ] && [ "$conda" != micromamba ]; then
		"$conda" env create --quiet --yes --prefix "$@"
	else
		"$conda" create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
	fi
}

build_go_packages() {
	print_message "downloading and compiling the Go packages, which takes a few minutes the first time"
	go mod download
	go build -o "$tools_dir/bin/" tool
	go build ./...
}

# build_kernel_tools builds the goimports and the gopls that GoNB calls, which import the library.
build_kernel_tools() {
	go build -o "$tools_dir/bin/" ./notebooks/jupyter/goimports
	go build -o "$tools_dir/completion/" ./notebooks/jupyter/gopls
}

install_gopls() {
	print_message "compiling gopls, for completion in cells"
	GOBIN=$tools_dir/gopls go install "golang.org/x/tools/gopls@$gopls_version"
	# Type-checking a file fills gopls's cache, which makes the first completion faster.
	"$tools_dir/gopls/gopls" semtok notebooks/cell/doc.go >/dev/null
}

# install_jupyter writes the path of Jupyter's Python to .jupyter/python, unless Jupyter is on PATH.
install_jupyter() {
	rm -f "$tools_dir/python"
	if has_jupyter_on_path; then
		print_message "using $(command -v jupyter)"
	elif [ -n "$conda" ] && print_message "installing Jupyter and HiGHS with $conda" &&
		create_conda_env "$tools_dir/conda" --file environment.yml; then
		echo conda/bin/python >"$tools_dir/python"
		ln -sf ../conda/bin/highs "$tools_dir/bin/highs"
	elif has_command python3 && print_message "installing Jupyter with pip" &&
		python3 -m venv --clear "$tools_dir/venv" &&
		"$tools_dir/venv/bin/python" -m pip install --quiet jupyterlab nbconvert; then
		echo venv/bin/python >"$tools_dir/python"
	else
		print_message "could not install Jupyter. It needs a network, and one of these: micromamba, mamba,"
		print_message "conda, or Python 3 with venv (on Debian and Ubuntu: sudo apt install python3-venv)."
		exit 1
	fi
}

has_jupyter_on_path() {
	has_command jupyter && jupyter lab --version >/dev/null 2>&1 && jupyter nbconvert --version >/dev/null 2>&1
}

install_highs() {
	print_message "installing HiGHS with $conda"
	create_conda_env "$tools_dir/highs" highs && ln -sf ../highs/bin/highs "$tools_dir/bin/highs"
}

# install_gymnasium uses an environment of its own, since Gymnasium may need another Python
# than Jupyter's. It includes the linters for our Python files.
install_gymnasium() {
	print_message "installing Gymnasium with ${conda:-pip}"
	if [ -n "$conda" ]; then
		create_conda_env "$tools_dir/gymnasium" "gymnasium>=1.2" mypy ruff
	else
		python3 -m venv --clear "$tools_dir/gymnasium" &&
			"$tools_dir/gymnasium/bin/python" -m pip install --quiet "gymnasium>=1.2" mypy ruff
	fi && touch "$tools_dir/gymnasium/installed"
}

if ! has_command go; then
	print_message "Go 1.27 is needed: see https://go.dev/doc/install"
	exit 1
fi
conda=
for tool in conda mamba micromamba; do
	if has_command $tool; then conda=$tool; fi
done

# A Jupyter that was found on PATH may have been removed since.
[ -f "$tools_dir/python" ] || has_command jupyter || rm -f "$tools_dir/install_jupyter.done"
run_once install_jupyter environment.yml
run_once build_go_packages go.mod go.sum
run_once build_kernel_tools go.mod notebooks/jupyter/*/*.go notebooks/jupyter/internal/*/*.go
run_once install_gopls notebooks/jupyter/setup.sh

if ! has_command highs && [ ! -x "$tools_dir/bin/highs" ] && ! { [ -n "$conda" ] && install_highs; }; then
	print_message "HiGHS is missing. Only the MILP needs it: see docs/install.md."
fi
if [ ! -f "$tools_dir/gymnasium/installed" ] && ! install_gymnasium; then
	print_message "Gymnasium is missing. Only its environments need it: see docs/gymnasium.md."
fi
