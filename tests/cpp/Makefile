# Builds the tests of the core without R, and runs them under each instruction set. It needs GNU
# make. From the root of the checkout:
#
#   make -f tests/cpp/Makefile LEMON=FOLDER EIGEN=FOLDER
#
# LEMON and EIGEN are the folders that hold lemon/ and Eigen/, unless the compiler finds them.

BUILD = .library/cpp
# A copy of src/ that R has built. If given, its objects are linked and the core is not compiled.
BUILT_SRC =
CXXFLAGS = -std=c++17 -O2
# A program that runs the tests, such as qemu-aarch64.
EMULATOR =

ifeq ($(BUILT_SRC),)
core := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard src/core/*/*.cpp))
else
core := $(filter-out %/bindings.o,$(wildcard $(BUILT_SRC)/core/*/*.o $(BUILT_SRC)/generated/*.o))
endif
tests := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard tests/cpp/*.cpp))
program := $(BUILD)/core-tests.exe
headers := -Isrc $(if $(LEMON),-isystem "$(LEMON)") $(if $(EIGEN),-isystem "$(EIGEN)")

.PHONY: run program

# The baseline goes first, since the others are compared with its values.
run: $(program)
	@rm -rf $(BUILD)/baseline && mkdir $(BUILD)/baseline
	@status=0; for set in baseline avx2 avx512; do \
	  INFILL_SIMD=$$set $(EMULATOR) $(program) $(BUILD)/baseline || status=1; \
	done; exit $$status

program: $(program)

$(program): $(core) $(tests)
	@$(CXX) $(CXXFLAGS) -pthread $(LDFLAGS) $^ -o $@

$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	@echo "Compiling $<"
	@$(CXX) $(CXXFLAGS) -pthread $(headers) -DLEMON_ONLY_TEMPLATES -MMD -MP -c $< -o $@

-include $(core:.o=.d) $(tests:.o=.d)
