/* An archive in memory, for PhysicsFS. Its own PHYSFS_mountMemory() never frees one in 3.0.2. */
#include <physfs.h>

#include "core/vfs_internal.h"

typedef struct archive {
    atomic_uint readers;
    vx_file file;
} archive;

typedef struct reader {
    PHYSFS_Io io; /* first, so that the two have one address */
    archive *of;
    size_t at;
} reader;

static PHYSFS_sint64 read_bytes(PHYSFS_Io *io, void *out, PHYSFS_uint64 wanted) {
    reader *self = (reader *)io;
    size_t size = VX_MIN(wanted, self->of->file.size - self->at);
    if (size)
        memcpy(out, self->of->file.data + self->at, size);
    self->at += size;
    return (PHYSFS_sint64)size;
}

static int seek(PHYSFS_Io *io, PHYSFS_uint64 offset) {
    reader *self = (reader *)io;
    if (offset > self->of->file.size) {
        PHYSFS_setErrorCode(PHYSFS_ERR_PAST_EOF);
        return false;
    }
    self->at = offset;
    return true;
}

static PHYSFS_sint64 tell(PHYSFS_Io *io) {
    return (PHYSFS_sint64)((reader *)io)->at;
}

static PHYSFS_sint64 length(PHYSFS_Io *io) {
    return (PHYSFS_sint64)((reader *)io)->of->file.size;
}

static PHYSFS_Io *duplicate(PHYSFS_Io *io) {
    reader *copy = vx_copy(io, sizeof *copy);
    copy->of->readers++;
    copy->at = 0;
    return &copy->io;
}

static void destroy(PHYSFS_Io *io) {
    archive *shared = ((reader *)io)->of;
    if (--shared->readers == 0) {
        vx_file_free(&shared->file);
        free(shared);
    }
    free(io);
}

bool vx_mount_memory(vx_file *file, const char *name, const char *tree_point) {
    reader *first = VX_NEW(reader);
    first->io = (PHYSFS_Io){.read = read_bytes,
                            .seek = seek,
                            .tell = tell,
                            .length = length,
                            .duplicate = duplicate,
                            .destroy = destroy};
    first->of = VX_NEW(archive);
    first->of->readers = 1;
    first->of->file = *file;
    *file = (vx_file){0};
    bool mounted = PHYSFS_mountIo(&first->io, name, tree_point, true);
    if (!mounted)
        destroy(&first->io);
    return mounted;
}
