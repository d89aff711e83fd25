# `make help` lists the targets. run and test need only Go and a C compiler.

UIRJIT      := bin/uirjit
STATICCHECK := honnef.co/go/tools/cmd/staticcheck@v0.8.2
RELEASES    := $(basename $(notdir $(wildcard cmd/uirjit/testdata/released/*.txtar)))
PLATFORMS   ?= linux/amd64 linux/arm64 darwin/arm64 windows/amd64
CONFORMANCE ?= ../shared/conformance
EDITION     ?= 1
CASES       ?= $(CONFORMANCE)$(filter 2,$(EDITION))
TRIES       ?= 10
PROGRAMS    ?= 5000
BUILDS      ?= 2
SEED        ?= 0
FUZZTIME    ?= 10m
GCC11       ?= gcc-11
PYTHON      ?= python3
MEASURE     := go test ./bench/grade -count 1 -timeout 0 -v -run TestMeasure

PYPROJECT    := bench/versus/pyproject.toml
OTHER_PYTHON := testdata/mycc docs/examples/test_mycc.py

.PHONY: run build build-arm64 bench bench-go versus chart install dist clean help
.PHONY: test test-modes test-clang test-gcc11 test-languages fuzz planted-bugs prove-math mutants test-install conformance conformance-verify conformance-arm64 lint lint-python apidiff cross
.PHONY: measure-targets measure-repeat measure-busy measure-class measure-scale autograder
.PHONY: test-portable test-macos-build test-gvisor test-arm64

run: build ## verify and time the embedded workloads; ARGS are passed on
	$(UIRJIT) bench $(ARGS)

build: ## build bin/uirjit
	go build -o $(UIRJIT) ./cmd/uirjit

build-arm64:
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -o $(UIRJIT)-arm64 ./cmd/uirjit

test: ## run the tests
	go test ./...

test-modes: ## run the tests without cgo, with the race detector, and where Go fuses multiplies and adds
	CGO_ENABLED=0 go test ./...
	go test -race -timeout 30m ./...
	GOAMD64=v3 go test ./...

test-clang: ## run the tests with clang as the C compiler
	CC=clang go test ./...

test-gcc11: ## run the tests with GCC11, the oldest gcc that uirjit supports, as the compiler of kernels
	"$(GCC11)" -dumpversion | grep '^11\b'
	go test -exec 'env "CC=$(GCC11)"' $(or $(value ARGS),./...)

test-languages: ## grade a class with every packaging, Go and Rust included; needs cargo and npm
	go test ./bench/grade -run 'TestEveryPackaging|TestGoBuildsShare' -count 1 -v -all-languages

test-portable: ## run on Linux the unconfined worker that macOS uses
	go vet -tags portable ./...
	go test -tags portable ./native/sandbox ./native/cscan ./native/verify
	go test -tags portable ./cmd/uirjit -run 'TestScripts/^(portable|no_worker|doctor|verify.*|bench_c|test_(contract|edition2|threads))$$'

test-macos-build: ## build the worker and the test kernels for macOS, and judge them by the rules; needs clang, lld and ZIG_LIB
	ZIG_LIB="$(ZIG_LIB)" go test ./native/verify -count 1 -run TestBuildingForMacOS -macos-cc "$(CURDIR)/.ci/macos-cc"

test-gvisor: build ## run doctor, verify and grade --trust under gVisor; needs runsc, and root
	runsc --network=none do .ci/test-commands $(UIRJIT) </dev/null 2>&1 | awk '{ print } END { exit $$0 != "all passed" }'
	go test -c -o bin/verify.test ./native/verify
	runsc --network=none do bin/verify.test -test.run TestNoTurnIsLost </dev/null 2>&1 | awk '{ print } END { exit $$0 != "PASS" }'

test-arm64: build-arm64 ## run the same commands on linux/arm64, under qemu-user; needs Linux 6.7 and what conformance-arm64 needs
	.ci/with-arm64 .ci/test-commands $(UIRJIT)-arm64

fuzz: ## try PROGRAMS random programs of each edition and as many random sizes from SEED on, then fuzz the parser for FUZZTIME
	go test ./native/internal/randprog -run TestNativeCodeAgrees -timeout 0 -v -programs $(PROGRAMS) -builds $(BUILDS) -seed $(SEED)
	go test ./native -run TestRandomSizes -timeout 0 -shapes $(PROGRAMS) -shape-seed $(SEED)
	go test ./compiler -run 'TestRandomSchedules|TestLongestStrips|TestAnyMoves|TestEveryCandidate' -timeout 0 -scheduled-programs $(PROGRAMS) -schedule-seed $(SEED)
	go test ./compiler -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME)

planted-bugs: ## check that each bug planted in testdata/mycc is named and shrunk
	go test ./bench/grade -run TestPlantedBugs -timeout 0 -v -all-bugs
	go test ./native/internal/randprog -run TestMistakesAreIsolated -timeout 0 -v -isolated 400

prove-math: ## compare the vector forms of exp2, log2, sqrt and sin with the interpreter on all 2^32 inputs
	go test ./native -run TestVectorMath -timeout 0 -v -all-inputs

mutants: ## check that verify refuses each wrong mutant of our own plain C for the suite, on the inputs of seed SEED
	go test ./native/verify -run TestMutants -count 1 -timeout 0 -v -mutate -mutation-seed $(SEED)

test-install: ## install in each documented way, and run each binary from an empty folder
	.ci/test-install

conformance: build ## check the CASES of an EDITION with the check.py in the folder CONFORMANCE
	python3 $(CONFORMANCE)/check.py $(UIRJIT) $(CASES) --edition $(EDITION) $(ARGS)

conformance-verify: build ## check that our plain C for each of them passes `uirjit verify`
	UIRJIT_EDITION=$(EDITION) .ci/verify-rendered $(UIRJIT) $(CASES)

conformance-arm64: build-arm64 ## check them on linux/arm64; needs qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross
	.ci/uirjit-arm64 version
	python3 $(CONFORMANCE)/check.py .ci/uirjit-arm64 $(CASES) --edition $(EDITION) $(ARGS)

lint: ## run gofmt, go vet and staticcheck
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	go run $(STATICCHECK) ./...

lint-python: ## run ruff and mypy on the Python code
	cd bench/versus && ruff check --no-cache && ruff format --no-cache --diff && mypy --cache-dir /dev/null
	ruff check --no-cache --config $(PYPROJECT) $(OTHER_PYTHON) && ruff format --no-cache --diff --config $(PYPROJECT) $(OTHER_PYTHON)
	mypy --cache-dir /dev/null --config-file $(PYPROJECT) $(OTHER_PYTHON)

apidiff: ## check that the exported Go API keeps all that each release had; needs the git history
	.ci/apidiff $(RELEASES)

cross: ## build every package for each of PLATFORMS, unoptimized to save time
	for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -gcflags='all=-N -l' ./... || exit 1; \
	done

bench: build ## time the workloads for longer, and write bin/bench.html
	$(UIRJIT) bench --budget 3m --html bin/bench.html $(ARGS)

bench-go: ## run the Go benchmarks, which time uirjit itself
	go test -run '^$$' -bench . -benchmem -timeout 30m ./...

versus: build ## time uirjit beside the NumPy, JAX and PyTorch of PYTHON, and write bin/versus.md; ARGS are passed on
	$(PYTHON) -B bench/versus/versus.py $(UIRJIT) bin $(value ARGS)

chart: build ## redraw the README's chart, docs/speedup.svg; stop other work first
	$(UIRJIT) bench --budget 70s --svg docs/speedup.svg

measure-targets: ## time the reference kernels against each target of the embedded suite
	$(MEASURE)Targets -measure .

measure-repeat: build ## grade one submission in two separate runs, TRIES times, and compare the speed-ups
	$(MEASURE)Repeatability -measure . -uirjit "$(CURDIR)/$(UIRJIT)" -tries $(TRIES)

measure-busy: build ## likewise, with another process busy for half of one run
	$(MEASURE)Busy -measure . -uirjit "$(CURDIR)/$(UIRJIT)" -tries $(TRIES)

measure-class: ## time the grading of ten different submissions on the embedded suite
	$(MEASURE)Class -measure .

measure-scale: ## grade 20 submissions and then 200, and compare their time and memory
	$(MEASURE)Scale -measure .

autograder: ## write dist/autograder.zip for Gradescope, with the tests in SUITE, the grade flags in FLAGS and its limit of MINUTES; needs zip
	bench/grade/gradescope/pack dist/autograder.zip "$(SUITE)" "$(FLAGS)" "$(MINUTES)"

install: ## install uirjit in PREFIX/bin, or else where `go install` puts it
	$(if $(PREFIX),GOBIN="$(if $(filter /%,$(firstword $(DESTDIR)$(PREFIX))),,$(CURDIR)/)$(DESTDIR)$(PREFIX)/bin") go install ./cmd/uirjit

dist: ## write a release archive for each of PLATFORMS to dist/
	.ci/dist dist $(PLATFORMS)

clean: ## remove bin/ and dist/
	rm -rf bin dist

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-20s%s\n", $$1, $$2 }' Makefile
