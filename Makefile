# Shortcuts over CMake. `make UNITY=OFF` compiles file by file, which is quicker after a small edit.
UNITY ?= ON
# CI makes warnings errors. A user's compiler may be newer, and have more of them.
WERROR ?= OFF
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
CONFIGURE = cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2 \
	-DCMAKE_UNITY_BUILD=$(UNITY) -DPTEKIT_WERROR=$(WERROR) $(CMAKE_FLAGS)

.PHONY: all demo install package test test-compilers test-install test-export test-chips test-sdks verify-npu fuzz lint speed record-speed bench bench-apps clean

all:
	scripts/install-packages build
	$(CONFIGURE)
	cmake --build build --target ptekit

demo: all
	scripts/install-packages run
	build/bin/ptekit run examples/ds_cnn/ds_cnn.pte --target cortex-m4 --build-root build/firmware \
		--input examples/ds_cnn/in.npy --expect examples/ds_cnn/out.npy

# Only the copying is done as root, and only where it must be.
install: all
	scripts/install-packages run export
	rm -f build/install_manifest.txt
	if mkdir -p "$(DESTDIR)$(PREFIX)" 2>/dev/null && [ -w "$(DESTDIR)$(PREFIX)" ]; then as_root=; else as_root=sudo; fi; \
		$$as_root env DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(PREFIX)" --strip >/dev/null
	@echo "Installed in $(DESTDIR)$(PREFIX)"

package: override CMAKE_FLAGS += -DPTEKIT_PORTABLE=ON
package: all
	scripts/install-packages package
	cpack --config build/CPackConfig.cmake

test:
	scripts/install-packages build run test
	$(CONFIGURE) -DPTEKIT_TESTS=ON
	cmake --build build
	ctest --test-dir build --output-on-failure --parallel "$$(nproc)"

# Apart from `make test`, since it installs a package, and removes it again.
test-install:
	scripts/install-packages test-install
	scripts/test-install

# Apart too, since it downloads gcc 14. `make test-compilers BUILDS=Short` is the part that CI runs.
test-compilers:
	scripts/install-packages build run test test-compilers
	$(CONFIGURE) -DPTEKIT_TESTS=ON
	cmake --build build --target test_compilers
	scripts/test-compilers $(BUILDS)

# Apart too, since it downloads PyTorch.
test-export: all
	scripts/install-packages run export
	scripts/test-export

# Apart too, since it downloads Renode and the RP2040 emulator. It needs micromamba.
test-chips: all
	scripts/install-packages run test-chips
	scripts/test-chips

# Apart too, since it downloads the Pico SDK and an old gcc. `make test-sdks SDKS=pico` is the part that CI runs.
test-sdks: all
	scripts/install-packages run export test-compilers
	scripts/test-sdks $(SDKS)

# Apart too, and slow: it compiles a hundred models with Vela for every NPU.
verify-npu: all
	scripts/install-packages export
	scripts/verify-npu $(NPU_FLAGS)

# A short seeded run. `make fuzz FUZZ_SECONDS=600` gives each reader that long.
fuzz:
	scripts/install-packages build fuzz
	scripts/fuzz $(FUZZ_SECONDS)

lint:
	scripts/install-packages build run test lint
	scripts/lint

speed record-speed: all
	scripts/install-packages run test
	cmake --build build --target speed
	build/bin/speed $(if $(filter record-speed,$@),--record)

# Apart, since it needs the export environment.
bench-apps: all
	scripts/install-packages run bench
	bench/app-table

# BENCH_MODELS names more folders of models to inspect.
bench: speed
	bench/build-times
	bench/npu-simulation
	cmake --build build --target compile_times inspect_times
	build/bin/compile_times
	build/bin/inspect_times examples tests/models $(BENCH_MODELS)

clean:
	rm -rf build
