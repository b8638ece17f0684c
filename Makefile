# Short ways into the CMake build.
#
#   make           build build/epicycle and the libraries
#   make demo      install what is missing, build, and run Newton's cradle
#   make test      install what is missing, build, and run the tests
#   make install   install below PREFIX
#   make deb       build a Debian package in build/
#   make docs      regenerate docs/actors.md

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_ARGS ?=

PACKAGES = gcc libc6-dev cmake libxml2-dev libgsl-dev
TEST_PACKAGES = g++ libcunit1-dev pkg-config

COMPILE = MAKEFLAGS=-s cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all configure demo test install deb docs clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all: configure
	@$(COMPILE) --target product

configure:
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_ARGS) || \
	  { echo "Epicycle needs: $(PACKAGES). 'make demo' installs them." >&2; exit 1; }

demo:
	@cmake/need-packages $(PACKAGES)
	@$(MAKE) all
	$(BUILD)/epicycle run models/newtons_cradle.xml --microsteps

test:
	@cmake/need-packages $(PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) configure
	@$(COMPILE)
	@cd $(BUILD) && ctest --parallel $(JOBS) --timeout 300 --output-on-failure --no-tests=error

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

deb:
	@cmake/need-packages $(PACKAGES) dpkg-dev file
	@$(MAKE) configure
	@$(COMPILE)
	cd $(BUILD) && cpack

docs: all
	$(BUILD)/epicycle actors --markdown > $(BUILD)/actors.md
	mv $(BUILD)/actors.md docs/actors.md

clean:
	rm -rf $(BUILD)
