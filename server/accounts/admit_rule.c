#include "server/accounts/admit_rule.h"

#include "world/storage/keys.h"
#include "world/storage/problems.h"

const char *const vx_admit_words[] = {"everyone", "known", "listed", NULL};

static const uint8_t letter = VX_ADMIT_RULE_KEY;
static const vx_bytes own_key = {&letter, 1};
static const vx_admit_rule after_damage = {VX_ADMIT_LISTED, "[damage]", 0};

static vx_err decode(vx_bytes value, vx_admit_rule *rule) {
    vx_reader reader = vx_reader_of(value);
    rule->admit = (vx_admit)vx_read_varint(&reader, VX_ADMIT_LISTED);
    vx_read_string(&reader, rule->by, sizeof rule->by);
    rule->since_ms = (int64_t)vx_read_varint(&reader, VX_MAX_STORED_COUNT);
    return vx_reader_check(&reader) ? VX_ERR_CORRUPT : VX_OK;
}

vx_err vx_admit_rule_load(vx_store *store, vx_admit_rule *rule) {
    vx_writer value = {0};
    vx_err err = vx_store_get(store, VX_TABLE_MODERATION, own_key, &value);
    if (!err)
        err = decode(vx_writer_bytes(&value), rule);
    vx_writer_free(&value);
    if (err != VX_ERR_CORRUPT && err != VX_ERR_VERSION)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    *rule = after_damage;
    vx_store_explain_record(store, VX_TABLE_MODERATION, own_key,
                            "the record of \"admit\" is damaged, so the allow list is on until "
                            "that command is used again");
    return VX_OK;
}

void vx_admit_rule_write(vx_store *store, const vx_admit_rule *rule) {
    vx_writer value = {0};
    vx_write_varint(&value, rule->admit);
    vx_write_string(&value, rule->by);
    vx_write_varint(&value, (uint64_t)VX_MAX(rule->since_ms, 0));
    vx_store_put(store, VX_TABLE_MODERATION, own_key, vx_writer_bytes(&value));
    vx_writer_free(&value);
}

vx_err vx_admit_rule_record_check(const vx_record *record) {
    if (!vx_bytes_equal(record->key, own_key))
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    return decode(record->value, &(vx_admit_rule){0});
}

bool vx_admit_rule_replace(vx_store *store, vx_bytes key) {
    if (!vx_bytes_equal(key, own_key))
        return false;
    vx_admit_rule_write(store, &after_damage);
    return true;
}
