#pragma once

#include <dlfcn.h>

// The signature that `kernels/kernels.cu` gives them all.
using Kernel = void (*)(const void*, const void*, int, const void*, void*, void*, void*, void*);

// Null if the stand-in for libcuda, which holds the kernels, has none of that name.
inline Kernel find_kernel(const char* name) {
    return reinterpret_cast<Kernel>(dlsym(dlopen("libcuda.so", RTLD_NOW | RTLD_NOLOAD), name));
}
