#include "core/zip.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/stat.h>
#include <zip.h>

#include "core/buffer.h"
#include "core/file.h"
#include "core/map.h"
#include "core/text.h"

enum { MAX_LINKS = 40 }; /* in one path, as in Linux */

struct vx_zip {
    vx_zip_entry *top;
    VX_ARRAY(vx_zip_entry *) all;
    vx_map by_name;
    size_t unpacked; /* bytes */
};

/* ---- libzip is loaded for the first zip, since it brings OpenSSL and 2 MiB with it. ---- */

#define CALLS(X)                        \
    X(zip_source_buffer_create)         \
    X(zip_source_free)                  \
    X(zip_open_from_source)             \
    X(zip_discard)                      \
    X(zip_error_strerror)               \
    X(zip_error_fini)                   \
    X(zip_strerror)                     \
    X(zip_get_num_entries)              \
    X(zip_get_name)                     \
    X(zip_stat_index)                   \
    X(zip_file_get_external_attributes) \
    X(zip_fopen_index)                  \
    X(zip_fread)                        \
    X(zip_fclose)

static struct {
#define POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CALLS(POINTER)
    char *failure;
} lib;

static void *look_up(void *library, const char *name) {
    void *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol && !lib.failure)
        lib.failure = vx_copy_string(dlerror());
    return symbol;
}

static void load_library(void) {
    void *library = dlopen(VX_LIBZIP, RTLD_NOW);
#define LOOK_UP(name) lib.name = (__typeof__(lib.name))look_up(library, #name);
    CALLS(LOOK_UP)
}

/* ---- The tree ---- */

static vx_key child_key(const vx_zip_entry *folder, const char *name, size_t size) {
    vx_key key = vx_key_bytes(name, size);
    key.high ^= (uintptr_t)folder;
    return key;
}

static vx_zip_entry *child(const vx_zip *zip, const vx_zip_entry *folder, const char *name,
                           size_t size) {
    return vx_map_get(&zip->by_name, child_key(folder, name, size));
}

static bool is_dots(const char *part, size_t size, size_t dots) {
    return size == dots && strspn(part, ".") >= dots;
}

/* Finds or adds the entry and the folders above it. Windows programs write \ for /. */
static vx_err add_path(vx_zip *zip, const char *path, vx_zip_entry **entry) {
    *entry = zip->top;
    for (size_t size; *path; path += size + (path[size] != '\0')) {
        size = strcspn(path, "/\\");
        if (size == 0 || is_dots(path, size, 1))
            continue;
        if (is_dots(path, size, 2))
            return vx_fail(VX_ERR_INVALID, "its name leads out of the zip");
        vx_zip_entry *folder = *entry;
        if (folder->data)
            return vx_fail(VX_ERR_INVALID, "%s is both a file and a folder", folder->name);
        *entry = child(zip, folder, path, size);
        if (*entry)
            continue;
        if (zip->all.count > VX_ZIP_MAX_ENTRIES)
            return vx_fail(VX_ERR_LIMIT, "there are over %d files and folders", VX_ZIP_MAX_ENTRIES);
        *entry = VX_NEW(vx_zip_entry);
        **entry = (vx_zip_entry){.name = vx_format("%.*s", (int)size, path), .parent = folder};
        vx_array_push(&zip->all, *entry);
        vx_array_push(&folder->children, *entry);
        vx_map_put(&zip->by_name, child_key(folder, path, size), *entry);
    }
    return VX_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_LINKS
static vx_err follow(const vx_zip *zip, const char *path, int *links, const vx_zip_entry **at) {
    for (size_t size; *path; path += size + (path[size] != '\0')) {
        size = strcspn(path, "/");
        if (size == 0 || is_dots(path, size, 1))
            continue;
        const vx_zip_entry *next =
            is_dots(path, size, 2) ? (*at)->parent : child(zip, *at, path, size);
        if (!next)
            return VX_ERR_NOT_FOUND;
        if (!next->is_link)
            *at = next;
        else if (++*links > MAX_LINKS || next->data[0] == '/' || follow(zip, next->data, links, at))
            return VX_ERR_REFUSED;
    }
    return VX_OK;
}

vx_err vx_zip_find(const vx_zip *zip, const char *path, const vx_zip_entry **found) {
    *found = zip->top;
    return follow(zip, path, &(int){0}, found);
}

char *vx_zip_path(const vx_zip_entry *entry) {
    char *path = vx_copy_string(entry->parent ? entry->name : "");
    while (entry->parent && (entry = entry->parent)->parent) {
        char *longer = vx_format("%s/%s", entry->name, path);
        free(path);
        path = longer;
    }
    return path;
}

static void choose_top(vx_zip *zip, const char *landmark) {
    if (child(zip, zip->top, landmark, strlen(landmark)))
        return;
    vx_zip_entry *found = NULL;
    VX_EACH (folder, &zip->top->children) {
        if (!child(zip, *folder, landmark, strlen(landmark)))
            continue;
        if (found)
            return;
        found = *folder;
    }
    if (found) {
        found->parent = NULL;
        zip->top = found;
    }
}

/* ---- Unpacking ---- */

/* No checksum covers a name, but each is stored twice: in the directory, and before its data.
 * This gathers the latter. ZIP_CHECKCONS would compare them, but refuses zips made in a pipe. */
static vx_map local_names(vx_bytes file) {
    enum { NAME_SIZE_AT = 26 };
    vx_map names = {0};
    const uint8_t *end = file.data + file.size;
    for (const uint8_t *at = file.data; (at = memmem(at, (size_t)(end - at), "PK\3\4", 4)); at++) {
        vx_reader header = vx_reader_of((vx_bytes){at, (size_t)(end - at)});
        vx_read_raw(&header, NAME_SIZE_AT);
        const size_t size = vx_read_u16(&header);
        vx_read_u16(&header);
        const vx_bytes name = vx_read_raw(&header, size);
        if (!header.failure && names.count < (size_t)16 * VX_ZIP_MAX_ENTRIES)
            vx_map_put(&names, vx_key_bytes(name.data, name.size), (void *)at);
    }
    return names;
}

/* A name in UTF-8 may come from an extra field, which has a checksum of its own. */
static bool name_is_intact(const char *raw, const vx_map *local) {
    bool ascii = true;
    for (const char *at = raw; *at; at++)
        ascii &= (uint8_t)*at < 0x80;
    return vx_map_get(local, vx_key_bytes(raw, strlen(raw))) ||
           (!ascii && vx_text_is_utf8(raw, strlen(raw)));
}

static vx_err read_data(zip_t *archive, zip_uint64_t index, vx_zip_entry *entry) {
    zip_file_t *file = lib.zip_fopen_index(archive, index, 0);
    if (!file)
        return vx_fail(VX_ERR_CORRUPT, "%s", lib.zip_strerror(archive));
    /* libzip compares the checksum when a read meets the end. */
    const bool whole = lib.zip_fread(file, entry->data, entry->size) == (zip_int64_t)entry->size &&
                       lib.zip_fread(file, &(char){0}, 1) == 0;
    vx_err err = whole ? VX_OK : vx_fail(VX_ERR_CORRUPT, "it is damaged");
    lib.zip_fclose(file);
    return err;
}

static vx_err unpack_entry(vx_zip *zip, zip_t *archive, const zip_stat_t *info,
                           const vx_map *local) {
    const char *raw = lib.zip_get_name(archive, info->index, ZIP_FL_ENC_RAW);
    if (!raw || !name_is_intact(raw, local))
        return vx_fail(VX_ERR_CORRUPT, "its name is damaged");
    vx_zip_entry *entry;
    VX_TRY(add_path(zip, info->name, &entry));
    if (entry == zip->top || strchr("/\\", info->name[strlen(info->name) - 1]))
        return entry->data ? vx_fail(VX_ERR_INVALID, "it is both a file and a folder") : VX_OK;
    if (entry->data || entry->children.count)
        return vx_fail(VX_ERR_INVALID, "it is there twice");
    entry->size = info->size;
    if (info->size > VX_ZIP_MAX_FILE_SIZE) {
        entry->data = vx_copy_string("");
        return VX_OK;
    }
    if (info->size > VX_ZIP_MAX_SIZE - zip->unpacked)
        return vx_fail(VX_ERR_LIMIT, "unpacked, the zip is larger than the limit of %d bytes",
                       VX_ZIP_MAX_SIZE);
    zip->unpacked += info->size;
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    lib.zip_file_get_external_attributes(archive, info->index, 0, &system, &attributes);
    entry->is_link = system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
    entry->data = vx_alloc(entry->size + 1, 1);
    return read_data(archive, info->index, entry);
}

static vx_err unpack_all(vx_zip *zip, zip_t *archive, vx_bytes file) {
    vx_map local = local_names(file);
    vx_err err = VX_OK;
    const zip_int64_t count = lib.zip_get_num_entries(archive, 0);
    for (zip_int64_t i = 0; !err && i < count; i++) {
        zip_stat_t info;
        err = lib.zip_stat_index(archive, (zip_uint64_t)i, 0, &info)
                  ? vx_fail(VX_ERR_CORRUPT, "%s", lib.zip_strerror(archive))
                  : vx_context(unpack_entry(zip, archive, &info, &local), "%.200s", info.name);
    }
    if (count == 0 && local.count > 0)
        err = vx_fail(VX_ERR_CORRUPT, "its directory is damaged");
    vx_map_free(&local);
    return err;
}

static vx_err unpack(vx_zip *zip, vx_bytes file) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (lib.failure)
        return vx_fail(VX_ERR_IO, "zip files need libzip: %s", lib.failure);
    if (file.size == 0)
        return vx_fail(VX_ERR_CORRUPT, "the file is empty");
    zip_error_t error = {0};
    zip_source_t *source = lib.zip_source_buffer_create(file.data, file.size, 0, &error);
    zip_t *archive = source ? lib.zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    vx_err err = archive ? unpack_all(zip, archive, file)
                         : vx_fail(VX_ERR_CORRUPT, "%s", lib.zip_error_strerror(&error));
    if (archive)
        lib.zip_discard(archive);
    else
        lib.zip_source_free(source);
    lib.zip_error_fini(&error);
    return err;
}

vx_err vx_zip_load(const char *path, const char *landmark, vx_zip **zip) {
    vx_file file;
    VX_TRY(vx_file_read(path, VX_ZIP_MAX_SIZE, &file));
    vx_zip *made = VX_NEW(vx_zip);
    made->top = VX_NEW(vx_zip_entry);
    vx_array_push(&made->all, made->top);
    vx_err err = vx_context(unpack(made, vx_file_bytes(&file)), "%s", path);
    vx_file_free(&file);
    if (err) {
        vx_zip_free(made);
        return err;
    }
    choose_top(made, landmark);
    *zip = made;
    return VX_OK;
}

void vx_zip_free(vx_zip *zip) {
    if (!zip)
        return;
    VX_EACH (entry, &zip->all) {
        vx_array_free(&(*entry)->children);
        free((*entry)->name);
        free((*entry)->data);
        free(*entry);
    }
    vx_array_free(&zip->all);
    vx_map_free(&zip->by_name);
    free(zip);
}
