#include "server/accounts/visits.h"

#include "core/dates.h"
#include "server/accounts/accounts.h"
#include "world/storage/keys.h"

enum { DATE_SIZE = 8, NUMBER_SIZE = 4, EXPIRED_AT_ONCE = 256, EXPIRY_PAUSE_MS = 1000 };

static vx_store_key with_number(vx_store_key key, uint32_t player) {
    for (int shift = 24; shift >= 0; shift -= 8)
        key.data[key.size++] = (uint8_t)(player >> shift);
    return key;
}

static vx_store_key visits_key(uint32_t player) {
    return with_number((vx_store_key){{VX_VISITS_KEY}, 1}, player);
}

static vx_store_key address_key(int64_t unix_ms, uint32_t player) {
    return with_number(vx_number_key((uint64_t)unix_ms), player);
}

static int64_t read_date(vx_reader *reader) {
    return (int64_t)vx_read_varint(reader, VX_MAX_STORED_COUNT);
}

/* Of the addresses it has only the dates. */
static vx_err decode(vx_bytes value, vx_visits *visits) {
    vx_reader reader = vx_reader_of(value);
    visits->count = vx_read_varint(&reader, VX_MAX_STORED_COUNT);
    visits->first_ms = read_date(&reader);
    visits->last_ms = read_date(&reader);
    visits->address_count = vx_read_varint(&reader, VX_MAX_KEPT_ADDRESSES);
    for (size_t i = 0; i < visits->address_count && !reader.failure; i++)
        visits->addresses[i].last_ms = read_date(&reader);
    return vx_reader_check(&reader);
}

vx_err vx_visits_record_check(const vx_record *record) {
    if (record->key.size != 1 + NUMBER_SIZE)
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    return decode(record->value, &(vx_visits){0});
}

vx_err vx_address_record_check(const vx_record *record) {
    return record->key.size == DATE_SIZE + NUMBER_SIZE && record->value.size >= VX_HOST_SIZE
               ? VX_OK
               : vx_fail(VX_ERR_CORRUPT, "it is not a date, a player and an address");
}

vx_err vx_visits_read(vx_store *store, uint32_t player, int64_t since_ms, vx_visits *visits) {
    vx_store_key key = visits_key(player);
    vx_writer value = {0};
    vx_visits stored = {0};
    vx_err err = vx_store_get(store, VX_TABLE_MODERATION, vx_store_key_bytes(&key), &value);
    if (!err)
        err = decode(vx_writer_bytes(&value), &stored);
    if (err)
        stored = (vx_visits){0};
    *visits = (vx_visits){stored.count, .first_ms = stored.first_ms, .last_ms = stored.last_ms};
    for (size_t i = 0; i < stored.address_count; i++) {
        vx_past_address past = stored.addresses[i];
        key = address_key(past.last_ms, player);
        if (past.last_ms < since_ms ||
            vx_store_get(store, VX_TABLE_ADDRESSES, vx_store_key_bytes(&key), &value) ||
            value.size < VX_HOST_SIZE)
            continue;
        memcpy(past.address.host, value.data, VX_HOST_SIZE);
        visits->addresses[visits->address_count++] = past;
    }
    vx_writer_free(&value);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

int64_t vx_addresses_kept_since(const vx_accounts *accounts) {
    const int64_t days = *accounts->settings->address_days;
    return days ? vx_accounts_earliest_date(accounts) - days * VX_MS_PER_DAY : INT64_MAX;
}

static void delete_address(vx_store *store, uint32_t player, const vx_past_address *past) {
    const vx_store_key key = address_key(past->last_ms, player);
    vx_store_delete(store, VX_TABLE_ADDRESSES, vx_store_key_bytes(&key));
}

static void put_address_first(vx_accounts *accounts, const vx_identity *who, vx_visits *visits) {
    const vx_visits before = *visits;
    visits->addresses[0].last_ms = visits->last_ms;
    visits->address_count = 1;
    for (size_t i = 0; i < before.address_count; i++) {
        const vx_past_address *past = &before.addresses[i];
        if (visits->address_count == VX_MAX_KEPT_ADDRESSES || past->last_ms == visits->last_ms ||
            memcmp(past->address.host, who->address.host, VX_HOST_SIZE) == 0)
            delete_address(accounts->store, who->number, past);
        else
            visits->addresses[visits->address_count++] = *past;
    }
    const vx_store_key key = address_key(visits->last_ms, who->number);
    vx_store_put(accounts->store, VX_TABLE_ADDRESSES, vx_store_key_bytes(&key),
                 (vx_bytes){who->address.host, VX_HOST_SIZE});
    accounts->oldest_address_ms = VX_MIN(accounts->oldest_address_ms, visits->last_ms);
}

void vx_visits_note(vx_accounts *accounts, const vx_identity *who, bool begins) {
    vx_visits visits;
    (void)vx_visits_read(accounts->store, who->number, 0, &visits); /* damage starts it afresh */
    visits.last_ms = VX_MAX(vx_accounts_latest_date(accounts), 0);
    if (!visits.count)
        visits.first_ms = visits.last_ms;
    visits.count += begins && visits.count < VX_MAX_STORED_COUNT;
    if (*accounts->settings->address_days)
        put_address_first(accounts, who, &visits);
    vx_writer *value = vx_accounts_scratch(accounts);
    vx_write_varint(value, visits.count);
    vx_write_varint(value, (uint64_t)visits.first_ms);
    vx_write_varint(value, (uint64_t)visits.last_ms);
    vx_write_varint(value, visits.address_count);
    for (size_t i = 0; i < visits.address_count; i++)
        vx_write_varint(value, (uint64_t)visits.addresses[i].last_ms);
    const vx_store_key key = visits_key(who->number);
    vx_store_put(accounts->store, VX_TABLE_MODERATION, vx_store_key_bytes(&key),
                 vx_writer_bytes(value));
}

void vx_visits_erase(vx_store *store, uint32_t player, const vx_visits *visits) {
    const vx_store_key key = visits_key(player);
    vx_store_delete(store, VX_TABLE_MODERATION, vx_store_key_bytes(&key));
    for (size_t i = 0; i < visits->address_count; i++)
        delete_address(store, player, &visits->addresses[i]);
}

/* ---- Expiry ---- */

typedef struct sweep {
    int64_t since_ms, oldest_left_ms;
    size_t count;
    vx_writer *keys; /* as blobs */
} sweep;

static vx_err note_expired(void *user, const vx_record *record) {
    sweep *self = user;
    uint64_t date = 0;
    vx_key_part(record->key, 0, DATE_SIZE, &date);
    const int64_t unix_ms = (int64_t)VX_MIN(date, VX_MAX_STORED_COUNT);
    if (unix_ms >= self->since_ms || self->count++ == EXPIRED_AT_ONCE) {
        self->oldest_left_ms = unix_ms;
        return VX_ERR_BUSY;
    }
    vx_write_blob(self->keys, record->key);
    return VX_OK;
}

void vx_addresses_expire(vx_accounts *accounts) {
    const int64_t since_ms = vx_addresses_kept_since(accounts);
    const uint64_t now_ms = vx_time_ms(accounts->now);
    if (accounts->oldest_address_ms >= since_ms || now_ms < accounts->address_sweep_due_ms)
        return;
    accounts->address_sweep_due_ms = now_ms + EXPIRY_PAUSE_MS;
    sweep self = {since_ms, INT64_MAX, .keys = vx_accounts_scratch(accounts)};
    const uint8_t lowest = 0;
    const vx_err err = vx_store_scan(accounts->store, VX_TABLE_ADDRESSES, (vx_bytes){&lowest, 1}, 0,
                                     note_expired, &self);
    if (!err || err == VX_ERR_BUSY)
        accounts->oldest_address_ms = self.oldest_left_ms;
    for (vx_reader keys = vx_reader_of(vx_writer_bytes(self.keys)); vx_reader_left(&keys);)
        vx_store_discard(accounts->store, VX_TABLE_ADDRESSES, vx_read_blob(&keys, SIZE_MAX));
}
