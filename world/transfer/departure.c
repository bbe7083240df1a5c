#include "world/transfer/departure.h"

#include "world/storage/place.h"
#include "world/storage/record.h"
#include "world/storage/recovery.h"

#define SETTINGS_KEY vx_text_bytes(VX_SETTINGS_RECORD)

bool vx_record_travels(vx_table table, vx_bytes key) {
    if (table == VX_TABLE_META)
        return !vx_meta_is_servers(key) && !vx_is_journal_meta_key(key);
    return table != VX_TABLE_JOURNAL && table != VX_TABLE_HISTORY && vx_table_is_per_world(table);
}

static vx_save_settings worlds_own(vx_save_settings settings) {
    settings.tick = settings.next_actor_id = 0;
    settings.next_player_number = settings.last_world_number = 0;
    settings.clock = (vx_world_clock){0};
    return settings;
}

void vx_slice_add_settings(vx_slice *slice, const vx_save_settings *settings) {
    const vx_save_settings own = worlds_own(*settings);
    vx_writer value = {0};
    vx_save_settings_encode(&value, &own);
    vx_slice_add(slice, VX_TABLE_META, SETTINGS_KEY, vx_writer_bytes(&value));
    vx_writer_free(&value);
}

static vx_err read_settings(vx_store *store, vx_save_settings *settings) {
    vx_writer value = {0};
    vx_err err = vx_store_get(store, VX_TABLE_META, SETTINGS_KEY, &value);
    if (!err)
        err = vx_save_settings_decode(vx_writer_bytes(&value), settings);
    vx_writer_free(&value);
    return vx_context(err, "the settings");
}

static vx_err read_heads(vx_departure *self, vx_store *root) {
    vx_save_settings server, own = {0};
    VX_TRY(read_settings(root, &server));
    const vx_err err = read_settings(self->cursor.store, &own);
    self->has_settings = err != VX_ERR_NOT_FOUND;
    VX_TRY(self->has_settings ? err : VX_OK);
    self->settings = worlds_own(own);
    self->settings.tick = server.tick;
    return vx_store_get(root, VX_TABLE_META, vx_text_bytes(VX_BLOCK_TABLE_RECORD),
                        &self->block_table);
}

static vx_err keep_first(void *first, const vx_record *record) {
    if (((vx_writer *)first)->size == 0)
        vx_write_raw(first, record->value.data, record->value.size);
    return record->damage;
}

/* Any recipe will do for the source, since an edited region has recorded its own. */
static vx_err apply_journal(vx_store *frozen, const vx_block_types *types) {
    vx_writer recipe = {0};
    vx_source *source = NULL;
    vx_journal journal = {0};
    vx_err err = vx_store_scan(frozen, VX_TABLE_RECIPES, (vx_bytes){0}, 0, keep_first, &recipe);
    if (!err && recipe.size)
        err = vx_source_create(frozen, vx_writer_bytes(&recipe), types->all.count, &source);
    if (source) {
        err = vx_journal_open(frozen, &journal);
        if (!err)
            err = vx_recover(&journal, source, types);
        vx_source_release(source);
    }
    vx_journal_close(&journal);
    vx_writer_free(&recipe);
    return err;
}

vx_err vx_departure_begin(vx_departure *departure, vx_store *frozen) {
    *departure =
        (vx_departure){.cursor = {.store = frozen,
                                  .tables = vx_world_tables() &
                                            ~(1u << VX_TABLE_JOURNAL | 1u << VX_TABLE_HISTORY)}};
    vx_store *root = vx_store_of_world(frozen, 0);
    vx_block_types *types = vx_block_types_create();
    vx_err err = read_heads(departure, root);
    if (!err)
        err = vx_block_table_decode(vx_writer_bytes(&departure->block_table), types);
    if (!err)
        err = apply_journal(frozen, types);
    vx_block_types_destroy(types);
    vx_store_release(root);
    return vx_store_check_snapshot(frozen, err);
}

static vx_err add_record(void *slice, vx_table table, const vx_record *record) {
    if (!vx_record_travels(table, record->key))
        return VX_OK;
    if (record->damage)
        return vx_fail(record->damage, "%s; " VX_REPAIR_ADVICE, vx_error_message());
    vx_slice_add(slice, table, record->key, record->value);
    return VX_OK;
}

vx_err vx_departure_read(vx_departure *departure, vx_slice *slice) {
    return vx_store_check_snapshot(departure->cursor.store,
                                   vx_world_cursor_advance(&departure->cursor, add_record, slice));
}

void vx_departure_free(vx_departure *departure) {
    vx_writer_free(&departure->block_table);
}
