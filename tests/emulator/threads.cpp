// Runs each CUDA thread as a fibre, in the orders least kind to a kernel with a race: blocks, warps
// and lanes are shuffled, and a warp runs all the way to its next barrier before another one moves.

#include "threads.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "instructions.cuh"

Dimension threadIdx, blockIdx, gridDim;

// x86-64. `swapcontext` makes a system call, and is twenty times slower.
extern "C" void switch_stack(void** save, void* resume);
asm(R"(
    .text
switch_stack:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
)");

namespace {

constexpr unsigned LANES = 32, MAX_THREADS = 256, STACK_WORDS = 8000;

enum class Stop { InWarp, AtBarrier, Finished };

struct Fibre {
    alignas(16) void* stack[STACK_WORDS];
    void* resume;
    Stop stop;
    WarpInstruction instruction;
    void* registers;
};

Fibre fibres[MAX_THREADS];
void* scheduler;
const std::function<void()>* running;
std::minstd_rand dice;

void require(bool condition, const char* fault) {
    if (condition) return;
    fprintf(stderr, "emulator: %s\n", fault);
    abort();
}

void stop(Stop why) {
    fibres[threadIdx.x].stop = why;
    switch_stack(&fibres[threadIdx.x].resume, scheduler);
}

void start() {
    (*running)();
    stop(Stop::Finished);
}

std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), dice);
    return order;
}

Stop run_warp(unsigned warp) {
    Fibre* lanes = fibres + warp * LANES;
    for (;;) {
        // An odd stride visits every lane.
        const unsigned first = dice(), stride = dice() | 1;
        for (unsigned turn = 0; turn < LANES; ++turn) {
            threadIdx.x = warp * LANES + (first + turn * stride) % LANES;
            switch_stack(&scheduler, fibres[threadIdx.x].resume);
        }
        void* registers[LANES];
        for (unsigned lane = 0; lane < LANES; ++lane) {
            require(lanes[lane].stop == lanes->stop, "the lanes of a warp diverge");
            require(lanes->stop != Stop::InWarp || lanes[lane].instruction == lanes->instruction, "mixed instructions");
            registers[lane] = lanes[lane].registers;
        }
        if (lanes->stop != Stop::InWarp) return lanes->stop;
        lanes->instruction(registers);
    }
}

void run_block(unsigned threads) {
    for (Fibre* fibre = fibres; fibre < fibres + threads; ++fibre) {
        // As `switch_stack` leaves it: six registers, then the address to return to.
        fibre->stack[STACK_WORDS - 2] = reinterpret_cast<void*>(start);
        fibre->resume = &fibre->stack[STACK_WORDS - 8];
    }
    for (unsigned finished = 0; finished == 0;) {
        for (unsigned warp : shuffled(threads / LANES)) finished += run_warp(warp) == Stop::Finished;
        require(finished == 0 || finished == threads / LANES, "a warp ended while others wait at a barrier");
    }
}

}  // namespace

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel) {
    require(blocks > 0 && threads > 0 && threads % LANES == 0 && threads <= MAX_THREADS, "a bad launch size");
    running = &kernel;
    gridDim.x = blocks;
    for (unsigned block : shuffled(blocks)) {
        blockIdx.x = block;
        run_block(threads);
    }
}

void join_warp(WarpInstruction instruction, void* registers) {
    fibres[threadIdx.x].instruction = instruction;
    fibres[threadIdx.x].registers = registers;
    stop(Stop::InWarp);
}

void __syncthreads() { stop(Stop::AtBarrier); }
