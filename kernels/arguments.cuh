// What every kernel is given. `src/encoder/cuda/layout.rs` writes it.
#pragma once

#include "tile.cuh"

// Except in attention, a warp takes a tile's worth of tokens through the whole of an operation.
constexpr int WARPS = 4;
constexpr int BLOCK_TOKENS = WARPS * TILE;

// One operation's share of the model. Each kernel says what it holds.
struct Parameters {
    const Half* matrices;
    const float* vectors;
    int outputs;
};

struct Token {
    // The first two are rows of the embeddings.
    int id, type, position;
};

// The queries of one sequence, from `first_query` on, that fit in a tile.
struct QueryTile {
    int sequence_start, sequence_length, first_query;
};

// Its counts are in memory, not in the launch, so that one recorded graph runs any batch.
struct Batch {
    int tokens, query_tiles;

    DEVICE const Token* token(int index) const { return reinterpret_cast<const Token*>(this + 1) + index; }
    DEVICE const QueryTile* query_tile(int index) const {
        return reinterpret_cast<const QueryTile*>(token(tokens)) + index;
    }
};

// Row-major, a row for each token, with room for whole blocks. Rows never mix outside attention, so
// the spare rows of the last block may hold anything.
struct Buffers {
    const Batch* batch;
    Half* states;
    // Queries, keys and values, side by side. `slices.cuh` borrows it.
    Half* projections;
    Half* context;
    float* logits;

    DEVICE bool block_is_idle(int token_block = blockIdx.x) const {
        return token_block * BLOCK_TOKENS >= batch->tokens;
    }
};

DEVICE int warps_first_token(int token_block = blockIdx.x) { return token_block * BLOCK_TOKENS + warp() * TILE; }
