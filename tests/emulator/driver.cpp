// A stand-in for libcuda that runs the emulated kernels, with one device of `__CUDA_ARCH__`.
//
// It is as lazy and strict as a driver may be: a stream does nothing until it is synchronised, new
// memory holds NaN, and a thread must bind the context. STAND_IN_FAULT makes something go wrong:
//
//   toolkit-stub, old-driver, no-device, old-device
//   out-of-memory:N   allocations fail from the Nth on
//   wrong-results     a kernel is skipped
//   poisoned:N        the Nth graph launch faults, and every call after it fails

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "kernel.h"
#include "threads.h"

namespace {

enum Result {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    STUB_LIBRARY = 34,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_PTX = 218,
    NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700,
    STREAM_CAPTURE_UNSUPPORTED = 900,
};

using Work = std::vector<std::function<void()>>;

struct Stream {
    Work queued, captured;
    bool is_capturing = false;
};

struct Function {
    Kernel kernel;
    unsigned max_threads;
    bool is_skipped;
};

// Also guards the emulator, which runs one grid at a time.
std::mutex lock;
std::map<const char*, size_t, std::greater<>> pinned;
std::atomic<bool> is_poisoned;
std::atomic<int> allocations, graph_launches;
thread_local void* current_context;

// N for the fault `name:N`, 1 for `name`, and 0 for any other.
int fault(const std::string& name) {
    const char* variable = getenv("STAND_IN_FAULT");
    const std::string chosen = variable ? variable : "";
    if (chosen.substr(0, chosen.find(':')) != name) return 0;
    return chosen == name ? 1 : std::stoi(chosen.substr(name.size() + 1));
}

int architecture() { return fault("old-device") ? 700 : __CUDA_ARCH__; }

Result health() { return !current_context ? INVALID_CONTEXT : is_poisoned ? ILLEGAL_ADDRESS : SUCCESS; }

Result enqueue(Stream* stream, std::function<void()> step) {
    const std::lock_guard guard(lock);
    if (!health()) (stream->is_capturing ? stream->captured : stream->queued).push_back(step);
    return health();
}

Result allocate(char** place, size_t bytes) {
    if (bytes == 0) return INVALID_VALUE;
    if (fault("out-of-memory") && ++allocations >= fault("out-of-memory")) return OUT_OF_MEMORY;
    *place = static_cast<char*>(memset(malloc(bytes), 0xff, bytes));
    return health();
}

bool is_pinned(const char* host) {
    const std::lock_guard guard(lock);
    const auto below = pinned.lower_bound(host);
    return below != pinned.end() && host < below->first + below->second;
}

template <class Value>
Result give(Value* place, Value value) {
    *place = value;
    return SUCCESS;
}

}  // namespace

extern "C" {

Result cuDriverGetVersion(int* version) {
    return fault("toolkit-stub") ? STUB_LIBRARY : give(version, fault("old-driver") ? 11080 : 12000);
}

Result cuGetErrorString(Result error, const char** text) {
    if (error == OUT_OF_MEMORY) return give<const char*>(text, "out of memory");
    return give<const char*>(text, error == ILLEGAL_ADDRESS ? "illegal address" : "another error");
}

Result cuInit(unsigned) { return fault("no-device") ? NO_DEVICE : SUCCESS; }
Result cuDeviceGet(int* device, int ordinal) { return ordinal == 0 ? give(device, 0) : INVALID_DEVICE; }

Result cuDeviceGetName(char* name, int size, int) {
    snprintf(name, size, "Emulated sm_%d", architecture() / 10);
    return SUCCESS;
}

Result cuDeviceGetAttribute(int* value, int attribute, int) {
    constexpr int MAJOR = 75, MINOR = 76, HAS_MEMORY_POOLS = 115;
    switch (attribute) {
        case MAJOR:
            return give(value, architecture() / 100);
        case MINOR:
            return give(value, architecture() / 10 % 10);
        // cudarc allocates in one of two ways, and the two architectures try one each.
        case HAS_MEMORY_POOLS:
            return give(value, int(architecture() >= 800));
        default:
            return INVALID_VALUE;
    }
}

Result cuDevicePrimaryCtxRetain(void** context, int) { return give<void*>(context, &lock); }
Result cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }
Result cuCtxGetCurrent(void** context) { return give(context, current_context); }
Result cuCtxSetCurrent(void* context) { return give(&current_context, context); }

// Pinned memory comes with an event, which the host code never records.
Result cuEventCreate(void** event, unsigned) { return give<void*>(event, &lock); }
Result cuEventSynchronize(void*) { return health(); }
Result cuEventDestroy_v2(void*) { return health(); }

Result cuModuleLoadData(std::string** module, const char* ptx) {
    const char* target = strstr(ptx, "\n.target sm_");
    if (!target || 10 * atoi(strchr(target, '_') + 1) != architecture()) return INVALID_PTX;
    *module = new std::string(ptx);
    return health();
}

Result cuModuleUnload(std::string* module) {
    delete module;
    return health();
}

Result cuModuleGetFunction(Function** function, std::string* module, const char* name) {
    const size_t entry = module->find(".entry " + std::string(name) + "(");
    if (entry == std::string::npos || !find_kernel(name)) return NOT_FOUND;
    const unsigned max_threads = atoi(&(*module)[module->find(".maxntid ", entry) + strlen(".maxntid ")]);
    *function = new Function{find_kernel(name), max_threads, fault("wrong-results") && strstr(name, "merge")};
    return health();
}

Result cuStreamCreate(Stream** stream, unsigned) { return give(stream, new Stream); }

Result cuStreamSynchronize(Stream* stream) {
    const std::lock_guard guard(lock);
    if (stream->is_capturing) return STREAM_CAPTURE_UNSUPPORTED;
    for (const auto& step : std::exchange(stream->queued, {})) {
        if (!health()) step();
    }
    return health();
}

Result cuStreamDestroy_v2(Stream* stream) {
    const Result result = cuStreamSynchronize(stream);
    delete stream;
    return result;
}

Result cuMemAlloc_v2(char** device, size_t bytes) { return allocate(device, bytes); }
Result cuMemAllocAsync(char** device, size_t bytes, Stream*) { return allocate(device, bytes); }
Result cuMemFreeAsync(char* device, Stream* stream) {
    return enqueue(stream, [=] { free(device); });
}

Result cuMemFree_v2(char* device) {
    free(device);
    return health();
}

Result cuMemHostAlloc(char** host, size_t bytes, unsigned) {
    const std::lock_guard guard(lock);
    const Result result = allocate(host, bytes);
    if (!result) pinned[*host] = bytes;
    return result;
}

Result cuMemFreeHost(char* host) {
    const std::lock_guard guard(lock);
    pinned.erase(host);
    return cuMemFree_v2(host);
}

Result cuMemsetD8Async(char* device, unsigned char byte, size_t bytes, Stream* stream) {
    return enqueue(stream, [=] { memset(device, byte, bytes); });
}

Result cuMemcpyHtoDAsync_v2(char* device, const char* host, size_t bytes, Stream* stream) {
    return enqueue(stream, [=] { memcpy(device, host, bytes); });
}

Result cuMemcpyDtoHAsync_v2(char* host, const char* device, size_t bytes, Stream* stream) {
    return is_pinned(host) ? enqueue(stream, [=] { memcpy(host, device, bytes); }) : INVALID_VALUE;
}

Result cuLaunchKernel(Function* function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                      unsigned block_y, unsigned block_z, unsigned, Stream* stream, void** arguments, void**) {
    if (grid_y * grid_z * block_y * block_z != 1 || threads > function->max_threads) return INVALID_VALUE;
    const auto pointer = [&](int index) { return *static_cast<void**>(arguments[index]); };
    const std::function<void()> kernel =
        std::bind(function->kernel, pointer(0), pointer(1), *static_cast<int*>(arguments[2]), pointer(3), pointer(4),
                  pointer(5), pointer(6), pointer(7));
    return function->is_skipped ? health() : enqueue(stream, [=] { run_grid(blocks, threads, kernel); });
}

Result cuStreamBeginCapture_v2(Stream* stream, int) { return give(&stream->is_capturing, true); }

Result cuStreamEndCapture(Stream* stream, Work** graph) {
    stream->is_capturing = false;
    return give(graph, new Work(std::exchange(stream->captured, {})));
}

Result cuGraphInstantiateWithFlags(Work** runnable, Work* graph, unsigned long long flags) {
    return flags ? INVALID_VALUE : give(runnable, new Work(*graph));
}

Result cuGraphLaunch(Work* graph, Stream* stream) {
    if (++graph_launches == fault("poisoned")) return enqueue(stream, [] { is_poisoned = true; });
    return enqueue(stream, [=] {
        for (const auto& step : *graph) step();
    });
}

Result cuGraphDestroy(Work* graph) {
    delete graph;
    return health();
}

Result cuGraphExecDestroy(Work* graph) { return cuGraphDestroy(graph); }
}
