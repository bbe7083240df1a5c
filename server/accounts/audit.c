#include "server/accounts/audit.h"

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/accounts.h"
#include "world/storage/keys.h"

static vx_store_key key_of_date(int64_t unix_ms) {
    return vx_number_key((uint64_t)VX_MAX(unix_ms, 0));
}

void vx_audit_put(vx_store *store, int64_t unix_ms, uint64_t tick, uint64_t count, const char *who,
                  const char *action, const char *outcome) {
    const vx_store_key parts[] = {key_of_date(unix_ms), vx_number_key(tick), vx_number_key(count)};
    vx_writer record = {0};
    for (size_t i = 0; i < VX_COUNT(parts); i++)
        vx_write_raw(&record, parts[i].data, parts[i].size);
    const size_t key_size = record.size;
    char cut[VX_MAX_AUDITED_ACTION + 1];
    vx_write_string(&record, who);
    vx_write_string(&record, vx_text_escape(cut, sizeof cut, action));
    vx_write_string(&record, outcome);
    vx_store_put(store, VX_TABLE_AUDIT, (vx_bytes){record.data, key_size},
                 (vx_bytes){record.data + key_size, record.size - key_size});
    vx_writer_free(&record);
}

void vx_audit_write(vx_accounts *accounts, const char *who, const char *action,
                    const char *outcome) {
    vx_store *store = accounts->store;
    vx_audit_put(store, vx_accounts_latest_date(accounts), accounts->header->tick,
                 accounts->actions_audited++, who, action, outcome);

    const int64_t days = *accounts->settings->audit_days;
    const vx_store_key oldest =
        key_of_date(vx_accounts_earliest_date(accounts) - days * VX_MS_PER_DAY);
    if (days)
        vx_store_expire(store, VX_TABLE_AUDIT, vx_store_key_bytes(&oldest));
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
    return vx_reader_check(&reader);
}

vx_err vx_audit_record_check(const vx_record *record) {
    if (record->key.size != 3 * sizeof(uint64_t))
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    return decode(record, &(vx_audit_entry){0});
}

static vx_err read_entry(void *user, const vx_record *record) {
    const reading *read = user;
    vx_audit_entry entry;
    if (decode(record, &entry))
        entry = (vx_audit_entry){.outcome = "damaged"};
    uint64_t date = 0;
    vx_key_part(record->key, 0, sizeof date, &date);
    entry.unix_ms = (int64_t)date;
    read->visit(read->user, &entry);
    return VX_OK;
}

vx_err vx_audit_read(vx_store *store, int64_t since_ms,
                     void (*visit)(void *user, const vx_audit_entry *entry), void *user) {
    const vx_store_key first = key_of_date(since_ms);
    return vx_store_scan(store, VX_TABLE_AUDIT, vx_store_key_bytes(&first), 0, read_entry,
                         &(reading){visit, user});
}
