# Short ways into the CMake build.
#
#   make           build build/epicycle and the libraries
#   make demo      install what is missing, build, run Newton's cradle and write its report
#   make test      install what is missing, build, and run the tests
#   make bench     time the benchmarks beside C written by hand
#   make install   install below PREFIX
#   make deb       build a Debian package in build/
#   make docs      regenerate docs/actors.md
#   make images    redraw docs/images
#   make fixtures  store this release's checkpoints and sweep in tests/stored

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_ARGS ?=

PACKAGES = gcc libc6-dev cmake libxml2-dev libgsl-dev libsundials-dev libsuitesparse-dev libpcre2-dev libzip-dev
PAGE_PACKAGES = librsvg2-2 libjs-dygraphs libmicrohttpd-dev
TEST_PACKAGES = g++ libcunit1-dev pkg-config

COMPILE = MAKEFLAGS=-s cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all configure demo test bench install deb docs images fixtures clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all: configure
	@$(COMPILE) --target product

configure:
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_ARGS) || \
	  { echo "Epicycle needs: $(PACKAGES). 'make demo' installs them." >&2; exit 1; }

demo:
	@cmake/need-packages $(PACKAGES) $(PAGE_PACKAGES)
	@$(MAKE) all
	$(BUILD)/epicycle run models/newtons_cradle.xml --microsteps -o $(BUILD)/cradle.html
	@echo "Open $(BUILD)/cradle.html in a browser to step through the collision."

test:
	@cmake/need-packages $(PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) configure
	@$(COMPILE)
	@cd $(BUILD) && ctest --parallel $(JOBS) --timeout 300 --output-on-failure --no-tests=error

bench:
	@cmake/need-packages $(PACKAGES) python3 time
	@$(MAKE) all
	bench/run.py $(BUILD)/epicycle
	bench/overheads.py $(BUILD)/epicycle
	bench/sweep.py $(BUILD)/epicycle
	@$(COMPILE) --target epicycle_python
	PYTHONPATH=$(BUILD)/python "$$(cmake/python-env)" bench/beside_scipy.py $(BUILD)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

deb:
	@cmake/need-packages $(PACKAGES) $(PAGE_PACKAGES) dpkg-dev file
	@$(MAKE) configure
	@$(COMPILE)
	cd $(BUILD) && cpack

docs: all
	$(BUILD)/epicycle actors --markdown > $(BUILD)/actors.md
	mv $(BUILD)/actors.md docs/actors.md

images: all
	sed -n '/^<model name="Ball">/,/^<.model>/p' README.md > $(BUILD)/ball.xml
	$(BUILD)/epicycle run $(BUILD)/ball.xml --quiet --y x --size 140x50 -o docs/images/ball.svg
	$(BUILD)/epicycle run models/newtons_cradle.xml --quiet -o docs/images/cradle.svg
	$(BUILD)/epicycle graph models/bang_bang.xml -o docs/images/diagram.svg
	-$(BUILD)/epicycle sweep models/lossy_control.xml --vary loss=0:0.1:0.5 --vary gain=2,4 \
	  --runs 200 --quiet --y pass --x-label 'packets lost' -o docs/images/rates.svg

fixtures: all
	tests/stored/store.sh $(BUILD)/epicycle

clean:
	rm -rf $(BUILD)
