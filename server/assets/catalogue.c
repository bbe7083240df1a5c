#include "server/assets/catalogue.h"

#include "core/image.h"
#include "core/log.h"
#include "core/text.h"
#include "world/sound/decoder.h"

enum { SCAN_PRIORITY = 4 }; /* after logins and the ground under a player */

typedef struct vx_scan {
    vx_task task;
    vx_vfs *vfs;
    char mod[VX_NAMESPACE_SIZE];
    vx_file_kind kind; /* being walked */
    VX_ARRAY(vx_content_file *) found;
    vx_map by_name;
    vx_catalogue *catalogue; /* for the main thread */
} vx_scan;

static vx_key name_key(const vx_content_file *file) {
    return vx_content_key(file->kind, file->id.text);
}

static vx_key hash_key(const vx_hash *hash) {
    return vx_key_bytes(hash->bytes, sizeof hash->bytes);
}

static void free_file(vx_content_file *file) {
    free(file->path);
    free(file->checksums);
    free(file);
}

vx_err vx_content_id(const char *mod, const char *name, vx_id *id) {
    if (strchr(name, ':')) /* or it could name another mod's file */
        return vx_fail(VX_ERR_INVALID, "a file's name may not have a colon");
    return vx_id_parse(name, mod, id);
}

vx_err vx_content_walk(const vx_vfs *vfs, const char *mod, vx_file_kind kind, vx_vfs_visitor *visit,
                       void *user) {
    char *folder = vx_format("game/%s/%s", mod, vx_file_rules[kind].folder);
    vx_err err = vx_vfs_walk(vfs, folder, vx_file_rules[kind].extension, visit, user);
    free(folder);
    return err;
}

vx_err vx_content_check_format(vx_file_kind kind, const vx_file *file) {
    if (kind == VX_FILE_SOUND || kind == VX_FILE_OGG_SOUND)
        return vx_context(vx_sound_verify(kind == VX_FILE_SOUND ? VX_SOUND_WAV : VX_SOUND_OGG,
                                          vx_file_bytes(file)),
                          "%s", file->name);
    vx_image image;
    VX_TRY(vx_image_decode(file->name, vx_file_bytes(file), VX_MAX_TEXTURE_SIDE, &image));
    free(image.pixels);
    return VX_OK;
}

typedef struct checking {
    const vx_vfs *vfs;
    vx_file_kind kind;
    vx_map wav_names; /* an Ogg file of such a name is not used */
} checking;

static vx_err check_file(void *user, const char *path, const char *name) {
    checking *check = user;
    char folded[VX_ID_SIZE];
    vx_text_copy(folded, sizeof folded, name);
    vx_text_fold(folded);
    if (check->kind == VX_FILE_SOUND)
        vx_map_put(&check->wav_names, vx_key_string(folded), check);
    if (check->kind == VX_FILE_OGG_SOUND && vx_map_get(&check->wav_names, vx_key_string(folded)))
        return VX_OK;
    vx_file file;
    VX_TRY(vx_vfs_read(check->vfs, path, vx_file_rules[check->kind].max_size, &file));
    vx_err err = vx_content_check_format(check->kind, &file);
    vx_file_free(&file);
    return err;
}

vx_err vx_content_check(const vx_vfs *vfs, const char *mod) {
    static const vx_file_kind kinds[] = {VX_FILE_TEXTURE, VX_FILE_SOUND, VX_FILE_OGG_SOUND};
    checking check = {.vfs = vfs};
    vx_err err = VX_OK;
    for (size_t i = 0; !err && i < VX_COUNT(kinds); i++) {
        check.kind = kinds[i];
        err = vx_content_walk(vfs, mod, check.kind, check_file, &check);
    }
    vx_map_free(&check.wav_names);
    return err;
}

/* ---- On a worker ---- */

static uint64_t *checksum_pieces(const vx_file *file) {
    uint64_t *checksums = vx_alloc(file->size / VX_PIECE_SIZE + 1, sizeof *checksums);
    for (size_t at = 0; at < file->size; at += VX_PIECE_SIZE)
        checksums[at / VX_PIECE_SIZE] =
            vx_key_bytes(file->data + at, VX_MIN(file->size - at, VX_PIECE_SIZE)).low;
    return checksums;
}

static vx_err describe(const vx_scan *scan, const char *path, const char *name,
                       vx_content_file *file) {
    VX_TRY(vx_context(vx_content_id(scan->mod, name, &file->id), "%s", path));
    const vx_content_file *twin = vx_map_get(&scan->by_name, name_key(file));
    if (!twin && file->kind == VX_FILE_OGG_SOUND)
        twin = vx_map_get(&scan->by_name, vx_content_key(VX_FILE_SOUND, file->id.text));
    if (twin)
        return vx_fail(VX_ERR_EXISTS, "%s: %s is %s already", path, twin->path, file->id.text);
    vx_file read;
    VX_TRY(vx_vfs_read(scan->vfs, path, vx_file_rules[file->kind].max_size, &read));
    vx_err err = read.size ? VX_OK : vx_fail(VX_ERR_INVALID, "%s is empty", read.name);
    if (!err && file->kind == VX_FILE_TEXTURE)
        err = vx_content_check_format(file->kind, &read);
    if (!err && file->kind == VX_FILE_OGG_SOUND)
        err = vx_context(vx_sound_describe(VX_SOUND_OGG, vx_file_bytes(&read), &(vx_sound_info){0}),
                         "%s", read.name);
    file->size = (uint32_t)read.size;
    file->hash = vx_hash_of(vx_file_bytes(&read));
    file->checksums = err ? NULL : checksum_pieces(&read);
    vx_file_free(&read);
    return err;
}

static vx_err visit_file(void *user, const char *path, const char *name) {
    vx_scan *scan = user;
    if (vx_task_cancelled(&scan->task))
        return vx_fail(VX_ERR_CANCELLED, "the scan is cancelled");
    if (scan->found.count == VX_MAX_CONTENT_NAMES)
        return vx_fail(VX_ERR_LIMIT, "%s: there are over %d files", path, VX_MAX_CONTENT_NAMES);
    vx_content_file file = {.kind = scan->kind};
    if (describe(scan, path, name, &file)) {
        vx_log_warning("clients do not get a %s: %s", vx_file_rules[file.kind].name,
                       vx_error_message());
        return VX_OK;
    }
    file.path = vx_copy_string(path);
    vx_content_file *kept = vx_copy(&file, sizeof file);
    vx_array_push(&scan->found, kept);
    vx_map_put(&scan->by_name, name_key(kept), kept);
    return VX_OK;
}

static void run_scan(vx_task *task) {
    vx_scan *scan = VX_CONTAINER_OF(task, vx_scan, task);
    for (scan->kind = 0; scan->kind < VX_FILE_KINDS; scan->kind++) {
        vx_err err = vx_content_walk(scan->vfs, scan->mod, scan->kind, visit_file, scan);
        if (err && err != VX_ERR_CANCELLED)
            vx_log_warning("clients do not get all %s of %s: %s", vx_file_rules[scan->kind].folder,
                           scan->mod, vx_error_message());
    }
}

static void release_scan(vx_task *task) {
    vx_scan *scan = VX_CONTAINER_OF(task, vx_scan, task);
    VX_EACH (file, &scan->found)
        free_file(*file);
    vx_array_free(&scan->found);
    vx_map_free(&scan->by_name);
    vx_vfs_release(scan->vfs);
    free(scan);
}

/* ---- On the main thread ---- */

static void remove_vanished(vx_catalogue *catalogue, const vx_scan *scan) {
    VX_EACH (each, &catalogue->files) {
        vx_content_file *file = *each;
        char mod[VX_NAMESPACE_SIZE];
        vx_id_namespace(&file->id, mod);
        if (!file->path || strcmp(mod, scan->mod) != 0 ||
            vx_map_get(&scan->by_name, name_key(file)))
            continue;
        free(file->path);
        free(file->checksums);
        *file = (vx_content_file){file->kind, file->id, .revision = catalogue->revision};
    }
}

/* Takes over its checksums. False if there is no room for its name. */
static bool take_in(vx_catalogue *catalogue, vx_content_file *found) {
    vx_content_file *file = vx_map_get(&catalogue->by_name, name_key(found));
    if (!file) {
        if (catalogue->files.count == VX_MAX_CONTENT_NAMES)
            return false;
        file = VX_NEW(vx_content_file);
        vx_array_push(&catalogue->files, file);
        vx_map_put(&catalogue->by_name, name_key(found), file);
    }
    bool same = vx_hash_equal(&file->hash, &found->hash);
    uint32_t revision = same ? file->revision : catalogue->revision;
    free(file->path);
    free(file->checksums);
    *file = *found;
    found->checksums = NULL;
    file->path = vx_copy_string(found->path);
    file->revision = revision;
    return true;
}

/* Returns the size of all files together. */
static uint64_t index_hashes(vx_catalogue *catalogue) {
    uint64_t total = 0;
    vx_map_clear(&catalogue->by_hash);
    VX_EACH (file, &catalogue->files) {
        if ((*file)->path)
            vx_map_put(&catalogue->by_hash, hash_key(&(*file)->hash), *file);
        total += (*file)->size;
    }
    return total;
}

/* Takes the mod's scan, if there is one, off the list. */
static vx_scan *withdraw_scan(vx_catalogue *catalogue, const char *mod) {
    for (size_t i = 0; i < catalogue->scans.count; i++) {
        vx_scan *scan = catalogue->scans.items[i];
        if (strcmp(scan->mod, mod) == 0) {
            vx_array_swap_remove(&catalogue->scans, i);
            return scan;
        }
    }
    return NULL;
}

/* A new revision is all that it takes to tell the clients; see download.c. */
static void finish_scan(vx_task *task) {
    const vx_scan *scan = VX_CONTAINER_OF(task, vx_scan, task);
    vx_catalogue *catalogue = scan->catalogue;
    withdraw_scan(catalogue, scan->mod);
    catalogue->revision++;
    remove_vanished(catalogue, scan);
    size_t left_out = 0;
    VX_EACH (file, &scan->found)
        left_out += !take_in(catalogue, *file);
    if (left_out)
        vx_log_warning("clients do not get %zu files of %s: all mods together may have %d",
                       left_out, scan->mod, VX_MAX_CONTENT_NAMES);
    if (index_hashes(catalogue) > VX_MAX_CONTENT_BYTES)
        vx_log_warning("with %s the mods have more content than the %d MiB that a client takes",
                       scan->mod, VX_MAX_CONTENT_BYTES >> 20);
}

vx_err vx_content_rescan(vx_catalogue *catalogue, const char *mod) {
    vx_scan *scan = VX_NEW(vx_scan);
    scan->task = (vx_task){
        .run = run_scan, .finish = finish_scan, .release = release_scan, .priority = SCAN_PRIORITY};
    scan->vfs = vx_vfs_retain(catalogue->vfs);
    scan->catalogue = catalogue;
    vx_text_copy(scan->mod, sizeof scan->mod, mod);
    vx_err err = vx_pool_submit(catalogue->pool, &scan->task);
    if (err) {
        release_scan(&scan->task);
        return vx_context(err, "cannot scan the content of %s", mod);
    }
    vx_scan *earlier = withdraw_scan(catalogue, mod);
    if (earlier)
        vx_pool_cancel(catalogue->pool, &earlier->task);
    vx_array_push(&catalogue->scans, scan);
    return VX_OK;
}

void vx_catalogue_free(vx_catalogue *catalogue) {
    VX_EACH (scan, &catalogue->scans)
        vx_pool_cancel(catalogue->pool, &(*scan)->task);
    VX_EACH (file, &catalogue->files)
        free_file(*file);
    vx_array_free(&catalogue->scans);
    vx_array_free(&catalogue->files);
    vx_map_free(&catalogue->by_name);
    vx_map_free(&catalogue->by_hash);
}

bool vx_catalogue_lacks(const vx_catalogue *catalogue, vx_file_kind kind, const vx_id *id) {
    const vx_content_file *file = vx_map_get(&catalogue->by_name, vx_content_key(kind, id->text));
    return catalogue->files.count && !catalogue->scans.count && !(file && file->path);
}

const vx_content_file *vx_catalogue_find(const vx_catalogue *catalogue, const vx_hash *hash) {
    return vx_map_get(&catalogue->by_hash, hash_key(hash));
}
