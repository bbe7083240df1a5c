#include "server/database/libpq.h"

#include <dlfcn.h>
#include <string.h>

static vx_err find(void *library, const char *name, void *function) {
    void *found = dlsym(library, name);
    if (!found)
        return vx_fail(VX_ERR_NOT_FOUND, "libpq lacks %s; it must be version 14 or later", name);
    memcpy(function, &found, sizeof found);
    return VX_OK;
}

/* A thread may still be connecting when the process exits, and OpenSSL would free what it uses. */
static void keep_openssl_at_exit(void *library) {
    enum { OPENSSL_INIT_NO_ATEXIT = 0x80000 };
    int (*init)(uint64_t options, const void *settings);
    if (find(library, "OPENSSL_init_crypto", &init) == VX_OK)
        init(OPENSSL_INIT_NO_ATEXIT, NULL);
}

vx_err vx_libpq_load(vx_libpq *pq) {
    void *library = dlopen("libpq.so.5", RTLD_NOW);
    if (!library)
        return vx_fail(VX_ERR_NOT_FOUND, "it needs the package libpq5: %s", dlerror());
    keep_openssl_at_exit(library);
#define FIND(name) VX_TRY(find(library, "PQ" #name, &pq->name));
    VX_LIBPQ_FUNCTIONS(FIND)
    return VX_OK;
}
