# Builds the kernels for the CPU, their tests, and the stand-in for libcuda. x86-64 Linux, with g++.

ARCHITECTURE ?= 80
KERNELS ?= ../../kernels
OUTPUT ?= ../../target/emulator/sm_$(ARCHITECTURE)
# The emulator's own loops are the slow part, and are not what is being checked.
UNCHECKED := threads instructions
SANITIZE ?= -fsanitize=address,alignment,bounds -fno-sanitize-recover=all

FLAGS := -std=c++17 -g1 -fPIC -mavx2 -mf16c -fno-strict-aliasing -fno-semantic-interposition -Wall -Werror \
	-Wno-unknown-pragmas -D__CUDA_ARCH__=$(ARCHITECTURE)0 -I. -I$(KERNELS)
HEADERS := $(wildcard *.h *.cuh $(KERNELS)/*.cuh)

all: $(OUTPUT)/kernel_tests $(OUTPUT)/libcuda.so

$(OUTPUT)/kernel_tests: kernel_tests.cpp $(OUTPUT)/libcuda.so
	g++ $(FLAGS) -O1 $(SANITIZE) $< -L$(OUTPUT) -lcuda -Wl,-rpath,'$$ORIGIN' -o $@

$(OUTPUT)/libcuda.so: $(addprefix $(OUTPUT)/,kernels.o driver.o $(UNCHECKED:=.o))
	g++ -shared -Wl,-soname,libcuda.so $(SANITIZE) $^ -o $@

$(OUTPUT)/kernels.o: $(KERNELS)/kernels.cu $(HEADERS) | $(OUTPUT)
	g++ $(FLAGS) -O1 $(SANITIZE) -c -x c++ $< -o $@

$(OUTPUT)/%.o: %.cpp $(wildcard *.h *.cuh) | $(OUTPUT)
	g++ $(FLAGS) $(if $(filter $*,$(UNCHECKED)),-O3,-O1 $(SANITIZE)) -c $< -o $@

$(OUTPUT):
	mkdir -p $@
