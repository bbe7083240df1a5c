#include "world/storage/save.h"

#include "core/array.h"
#include "world/storage/journal.h"
#include "world/storage/keys.h"
#include "world/storage/record.h"
#include "world/storage/stand_ins.h"

#define SETTINGS_KEY vx_text_bytes(VX_SETTINGS_RECORD)
#define BLOCK_TABLE_KEY vx_text_bytes(VX_BLOCK_TABLE_RECORD)

struct vx_save {
    vx_save *root;
    VX_ARRAY(vx_save *) worlds; /* the others that are open, in the root */
    vx_store *store;
    vx_journal journal;
    vx_block_types *types;
    bool is_new;
    vx_save_settings settings;
    /* What the store has. */
    size_t saved_type_count;
    uint32_t compared_renames; /* their revision */
    vx_writer saved_block_table;
    vx_saved_stand_ins saved_stand_ins;
    vx_writer saved_settings;
    uint64_t saved_tick;
    vx_world_clock saved_clock;
    vx_writer scratch;
};

vx_save_def vx_save_def_default(void) {
    return (vx_save_def){.store = vx_store_def_default()};
}

static void encode_settings(vx_writer *writer, const vx_save_settings *settings, uint64_t tick,
                            vx_world_clock clock) {
    writer->size = 0;
    vx_write_u64(writer, settings->seed);
    vx_write_string(writer, settings->terrain.text);
    vx_write_varint(writer, tick);
    vx_write_varint(writer, settings->next_actor_id);
    vx_write_varint(writer, settings->next_player_number);
    vx_write_bool(writer, settings->has_spawn);
    vx_write_ivec3(writer, settings->spawn.chunk);
    vx_write_ivec3(writer, settings->spawn.offset);
    vx_write_bool(writer, settings->spawn_chosen);
    vx_write_bool(writer, settings->spawn_unprotected);
    vx_write_ivec3(writer, settings->landing);
    vx_write_svarint(writer, clock.trusted_ms);
    vx_write_svarint(writer, clock.offset_ms);
    vx_write_svarint(writer, clock.doubted_ms);
    if (settings->last_world_number)
        vx_write_varint(writer, settings->last_world_number);
}

void vx_save_settings_encode(vx_writer *writer, const vx_save_settings *settings) {
    encode_settings(writer, settings, settings->tick, settings->clock);
}

/* Within a range that sums cannot overflow. */
static int64_t read_ms(vx_reader *reader) {
    const int64_t ms = vx_reader_left(reader) > 0 ? vx_read_svarint(reader) : 0;
    return VX_CLAMP(ms, -(INT64_C(1) << 50), INT64_C(1) << 50);
}

static vx_err read_id(vx_reader *reader, vx_id *id) {
    char text[VX_ID_SIZE];
    vx_read_string(reader, text, sizeof text);
    VX_TRY(vx_reader_check(reader));
    return vx_id_parse(text, NULL, id);
}

vx_err vx_save_settings_decode(vx_bytes bytes, vx_save_settings *settings) {
    vx_reader reader = vx_reader_of(bytes);
    settings->seed = vx_read_u64(&reader);
    VX_TRY(read_id(&reader, &settings->terrain));
    settings->tick = vx_read_varint(&reader, VX_MAX_STORED_COUNT);
    settings->next_actor_id = vx_read_varint(&reader, VX_MAX_STORED_COUNT);
    settings->next_player_number = (uint32_t)vx_read_varint(&reader, UINT32_MAX);
    settings->has_spawn = vx_read_bool(&reader);
    settings->spawn.chunk = vx_read_ivec3(&reader);
    settings->spawn.offset = vx_read_ivec3(&reader);
    settings->spawn_chosen = vx_reader_left(&reader) > 0 && vx_read_bool(&reader);
    settings->spawn_unprotected = vx_reader_left(&reader) > 0 && vx_read_bool(&reader);
    settings->landing = vx_reader_left(&reader) > 0 ? vx_read_ivec3(&reader) : vx_i3(0, 0, 0);
    settings->clock.trusted_ms = read_ms(&reader);
    settings->clock.offset_ms = read_ms(&reader);
    settings->clock.doubted_ms = read_ms(&reader);
    settings->last_world_number =
        vx_reader_left(&reader) > 0 ? (uint32_t)vx_read_varint(&reader, UINT32_MAX - 1) : 0;
    if (!vx_pos_valid(settings->spawn) ||
        !vx_coordinates_within(settings->landing, INT16_MIN, INT16_MAX))
        vx_reader_reject(&reader, "the spawn is outside the world");
    return vx_reader_check(&reader);
}

vx_err vx_block_table_decode(vx_bytes bytes, vx_block_types *types) {
    vx_reader reader = vx_reader_of(bytes);
    const size_t count = vx_read_varint(&reader, VX_MAX_BLOCK_TYPES);
    for (size_t expected = 0; expected < count; expected++) {
        vx_id id;
        uint16_t number;
        VX_TRY(read_id(&reader, &id));
        VX_TRY(vx_block_types_reserve(types, &id, &number));
        if (number != expected)
            return vx_fail(VX_ERR_CORRUPT, "%s has two numbers", id.text);
    }
    if (vx_reader_left(&reader) > 0)
        vx_read_renames(&reader, &types->renames);
    return vx_reader_check(&reader);
}

static vx_err read_block_table(vx_save *save) {
    VX_TRY(vx_store_get(save->store, VX_TABLE_META, BLOCK_TABLE_KEY, &save->saved_block_table));
    VX_TRY(vx_block_table_decode(vx_writer_bytes(&save->saved_block_table), save->types));
    save->saved_type_count = save->types->all.count;
    return VX_OK;
}

/* If it has changed. */
static void write_block_table(vx_save *save) {
    const vx_renames *renames = &save->types->renames;
    if (save->types->all.count == save->saved_type_count &&
        save->types->renames_revision == save->compared_renames)
        return;
    save->compared_renames = save->types->renames_revision;
    save->scratch.size = 0;
    save->saved_type_count = save->types->all.count;
    vx_write_varint(&save->scratch, save->saved_type_count);
    VX_EACH (type, &save->types->all)
        vx_write_string(&save->scratch, (*type)->id.text);
    if (renames->blocks.all.count || renames->items.all.count)
        vx_write_renames(&save->scratch, renames);
    const vx_bytes table = vx_writer_bytes(&save->scratch);
    if (vx_bytes_equal(table, vx_writer_bytes(&save->saved_block_table)))
        return;
    vx_store_put(save->store, VX_TABLE_META, BLOCK_TABLE_KEY, table);
    save->saved_block_table.size = 0;
    vx_write_raw(&save->saved_block_table, table.data, table.size);
}

/* The first commit writes both the settings and the block table: one without the other is damage.
 */
static vx_err read_world(vx_save *save) {
    vx_err err = vx_store_get(save->store, VX_TABLE_META, SETTINGS_KEY, &save->saved_settings);
    if (err == VX_ERR_NOT_FOUND) {
        save->is_new = read_block_table(save) == VX_ERR_NOT_FOUND;
        return save->is_new ? VX_OK : vx_fail(VX_ERR_CORRUPT, "its settings are missing");
    }
    if (!err)
        err = vx_save_settings_decode(vx_writer_bytes(&save->saved_settings), &save->settings);
    VX_TRY(vx_context(err, "its settings"));
    save->saved_tick = save->settings.tick;
    save->saved_clock = save->settings.clock;
    VX_TRY(vx_context(read_block_table(save), "its block table"));
    return vx_stand_ins_read(&save->saved_stand_ins, save->store, save->types);
}

static void free_save(vx_save *save) {
    vx_array_free(&save->worlds);
    vx_journal_close(&save->journal);
    vx_writer_free(&save->saved_settings);
    vx_writer_free(&save->saved_block_table);
    vx_writer_free(&save->saved_stand_ins.value);
    vx_writer_free(&save->scratch);
    free(save);
}

static vx_err close_and_free(vx_save *save) {
    VX_ASSERT(save == save->root && save->worlds.count == 0);
    vx_err err = vx_store_close(save->store);
    free_save(save);
    return err;
}

vx_err vx_save_open(const vx_save_def *def, vx_save **save) {
    vx_store *store;
    VX_TRY(vx_store_open(&def->store, &store));
    vx_save *opened = VX_NEW(vx_save);
    opened->root = opened;
    opened->store = store;
    opened->types = def->types;
    opened->settings = (vx_save_settings){
        .seed = def->seed, .terrain = def->terrain, .next_actor_id = 1, .next_player_number = 1};
    vx_err err = read_world(opened);
    if (err && err != VX_ERR_VERSION && err != VX_ERR_IO &&
        !strstr(vx_error_message(), VX_REPAIR_ADVICE))
        err = vx_fail(VX_ERR_CORRUPT, "%s; " VX_REPAIR_ADVICE, vx_error_message());
    if (!err)
        err = vx_journal_open(store, &opened->journal);
    if (err)
        vx_save_abandon(opened);
    else
        *save = opened;
    return vx_context(err, "the world in %s", def->store.directory);
}

static void write_settings(vx_save *save) {
    save->saved_tick = save->settings.tick;
    save->saved_clock = save->settings.clock;
    encode_settings(&save->saved_settings, &save->settings, save->saved_tick, save->saved_clock);
    vx_store_put(save->store, VX_TABLE_META, SETTINGS_KEY, vx_writer_bytes(&save->saved_settings));
}

/* Time passing is no change, or an idle server would never stop writing. */
static bool settings_changed(vx_save *save) {
    encode_settings(&save->scratch, &save->settings, save->saved_tick, save->saved_clock);
    return !vx_bytes_equal(vx_writer_bytes(&save->scratch), vx_writer_bytes(&save->saved_settings));
}

static vx_err read_other_world(vx_save *save) {
    vx_err err = vx_store_get(save->store, VX_TABLE_META, SETTINGS_KEY, &save->saved_settings);
    save->is_new = err == VX_ERR_NOT_FOUND;
    if (!err)
        err = vx_save_settings_decode(vx_writer_bytes(&save->saved_settings), &save->settings);
    if (err && !save->is_new)
        return vx_fail(err, "its settings: %s; " VX_REPAIR_ADVICE, vx_error_message());
    save->saved_tick = save->settings.tick;
    save->saved_clock = save->settings.clock;
    return vx_journal_open(save->store, &save->journal);
}

vx_err vx_save_open_world(vx_save *root, uint32_t number, uint64_t seed, const vx_id *terrain,
                          vx_save **save) {
    if (number == 0) {
        *save = root;
        return VX_OK;
    }
    vx_save *opened = VX_NEW(vx_save);
    opened->root = root;
    opened->store = vx_store_of_world(root->store, number);
    opened->settings = (vx_save_settings){.seed = seed, .terrain = *terrain};
    vx_err err = read_other_world(opened);
    if (err) {
        vx_store_release(opened->store);
        free_save(opened);
        return err;
    }
    vx_array_push(&root->worlds, opened);
    *save = opened;
    return VX_OK;
}

void vx_save_close_world(vx_save *save) {
    if (save == save->root)
        return;
    if (settings_changed(save))
        write_settings(save);
    vx_array_remove_value(&save->root->worlds, save);
    vx_store_release(save->store);
    free_save(save);
}

vx_save *vx_save_root(vx_save *save) {
    return save->root;
}

uint64_t vx_save_commit(vx_save *save) {
    save = save->root;
    VX_EACH (world, &save->worlds)
        if (settings_changed(*world))
            write_settings(*world);
    write_block_table(save);
    vx_stand_ins_write(&save->saved_stand_ins, save->store, save->types);
    if (vx_store_changed(save->store) || settings_changed(save))
        write_settings(save);
    return vx_store_commit(save->store);
}

vx_err vx_save_close(vx_save *save) {
    if (save->settings.tick != save->saved_tick)
        write_settings(save);
    vx_save_commit(save);
    return close_and_free(save);
}

void vx_save_abandon(vx_save *save) {
    close_and_free(save);
}

bool vx_save_is_new(const vx_save *save) {
    return save->is_new;
}

vx_save_settings *vx_save_settings_of(vx_save *save) {
    return &save->settings;
}

vx_store *vx_save_store(vx_save *save) {
    return save->store;
}

vx_journal *vx_save_journal(vx_save *save) {
    return &save->journal;
}
