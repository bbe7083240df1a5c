#include "server/accounts/authors.h"

#include <stdio.h>
#include <strings.h>

#include "server/accounts/accounts.h"
#include "world/storage/keys.h"

void vx_author_write_with(vx_store *store, uint32_t author, const char *name, vx_bytes more) {
    const vx_store_key key = vx_number_key(author);
    vx_writer record = {0};
    vx_write_string(&record, name);
    if (more.size)
        vx_write_raw(&record, more.data, more.size);
    vx_store_put(store, VX_TABLE_AUTHORS, vx_store_key_bytes(&key), vx_writer_bytes(&record));
    vx_writer_free(&record);
}

void vx_author_write(vx_accounts *accounts, uint32_t author, const char *name) {
    vx_author_write_with(accounts->store, author, name, (vx_bytes){0});
}

static vx_err decode(vx_bytes value, char name[VX_MAX_NAME + 1]) {
    vx_reader reader = vx_reader_of(value);
    vx_read_string(&reader, name, VX_MAX_NAME + 1);
    return vx_reader_check(&reader);
}

static bool read_key(const vx_record *record, uint32_t *author) {
    uint64_t number = 0;
    const bool valid = record->key.size == sizeof number &&
                       vx_key_part(record->key, 0, sizeof number, &number) && number <= UINT32_MAX;
    *author = (uint32_t)number;
    return valid;
}

vx_err vx_author_record_open(const vx_record *record, uint32_t *author, vx_reader *more) {
    if (!read_key(record, author))
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    char name[VX_MAX_NAME + 1];
    *more = vx_reader_of(record->value);
    vx_read_string(more, name, sizeof name);
    return vx_reader_check(more);
}

vx_err vx_author_record_check(const vx_record *record) {
    return vx_author_record_open(record, &(uint32_t){0}, &(vx_reader){0});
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
        snprintf(name, VX_AUTHOR_NAME_SIZE, "%s%s",
                 author & VX_AUTHOR_MOD ? VX_MOD_AUTHOR_PREFIX : "", stored);
    vx_writer_free(&record);
}

static vx_err note_rollback(void *user, const vx_record *record) {
    uint32_t author;
    if (read_key(record, &author))
        *(uint32_t *)user = author - VX_AUTHOR_ROLLBACK;
    return VX_OK;
}

vx_err vx_authors_count_rollbacks(vx_store *store, uint32_t *latest) {
    const vx_store_key first = vx_number_key(VX_AUTHOR_ROLLBACK);
    return vx_store_scan(store, VX_TABLE_AUTHORS, vx_store_key_bytes(&first), 0, note_rollback,
                         latest);
}

typedef struct mod_search {
    const char *mod;
    uint32_t first, found, highest;
} mod_search;

static vx_err note_mod(void *user, const vx_record *record) {
    mod_search *search = user;
    uint32_t author;
    char name[VX_MAX_NAME + 1];
    if (!read_key(record, &author) || author < search->first)
        return VX_OK;
    search->highest = author;
    if (!record->damage && !decode(record->value, name) && strcasecmp(name, search->mod) == 0)
        search->found = author;
    return VX_OK;
}

static vx_err search_mods(vx_store *store, mod_search *search) {
    enum { SHARED_KEY_BYTES = 5 };
    const vx_store_key first = vx_number_key(search->first);
    return vx_store_scan(store, VX_TABLE_AUTHORS, vx_store_key_bytes(&first), SHARED_KEY_BYTES,
                         note_mod, search);
}

vx_err vx_author_find_mod(vx_store *store, const char *mod, uint32_t *author) {
    mod_search search = {.mod = mod, .first = VX_AUTHOR_MOD};
    VX_TRY(search_mods(store, &search));
    *author = search.found;
    return search.found
               ? VX_OK
               : vx_fail(VX_ERR_NOT_FOUND,
                         "no mod called %.64s has ever changed a block of its own accord", mod);
}

static vx_err find_or_add(vx_store *store, uint32_t first, const char *mod, uint32_t *author) {
    mod_search search = {.mod = mod, .first = first, .highest = first};
    VX_TRY(search_mods(store, &search));
    *author = search.found ? search.found : search.highest + 1;
    if (!search.found)
        vx_author_write_with(store, *author, mod, (vx_bytes){0});
    return VX_OK;
}

vx_err vx_author_of_mod(vx_store *store, const char *mod, uint32_t *author) {
    return *author ? VX_OK : find_or_add(store, VX_AUTHOR_MOD, mod, author);
}

vx_err vx_author_of_token(vx_store *store, const char *name, uint32_t *author) {
    return find_or_add(store, VX_AUTHOR_TOKEN, name, author);
}
