#include "server/history/authors.h"

#include <stdio.h>

#include "server/state.h"
#include "world/storage/keys.h"

void vx_author_write(vx_server *server, uint32_t author, const char *name) {
    const vx_store_key key = vx_number_key(author);
    vx_writer *record = vx_server_scratch(server);
    vx_write_string(record, name);
    vx_store_put(vx_save_store(server->save), VX_TABLE_AUTHORS, vx_store_key_bytes(&key),
                 vx_writer_bytes(record));
}

static vx_err decode(vx_bytes value, char name[VX_MAX_NAME + 1]) {
    vx_reader reader = vx_reader_of(value);
    vx_read_string(&reader, name, VX_MAX_NAME + 1);
    return vx_reader_check(&reader);
}

vx_err vx_author_record_check(const vx_record *record) {
    uint64_t author;
    if (record->key.size != sizeof author || !vx_key_part(record->key, 0, sizeof author, &author) ||
        author > UINT32_MAX)
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    char name[VX_MAX_NAME + 1];
    return decode(record->value, name);
}

void vx_author_read(vx_store *store, uint32_t author, char name[VX_AUTHOR_NAME_SIZE]) {
    const vx_store_key key = vx_number_key(author);
    vx_writer record = {0};
    char stored[VX_MAX_NAME + 1];
    const bool found = !vx_store_get(store, VX_TABLE_AUTHORS, vx_store_key_bytes(&key), &record);
    if (!found || decode(vx_writer_bytes(&record), stored))
        snprintf(stored, sizeof stored, author ? "[number %u]" : "[server]", author);
    if (author & VX_AUTHOR_ROLLBACK)
        snprintf(name, VX_AUTHOR_NAME_SIZE, "rollback %u by %s", author - VX_AUTHOR_ROLLBACK,
                 stored);
    else
        snprintf(name, VX_AUTHOR_NAME_SIZE, "%s", stored);
    vx_writer_free(&record);
}

static vx_err note_rollback(void *user, const vx_record *record) {
    uint64_t author;
    if (vx_key_part(record->key, 0, sizeof author, &author) && author <= UINT32_MAX)
        *(uint32_t *)user = (uint32_t)author - VX_AUTHOR_ROLLBACK;
    return VX_OK;
}

vx_err vx_authors_count_rollbacks(vx_store *store, uint32_t *latest) {
    const vx_store_key first = vx_number_key(VX_AUTHOR_ROLLBACK);
    return vx_store_scan(store, VX_TABLE_AUTHORS, vx_store_key_bytes(&first), 0, note_rollback,
                         latest);
}
