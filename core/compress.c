#include "core/compress.h"

#include <pthread.h>
#include <zstd.h>

enum { LEVEL = 1 }; /* higher levels gain nothing on packed chunks */

typedef struct contexts {
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
} contexts;

static pthread_key_t contexts_key;

static void free_contexts(void *memory) {
    contexts *own = memory;
    ZSTD_freeCCtx(own->packer);
    ZSTD_freeDCtx(own->unpacker);
    free(own);
}

static void create_key(void) {
    if (pthread_key_create(&contexts_key, free_contexts))
        vx_panic("out of thread keys");
}

static contexts *thread_contexts(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    contexts *own = pthread_getspecific(contexts_key);
    if (own)
        return own;
    own = VX_NEW(contexts);
    *own = (contexts){ZSTD_createCCtx(), ZSTD_createDCtx()};
    if (!own->packer || !own->unpacker || pthread_setspecific(contexts_key, own))
        vx_panic("out of memory for zstd");
    return own;
}

void vx_compress(vx_writer *out, vx_bytes plain) {
    size_t bound = ZSTD_compressBound(plain.size);
    size_t size = ZSTD_compressCCtx(thread_contexts()->packer, vx_write_space(out, bound), bound,
                                    plain.data, plain.size, LEVEL);
    if (ZSTD_isError(size))
        vx_panic("cannot compress: %s", ZSTD_getErrorName(size));
    out->size -= bound - size;
}

vx_err vx_decompress(vx_writer *out, vx_bytes frame, size_t max_size) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return vx_fail(VX_ERR_CORRUPT, "compressed data is damaged: no zstd frame with a size");
    if (size > max_size)
        return vx_fail(VX_ERR_LIMIT, "compressed data holds %llu bytes; the limit is %zu", size,
                       max_size);
    if (ZSTD_findFrameCompressedSize(frame.data, frame.size) != frame.size)
        return vx_fail(VX_ERR_CORRUPT, "compressed data is damaged: not exactly one zstd frame");
    size_t result = ZSTD_decompressDCtx(thread_contexts()->unpacker, vx_write_space(out, size),
                                        size, frame.data, frame.size);
    if (result == size)
        return VX_OK;
    out->size -= size;
    return vx_fail(VX_ERR_CORRUPT, "compressed data is damaged: %s",
                   ZSTD_isError(result) ? ZSTD_getErrorName(result) : "wrong size");
}
