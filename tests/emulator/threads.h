#pragma once

#include <functional>

// Runs `kernel` once for each thread of each block. Aborts if threads disagree on a barrier.
void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel);

// What a lane brings to an instruction that its whole warp executes together, and takes away.
using WarpInstruction = void (*)(void* const (&lanes)[32]);
void join_warp(WarpInstruction instruction, void* registers);
