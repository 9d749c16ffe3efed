# Every path here is relative, so the checkout may be in a directory whose path has spaces.
export GOEXPERIMENT = simd

JUPYTER = sh notebooks/jupyter/jupyter.sh
NOTEBOOKS = $(sort $(wildcard notebooks/*.ipynb))
LABDIR = notebooks
# The comparison's protocol. Runs have the paper's lengths, but stacked DDQN, by far the slowest baseline,
# stops at STEPS unless that is empty.
SEEDS = 2
STEPS = 2000000

.PHONY: help setup build run lab test test-race test-kernel test-slurm html notebooks cookbook store bench comparison

help:
	@echo "make run          execute the tour and write it to build/1-tour.html"
	@echo "make lab          open the course in JupyterLab"
	@echo "make build        build bin/lrm, which needs only Go; TAGS=cuda adds the GPU backend"
	@echo "make test         run the tests"
	@echo "make test-race    run the tests of concurrent code under the race detector"
	@echo "make test-kernel  test the store and the cookbook on a real kernel, and JupyterLab in Chromium"
	@echo "make test-slurm   test sweeps on a one-node Slurm, which it starts on loopback"
	@echo "make html         execute every notebook and write it to build/"
	@echo "make notebooks    execute every notebook in place"
	@echo "make cookbook     execute docs/cookbook.md and replace its pictures"
	@echo "make store        fill the store and write it to build/course.lrmruns, for a class"
	@echo "make bench        time every feature, from Go, a cell and the command line"
	@echo "make comparison   train the paper's six agents again, for the Comparison notebook"
	@echo "make setup        download and compile what the other targets need; they call it"

setup:
	@sh notebooks/jupyter/setup.sh

build:
	go build -tags '$(TAGS)' -o bin/ ./lrm/cmd/lrm

run: setup
	$(JUPYTER) nbconvert --execute --to html --output-dir build notebooks/1-tour.ipynb
	@echo "Open build/1-tour.html in a browser, or type make lab."

lab: setup
	$(JUPYTER) jupyterlab --ServerApp.root_dir="$(LABDIR)" $(LABFLAGS)

test: setup
	PATH="$$PATH:$$PWD/.jupyter/bin" LRM_PYTHON="$${LRM_PYTHON:-$$PWD/.jupyter/gymnasium/bin/python}" go test ./...

# The race detector slows tests down tenfold, so this selects those that start goroutines.
CONCURRENT_TESTS = Worker|Concurrent|Group|Baselines_ResumeExactly|Run_ResumesAndTrains|Run_ReportsAndRetries|Slurm_Cancels
test-race:
	go test -race -run '$(CONCURRENT_TESTS)' ./lrm/formats ./lrm/runs ./lrm/search ./lrm/sweep ./lrm/train ./nets

test-kernel: setup
	go test -tags kernel -count 1 -timeout 20m ./notebooks

test-slurm:
	sh lrm/sweep/slurm.sh go test -tags slurm -count 1 -run Slurm ./lrm/sweep

html: setup
	$(JUPYTER) nbconvert --execute --to html --output-dir build $(NOTEBOOKS)

notebooks: setup
	$(JUPYTER) nbconvert --execute --inplace $(NOTEBOOKS)

cookbook: setup
	go test -tags kernel -count 1 -run Cookbook ./notebooks -update

store: html build
	bin/lrm runs export build/course.lrmruns

bench: setup build
	go run ./notebooks/benchmark

comparison: build
	mkdir -p build
	bin/lrm sweep -preset paper -env cookie,symbol,keys -seeds $(SEEDS) $(SWEEPFLAGS) \
		-variant 'LRM+DQRM: -agent dqrm' -variant 'LRM+DDQN: -agent ddqn' \
		-variant 'DDQN: -agent stacked-ddqn $(if $(STEPS),-steps $(STEPS))' \
		-variant 'A3C: -agent a3c' -variant 'ACER: -agent acer' -variant 'PPO: -agent ppo' \
		-variant 'LRM+DQRM, Default preset: -preset default' \
		-plot build/comparison.pdf -csv build/comparison.csv -json >build/comparison.json
	cp build/comparison.json notebooks/data/comparison.json
