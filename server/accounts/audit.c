#include "server/accounts/audit.h"

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/accounts.h"
#include "world/storage/keys.h"

enum { KEY_PARTS = 3, KEY_SIZE = KEY_PARTS * sizeof(uint64_t) };

static vx_store_key key_of_date(int64_t unix_ms) {
    return vx_number_key((uint64_t)VX_MAX(unix_ms, 0));
}

void vx_audit_encode(vx_writer *out, const vx_audit_entry *entry) {
    vx_write_string(out, entry->who);
    vx_write_string(out, entry->action);
    vx_write_string(out, entry->outcome);
    if (entry->server[0])
        vx_write_string(out, entry->server);
}

/* The record points into `buffer`. */
static vx_record put(vx_store *store, const vx_store_key parts[KEY_PARTS], const char *who,
                     const char *action, const char *outcome, vx_writer *buffer) {
    vx_audit_entry entry = {0};
    vx_text_copy(entry.who, sizeof entry.who, who);
    vx_text_escape(entry.action, sizeof entry.action, action);
    vx_text_copy(entry.outcome, sizeof entry.outcome, outcome);
    for (size_t i = 0; i < KEY_PARTS; i++)
        vx_write_raw(buffer, parts[i].data, parts[i].size);
    vx_audit_encode(buffer, &entry);
    const vx_record record = {.key = {buffer->data, KEY_SIZE},
                              .value = {buffer->data + KEY_SIZE, buffer->size - KEY_SIZE}};
    vx_store_put(store, VX_TABLE_AUDIT, record.key, record.value);
    return record;
}

void vx_audit_put(vx_store *store, int64_t unix_ms, uint64_t tick, uint64_t count, const char *who,
                  const char *action, const char *outcome) {
    const vx_store_key parts[] = {key_of_date(unix_ms), vx_number_key(tick), vx_number_key(count)};
    vx_writer buffer = {0};
    put(store, parts, who, action, outcome, &buffer);
    vx_writer_free(&buffer);
}

static void expire(vx_accounts *accounts) {
    const int64_t days = *accounts->settings->audit_days;
    const vx_store_key oldest =
        key_of_date(vx_accounts_earliest_date(accounts) - days * VX_MS_PER_DAY);
    if (days)
        vx_store_expire(accounts->store, VX_TABLE_AUDIT, vx_store_key_bytes(&oldest));
}

void vx_audit_write(vx_accounts *accounts, const char *who, const char *action,
                    const char *outcome) {
    const vx_store_key parts[] = {key_of_date(vx_accounts_latest_date(accounts)),
                                  vx_number_key(accounts->header->tick),
                                  vx_number_key(accounts->actions_audited++)};
    vx_writer buffer = {0};
    const vx_record record = put(accounts->store, parts, who, action, outcome, &buffer);
    if (accounts->on_audit)
        accounts->on_audit(accounts->listener, &record);
    vx_audit_entry entry;
    if (accounts->show_audit && !vx_audit_decode(&record, &entry))
        accounts->show_audit(accounts->audience, &entry);
    vx_writer_free(&buffer);
    expire(accounts);
}

void vx_audit_adopt(vx_accounts *accounts, vx_bytes key, const vx_audit_entry *entry) {
    vx_writer *value = vx_accounts_scratch(accounts);
    vx_audit_encode(value, entry);
    vx_store_put(accounts->store, VX_TABLE_AUDIT, key, vx_writer_bytes(value));
    if (accounts->show_audit && entry->server[0])
        accounts->show_audit(accounts->audience, entry);
    expire(accounts);
}

typedef struct reading {
    void (*visit)(void *user, const vx_audit_entry *entry);
    void *user;
} reading;

static vx_err decode(const vx_record *record, vx_audit_entry *entry) {
    vx_reader reader = vx_reader_of(record->value);
    vx_read_string(&reader, entry->who, sizeof entry->who);
    vx_read_string(&reader, entry->action, sizeof entry->action);
    vx_read_string(&reader, entry->outcome, sizeof entry->outcome);
    entry->server[0] = '\0';
    if (vx_reader_left(&reader))
        vx_read_string(&reader, entry->server, sizeof entry->server);
    return vx_reader_check(&reader);
}

static int64_t date_of(const vx_record *record) {
    uint64_t date = 0;
    vx_key_part(record->key, 0, sizeof date, &date);
    return (int64_t)VX_MIN(date, VX_MAX_STORED_COUNT);
}

vx_err vx_audit_decode(const vx_record *record, vx_audit_entry *entry) {
    if (record->key.size != KEY_SIZE)
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    entry->unix_ms = date_of(record);
    return decode(record, entry);
}

vx_err vx_audit_record_check(const vx_record *record) {
    return vx_audit_decode(record, &(vx_audit_entry){0});
}

static vx_err read_entry(void *user, const vx_record *record) {
    const reading *read = user;
    vx_audit_entry entry;
    if (decode(record, &entry))
        entry = (vx_audit_entry){.outcome = "damaged"};
    entry.unix_ms = date_of(record);
    read->visit(read->user, &entry);
    return VX_OK;
}

vx_err vx_audit_read(vx_store *store, int64_t since_ms,
                     void (*visit)(void *user, const vx_audit_entry *entry), void *user) {
    const vx_store_key first = key_of_date(since_ms);
    return vx_store_scan(store, VX_TABLE_AUDIT, vx_store_key_bytes(&first), 0, read_entry,
                         &(reading){visit, user});
}
