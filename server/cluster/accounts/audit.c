/* The shared audit log. An entry's id is its key in the local table, which makes it unique. */
#include <sodium.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/audit.h"
#include "server/cluster/accounts/records.h"
#include "server/cluster/outbox.h"

static bool collect(vx_shared_accounts *self, const vx_record *local, vx_shared_record *record,
                    vx_writer *value) {
    vx_audit_entry entry;
    if (vx_audit_decode(local, &entry))
        return false;
    if (!entry.server[0])
        vx_text_copy(entry.server, sizeof entry.server, self->cluster->self.name);
    vx_audit_encode(value, &entry);
    sodium_bin2hex(record->id, sizeof record->id, local->key.data, local->key.size);
    const int64_t days = *self->accounts->settings->audit_days;
    record->stamp = 1;
    record->until_ms = days ? entry.unix_ms + days * VX_MS_PER_DAY : 0;
    return true;
}

void vx_sharing_on_audit(void *user, const vx_record *entry) {
    vx_shared_accounts *self = user;
    if (!vx_sharing_is_on(self->cluster))
        return;
    vx_writer value = {0};
    vx_shared_record record = {.kind = &vx_shared_audit};
    if (vx_outbox_check_room(self->cluster)) {
        self->state.must_offer = true; /* which sends the whole log */
        vx_sharing_save_state(self);
    } else if (collect(self, entry, &record, &value)) {
        record.value = vx_writer_bytes(&value);
        vx_shared_publish(self, &record);
    }
    vx_writer_free(&value);
}

static vx_err apply(vx_shared_accounts *self, const vx_shared_record *record,
                    const vx_shared_record *before) {
    (void)before;
    uint8_t key[VX_SHARED_ID_SIZE / 2];
    size_t size = 0;
    if (sodium_hex2bin(key, sizeof key, record->id, strlen(record->id), NULL, &size, NULL))
        return vx_fail(VX_ERR_CORRUPT, "its id means nothing");
    vx_audit_entry entry;
    VX_TRY(vx_audit_decode(&(vx_record){{key, size}, record->value, VX_OK}, &entry));
    if (strcmp(entry.server, self->cluster->self.name) == 0)
        entry.server[0] = '\0';
    vx_audit_adopt(self->accounts, (vx_bytes){key, size}, &entry);
    return VX_OK;
}

const vx_shared_kind vx_shared_audit = {.name = "audit",
                                        .unversioned = true,
                                        .apply = apply,
                                        .collect = collect,
                                        .table = VX_TABLE_AUDIT};
