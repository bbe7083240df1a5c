/* The file: magic, version, then each chunk's world, index and blob, then a checksum of all that.
 * Version 1 has no worlds. */
#include "client/chunk_store.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/array.h"
#include "core/file.h"
#include "world/blocks/voxels.h"

enum {
    MAGIC = 0x43435856, /* "VXCC" */
    VERSION = 2,
    CHECKSUM_SIZE = 8,
    CHUNK_OVERHEAD = 64, /* more than a chunk's framing in the file, so that fits the bound too */
    TEMPORARY = 1,
    FARTHEST = 1023, /* chunks beyond this count as equally far */
};

typedef struct stored_chunk {
    vx_ivec3 at;
    uint32_t world, size;
    uint8_t encoded[];
} stored_chunk;

static vx_key key_of(const vx_chunk_store *store, vx_ivec3 at) {
    vx_key key = vx_key_ivec3(at);
    key.high |= (uint64_t)store->world << 32;
    return key;
}

static void discard(vx_chunk_store *store, stored_chunk *chunk) {
    if (chunk)
        store->bytes -= chunk->size + CHUNK_OVERHEAD;
    free(chunk);
}

static void clear(vx_chunk_store *store) {
    VX_MAP_EACH (entry, &store->chunks)
        discard(store, entry->value);
    vx_map_free(&store->chunks);
}

static size_t remoteness(const vx_chunk_store *store, const stored_chunk *chunk, vx_ivec3 from) {
    int64_t most = chunk->world == store->world ? 0 : FARTHEST;
    for (int axis = 0; axis < 3; axis++)
        most = VX_MAX(most, llabs((int64_t)chunk->at.v[axis] - from.v[axis]));
    return (size_t)VX_MIN(most, FARTHEST);
}

/* Frees a quarter at once, so that it is rare. */
static void make_room(vx_chunk_store *store, vx_ivec3 near) {
    size_t bytes_at[FARTHEST + 1] = {0}, kept = 0, limit = 0;
    VX_MAP_EACH (entry, &store->chunks) {
        const stored_chunk *chunk = entry->value;
        bytes_at[remoteness(store, chunk, near)] += chunk->size + CHUNK_OVERHEAD;
    }
    while (limit < FARTHEST && kept + bytes_at[limit] <= (size_t)VX_CHUNK_STORE_BYTES / 4 * 3)
        kept += bytes_at[limit++];
    VX_ARRAY(vx_key) far = {0};
    VX_MAP_EACH (entry, &store->chunks)
        if (remoteness(store, entry->value, near) >= limit)
            vx_array_push(&far, entry->key);
    VX_EACH (key, &far)
        discard(store, vx_map_remove(&store->chunks, *key));
    vx_array_free(&far);
}

void vx_chunk_store_enter(vx_chunk_store *store, const char *world, bool temporary) {
    /* Two names that hash alike share their copies, which the server's hashes then correct. */
    const uint32_t hash = (uint32_t)vx_key_bytes(world, strlen(world)).low;
    store->world = temporary                    ? TEMPORARY
                   : strcmp(world, "main") == 0 ? 0
                                                : VX_MAX(hash, TEMPORARY + 1U);
}

vx_bytes vx_chunk_store_get(const vx_chunk_store *store, vx_ivec3 at) {
    const stored_chunk *chunk = vx_map_get(&store->chunks, key_of(store, at));
    return chunk ? (vx_bytes){chunk->encoded, chunk->size} : (vx_bytes){0};
}

void vx_chunk_store_put(vx_chunk_store *store, vx_ivec3 at, vx_bytes encoded) {
    if (encoded.size == 0 || vx_bytes_equal(encoded, vx_chunk_store_get(store, at)))
        return;
    if (store->bytes + encoded.size + CHUNK_OVERHEAD > VX_CHUNK_STORE_BYTES)
        make_room(store, at);
    stored_chunk *chunk = vx_alloc(1, sizeof *chunk + encoded.size);
    chunk->at = at;
    chunk->world = store->world;
    chunk->size = (uint32_t)encoded.size;
    memcpy(chunk->encoded, encoded.data, encoded.size);
    store->bytes += encoded.size + CHUNK_OVERHEAD;
    discard(store, vx_map_put(&store->chunks, key_of(store, at), chunk));
    store->changed |= store->world != TEMPORARY;
}

static bool parse(vx_chunk_store *store, vx_bytes file) {
    if (file.size < CHECKSUM_SIZE)
        return false;
    vx_reader whole = vx_reader_of(file);
    vx_reader body = vx_reader_of(vx_read_raw(&whole, file.size - CHECKSUM_SIZE));
    if (vx_read_u64(&whole) != vx_key_bytes(body.data, body.size).low ||
        vx_read_u32(&body) != MAGIC)
        return false;
    const uint32_t version = vx_read_u32(&body);
    if (version < 1 || version > VERSION)
        return false;
    while (!body.failure && vx_reader_left(&body)) {
        store->world = version > 1 ? (uint32_t)vx_read_varint(&body, UINT32_MAX) : 0;
        vx_ivec3 at = vx_read_ivec3(&body);
        vx_chunk_store_put(store, at, vx_read_blob(&body, VX_VOXELS_MAX_ENCODED));
    }
    return !body.failure;
}

void vx_chunk_store_open(vx_chunk_store *store, const char *folder, const vx_public_key *server) {
    char name[VX_KEY_TEXT_SIZE];
    store->folder = vx_copy_string(folder);
    store->path = vx_format("%s/%s", folder, vx_public_key_text(server, name));
    vx_file file = {0};
    if (vx_file_read(store->path, VX_CHUNK_STORE_BYTES, &file) ||
        !parse(store, vx_file_bytes(&file)))
        clear(store);
    else
        utimensat(AT_FDCWD, store->path, NULL, 0); /* counts as a visit */
    vx_file_free(&file);
    store->world = 0;
    store->changed = false;
}

/* False once the folder is within its bound, or cannot be brought there. */
static bool remove_oldest(const vx_chunk_store *store) {
    DIR *folder = opendir(store->folder);
    if (!folder)
        return false;
    char *oldest = NULL;
    time_t oldest_time = 0;
    size_t others = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *path = vx_format("%s/%s", store->folder, entry->d_name);
        struct stat status;
        if (strcmp(path, store->path) != 0 && lstat(path, &status) == 0 &&
            S_ISREG(status.st_mode) && (others++ == 0 || status.st_mtime < oldest_time)) {
            free(oldest);
            oldest = vx_copy_string(path);
            oldest_time = status.st_mtime;
        }
        free(path);
    }
    closedir(folder);
    bool removed = oldest && others >= VX_CHUNK_STORE_FILES && unlink(oldest) == 0;
    free(oldest);
    return removed;
}

static vx_err save(const vx_chunk_store *store) {
    VX_TRY(vx_file_make_dirs(store->folder));
    while (remove_oldest(store))
        continue;
    vx_writer file = {0};
    vx_write_u32(&file, MAGIC);
    vx_write_u32(&file, VERSION);
    VX_MAP_EACH (entry, &store->chunks) {
        const stored_chunk *chunk = entry->value;
        if (chunk->world == TEMPORARY)
            continue;
        vx_write_varint(&file, chunk->world);
        vx_write_ivec3(&file, chunk->at);
        vx_write_blob(&file, (vx_bytes){chunk->encoded, chunk->size});
    }
    vx_write_u64(&file, vx_key_bytes(file.data, file.size).low);
    vx_err err = vx_file_write(store->path, vx_writer_bytes(&file), 0600);
    vx_writer_free(&file);
    return err;
}

vx_err vx_chunk_store_close(vx_chunk_store *store) {
    vx_err err = store->changed ? save(store) : VX_OK;
    clear(store);
    free(store->folder);
    free(store->path);
    *store = (vx_chunk_store){0};
    return err;
}
