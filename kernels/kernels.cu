// The entry points: each operation at each hidden size, such as `embed_64`, all with one signature.

#include "attend.cuh"
#include "classify.cuh"
#include "embed.cuh"
#include "feed_forward.cuh"
#include "merge.cuh"
#include "project.cuh"
#include "slices.cuh"

#define KERNEL(operation, hidden, warps)                                                                  \
    extern "C" __global__ void __launch_bounds__((warps) * LANES)                                         \
        operation##_##hidden(const Half* matrices, const float* vectors, int outputs, const Batch* batch, \
                             Half* states, Half* projections, Half* context, float* logits) {             \
        operation<hidden>({matrices, vectors, outputs}, {batch, states, projections, context, logits});   \
    }

#define KERNELS(hidden)                   \
    KERNEL(embed, hidden, WARPS)          \
    KERNEL(project, hidden, WARPS)        \
    KERNEL(attend, hidden, hidden / TILE) \
    KERNEL(merge, hidden, WARPS)          \
    KERNEL(feed_forward, hidden, WARPS)   \
    KERNEL(feed_slice, hidden, WARPS)     \
    KERNEL(join_slices, hidden, WARPS)    \
    KERNEL(classify, hidden, WARPS)

KERNELS(64)
KERNELS(128)
