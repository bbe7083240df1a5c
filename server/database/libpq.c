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

vx_err vx_libpq_load(vx_libpq *pq) {
    void *library = dlopen("libpq.so.5", RTLD_NOW);
    if (!library)
        return vx_fail(VX_ERR_NOT_FOUND, "it needs the package libpq5: %s", dlerror());
#define FIND(name) VX_TRY(find(library, "PQ" #name, &pq->name));
    VX_LIBPQ_FUNCTIONS(FIND)
    return VX_OK;
}
