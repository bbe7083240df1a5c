#include "server/daemon/last_start.h"

#include <libgen.h>
#include <limits.h>

#include "server/settings/passwords.h"
#include "server/settings/settings.h"
#include "world/storage/backup.h"

/* The file is a u8 format, four paths, and a key and a value for each override, all as blobs. */
enum { FORMAT = 1, MAX_FILE_SIZE = 1 << 20 };

static char *read_text(vx_reader *reader) {
    const vx_bytes text = vx_read_blob(reader, PATH_MAX);
    return text.size ? vx_format("%.*s", (int)text.size, (const char *)text.data) : NULL;
}

static vx_err decode(vx_bytes bytes, vx_last_start *start) {
    vx_reader reader = vx_reader_of(bytes);
    if (vx_read_u8(&reader) != FORMAT)
        vx_reader_reject(&reader, "its format is unknown");
    start->config_path = read_text(&reader);
    start->mods_dir = read_text(&reader);
    start->data_dir = read_text(&reader);
    start->restored_path = read_text(&reader);
    vx_err err = vx_reader_check(&reader);
    while (!err && vx_reader_left(&reader) > 0) {
        char *key = read_text(&reader), *value = read_text(&reader);
        err = vx_reader_check(&reader);
        if (!err)
            err = vx_config_set(start->overrides, key ? key : "", value ? value : "");
        free(key);
        free(value);
    }
    start->known = !err;
    return err;
}

vx_err vx_last_start_read(const char *user_dir, vx_last_start *start) {
    *start = (vx_last_start){.overrides = vx_server_config_create()};
    char *path = vx_format("%s/" VX_LAST_START_FILE, user_dir);
    vx_file file;
    vx_err err = vx_file_read(path, MAX_FILE_SIZE, &file);
    if (!err && decode(vx_file_bytes(&file), start)) {
        vx_last_start_free(start);
        start->overrides = vx_server_config_create();
        err = vx_fail(VX_ERR_CORRUPT, "%s is damaged: %s; delete it, or start the server once",
                      path, vx_error_message());
    }
    vx_file_free(&file);
    free(path);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

static void write_text(vx_writer *out, const char *text) {
    vx_write_blob(out, vx_text_bytes(text ? text : ""));
}

vx_err vx_last_start_write(const char *user_dir, const vx_last_start *start) {
    vx_writer out = {0};
    vx_write_u8(&out, FORMAT);
    write_text(&out, start->config_path);
    write_text(&out, start->mods_dir);
    write_text(&out, start->data_dir);
    write_text(&out, start->restored_path);
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const char *key = vx_server_settings[i].key;
        if (vx_config_is_set(start->overrides, key)) {
            char *value = vx_passwords_shown_value(start->overrides, key);
            write_text(&out, key);
            write_text(&out, value);
            free(value);
        }
    }
    VX_EACH (extra, vx_config_extras_of(start->overrides)) {
        write_text(&out, extra->key);
        write_text(&out, extra->text);
    }
    char *path = vx_format("%s/" VX_LAST_START_FILE, user_dir);
    vx_file old;
    const bool same = vx_file_read(path, MAX_FILE_SIZE, &old) == VX_OK &&
                      vx_bytes_equal(vx_file_bytes(&old), vx_writer_bytes(&out));
    const vx_err err = same ? VX_OK : vx_file_write(path, vx_writer_bytes(&out), 0640);
    vx_file_free(&old);
    free(path);
    vx_writer_free(&out);
    return err;
}

void vx_last_start_free(vx_last_start *start) {
    free(start->config_path);
    free(start->mods_dir);
    free(start->data_dir);
    free(start->restored_path);
    vx_config_destroy(start->overrides);
    *start = (vx_last_start){0};
}

char *vx_last_start_config(const char *user_dir, const vx_last_start *start) {
    if (start->config_path)
        return vx_copy_string(start->config_path);
    char *service = start->known ? NULL : vx_service_config(user_dir);
    return service ? service : vx_format("%s/" VX_SETTINGS_FILE, user_dir);
}

/* As the install chooses it. */
static char *service_settings_dir(void) {
    char *program = realpath("/proc/self/exe", NULL);
    char *own = program ? vx_format("%s/etc/voxeld", dirname(dirname(program))) : NULL;
    free(program);
    if (own && strcmp(own, "/usr/local/etc/voxeld") != 0 && vx_file_is_dir(own))
        return own;
    free(own);
    return vx_copy_string("/etc/voxeld");
}

char *vx_service_config(const char *user_dir) {
    static const char instances[] = VX_INSTANCES_DIR "/";
    const char *name = strcmp(user_dir, VX_SERVICE_DIR) == 0 ? "server" : NULL;
    if (strncmp(user_dir, instances, sizeof instances - 1) == 0)
        name = user_dir + sizeof instances - 1;
    if (!name || !name[0] || name[0] == '.' || strchr(name, '/'))
        return NULL;
    char *folder = service_settings_dir();
    char *path = vx_file_is_dir(folder) ? vx_format("%s/%s.conf", folder, name) : NULL;
    free(folder);
    return path;
}
