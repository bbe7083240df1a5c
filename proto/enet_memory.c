#include "proto/enet_memory.h"

#include <enet/enet.h>
#include <malloc.h>
#include <pthread.h>

#include "core/array.h"

enum { GRAIN = 64, SIZES = 24, MAX_KEPT_BYTES = 8 << 20 };

/* AddressSanitizer has to see each free. gcc and clang announce it differently. */
#if defined(__SANITIZE_ADDRESS__)
#define CHECKS_ADDRESSES true
#elif defined(__has_feature)
#define CHECKS_ADDRESSES __has_feature(address_sanitizer)
#else
#define CHECKS_ADDRESSES false
#endif

/* List n holds blocks of at least n grains. All are malloc's, so any thread may free any. */
static _Thread_local VX_ARRAY(void *) spares[SIZES + 1];
static _Thread_local size_t kept_bytes;

static void *take(size_t size) {
    const size_t grains = (size + GRAIN - 1) / GRAIN;
    /* In whole grains, or it could be kept in a list that its size never takes from. */
    if (grains > SIZES || spares[grains].count == 0)
        return malloc(grains * GRAIN);
    kept_bytes -= grains * GRAIN;
    return spares[grains].items[--spares[grains].count];
}

static void keep(void *memory) {
    const size_t grains = malloc_usable_size(memory) / GRAIN;
    if (CHECKS_ADDRESSES || grains == 0 || grains > SIZES ||
        kept_bytes + grains * GRAIN > MAX_KEPT_BYTES) {
        free(memory);
        return;
    }
    vx_array_push(&spares[grains], memory);
    kept_bytes += grains * GRAIN;
}

static void initialise(void) {
    const ENetCallbacks callbacks = {.malloc = take, .free = keep};
    VX_ASSERT(enet_initialize_with_callbacks(ENET_VERSION, &callbacks) == 0);
}

void vx_enet_memory_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise);
}

void vx_enet_memory_trim(void) {
    for (size_t grains = 0; grains <= SIZES; grains++) {
        VX_EACH (block, &spares[grains])
            free(*block);
        vx_array_free(&spares[grains]);
    }
    kept_bytes = 0;
}
