#include "world/block_data/block_data.h"

#include <stdio.h>
#include <xxhash.h>

#include "core/log.h"
#include "core/text.h"

static bool holds_items(unsigned kind) {
    return kind == VX_DATUM_INVENTORY || kind == VX_DATUM_SPILL;
}

static size_t cost(unsigned kind, vx_bytes value) {
    return holds_items(kind) ? 0 : VX_DATUM_OVERHEAD + value.size;
}

static vx_chunk_data *chunk_of(const vx_block_data *data, vx_ivec3 at) {
    return vx_chunk_data_of(data, vx_chunk_of_block(at));
}

vx_timer_heap *vx_block_data_timers(vx_block_data *data, const char *mod) {
    const vx_key key = vx_key_string(mod);
    if (!vx_map_get(&data->timers, key))
        vx_map_put(&data->timers, key, VX_NEW(vx_timer_heap));
    return vx_map_get(&data->timers, key);
}

/* ---- In memory ---- */

static int compare(const vx_datum *datum, unsigned kind, const char *name) {
    return datum->kind != kind ? (int)datum->kind - (int)kind : strcmp(datum->name, name);
}

vx_datum *vx_block_data_find(const vx_block_data *data, vx_ivec3 at, unsigned kind,
                             const char *name) {
    vx_datum *datum = vx_block_data_first(data, at);
    while (datum && compare(datum, kind, name) != 0)
        datum = datum->next;
    return datum;
}

vx_err vx_datum_check_sound(const vx_datum *datum) {
    if (!datum || !datum->damaged)
        return VX_OK;
    char *name = vx_datum_describe(datum);
    vx_error_set("%s is damaged", name);
    free(name);
    return VX_ERR_CORRUPT;
}

static vx_bytes copy_of(vx_bytes value) {
    return (vx_bytes){value.size ? vx_copy(value.data, value.size) : NULL, value.size};
}

static vx_datum *add(vx_block_data *data, const vx_datum *named, vx_bytes value) {
    vx_chunk_data *chunk = chunk_of(data, named->at);
    if (!chunk) {
        chunk = VX_NEW(vx_chunk_data);
        vx_map_put(&data->chunks, vx_key_ivec3(vx_chunk_of_block(named->at)), chunk);
    }
    vx_datum *datum = vx_copy(named, sizeof *named);
    datum->value = copy_of(value);
    const vx_key key = vx_key_number(vx_block_index(datum->at));
    vx_datum *first = vx_map_get(&chunk->blocks, key), **link = &first;
    while (*link && compare(*link, datum->kind, datum->name) < 0)
        link = &(*link)->next;
    datum->next = *link;
    *link = datum;
    vx_map_put(&chunk->blocks, key, first);
    chunk->bytes += cost(datum->kind, value);
    chunk->texts += datum->kind == VX_DATUM_TEXT;
    if (datum->kind == VX_DATUM_TIMER && !datum->damaged) {
        datum->wake = vx_datum_due(value);
        vx_timer_heap_add(vx_block_data_timers(data, datum->name), datum);
    } else if (datum->kind == VX_DATUM_SPILL && !datum->damaged) {
        datum->place = data->spills.count;
        vx_array_push(&data->spills, datum);
    }
    return datum;
}

static void flush(const vx_block_data *data, vx_datum *datum, bool close) {
    if (datum->open)
        data->inventories.flush(data->inventories.user, datum, close);
}

bool vx_block_data_holds(vx_block_data *data, vx_ivec3 at) {
    for (vx_datum *datum = vx_block_data_first(data, at); datum; datum = datum->next) {
        flush(data, datum, false);
        if (datum->kind != VX_DATUM_SPILL && (datum->value.size || datum->damaged))
            return true;
    }
    return false;
}

/* Leaves its block's list as it is. */
static void release(vx_block_data *data, vx_datum *datum) {
    if (datum->kind == VX_DATUM_TIMER && !datum->damaged) {
        vx_timer_heap_remove(vx_block_data_timers(data, datum->name), datum);
    } else if (datum->kind == VX_DATUM_SPILL && !datum->damaged) {
        data->spills.items[data->spills.count - 1]->place = datum->place;
        vx_array_swap_remove(&data->spills, datum->place);
    }
    free((void *)datum->value.data);
    free(datum);
}

static void forget(vx_block_data *data, vx_datum *datum) {
    vx_chunk_data *chunk = chunk_of(data, datum->at);
    const vx_key key = vx_key_number(vx_block_index(datum->at));
    vx_datum *first = vx_map_get(&chunk->blocks, key), **link = &first;
    while (*link != datum)
        link = &(*link)->next;
    *link = datum->next;
    if (first)
        vx_map_put(&chunk->blocks, key, first);
    else
        vx_map_remove(&chunk->blocks, key);
    chunk->bytes -= cost(datum->kind, datum->value);
    chunk->texts -= datum->kind == VX_DATUM_TEXT;
    release(data, datum);
}

/* The mod whose data or timer it is: another than `name` if the block was renamed out of that. */
static const char *present_owner(const vx_block_data *data, vx_ivec3 at, unsigned kind,
                                 const char *name, char taker[VX_NAMESPACE_SIZE]) {
    const vx_block_types *types = data->world->types;
    vx_block block;
    if (!types->renames.data_takers.count || (kind != VX_DATUM_VALUE && kind != VX_DATUM_TIMER) ||
        !vx_world_block(data->world, at, &block))
        return name;
    const vx_id *id = &vx_block_type_of(types, block)->id;
    if (!vx_renames_take_data(&types->renames, id, name))
        return name;
    vx_id_namespace(id, taker);
    return vx_block_data_find(data, at, kind, taker) ? name : taker;
}

static void write_record(vx_block_data *data, const vx_datum *datum, vx_bytes value);

/* Both records change in one step, and so in one commit. */
static void hand_over(vx_block_data *data, vx_bytes key) {
    vx_datum named;
    char taker[VX_NAMESPACE_SIZE];
    if (!vx_datum_read_key(key, &named) ||
        present_owner(data, named.at, named.kind, named.name, taker) != taker)
        return;
    vx_datum *old = vx_block_data_find(data, named.at, named.kind, named.name);
    if (!old || old->damaged)
        return;
    vx_text_copy(named.name, sizeof named.name, taker);
    write_record(data, add(data, &named, old->value), old->value);
    vx_block_data_remove(data, old);
}

void vx_block_data_load(vx_block_data *data, const vx_record *records, size_t count) {
    for (const vx_record *record = records; record && record < records + count; record++) {
        vx_datum named;
        if (!vx_datum_read_key(record->key, &named))
            continue;
        named.damaged = record->damage || vx_datum_check(named.kind, record->value);
        if (vx_datum_check_sound(&named))
            vx_log_error("%s, and is kept as it is", vx_error_message());
        add(data, &named, named.damaged ? (vx_bytes){0} : record->value);
    }
    for (size_t i = 0; records && data->world->types->renames.data_takers.count && i < count; i++)
        hand_over(data, records[i].key);
}

static void free_chunk(vx_block_data *data, vx_chunk_data *chunk) {
    VX_MAP_EACH (entry, &chunk->blocks)
        for (vx_datum *datum = entry->value, *next; datum; datum = next) {
            next = datum->next;
            flush(data, datum, true);
            release(data, datum);
        }
    vx_map_free(&chunk->blocks);
    free(chunk);
}

void vx_block_data_unload(vx_block_data *data, vx_ivec3 chunk) {
    vx_chunk_data *held = vx_map_remove(&data->chunks, vx_key_ivec3(chunk));
    if (held)
        free_chunk(data, held);
}

/* ---- Changes ---- */

/* An empty value deletes the record. */
static void write_record(vx_block_data *data, const vx_datum *datum, vx_bytes value) {
    const vx_datum_key key = vx_datum_key_of(datum);
    vx_loader_write_block_record(data->loader, vx_chunk_of_block(datum->at),
                                 (vx_bytes){key.data, key.size}, value);
    data->history = XXH3_64bits_withSeed(value.data, value.size,
                                         XXH3_64bits_withSeed(key.data, key.size, data->history));
    if (datum->kind != VX_DATUM_TEXT)
        return;
    const vx_key block = vx_key_ivec3(datum->at);
    const uintptr_t sides = (uintptr_t)vx_map_get(&data->changed_texts, block);
    vx_map_put(&data->changed_texts, block, (void *)(sides | 1U << vx_face_named(datum->name)));
}

static vx_datum datum_named(vx_ivec3 at, unsigned kind, const char *name) {
    vx_datum datum = {.at = at, .kind = (uint8_t)kind};
    vx_text_copy(datum.name, sizeof datum.name, name);
    return datum;
}

static vx_err check_room(const vx_block_data *data, const vx_datum *wanted, const vx_datum *old,
                         vx_bytes value) {
    const vx_ivec3 at = wanted->at;
    vx_block block = VX_AIR;
    vx_world_block(data->world, at, &block);
    if (vx_block_type_number(block) == VX_AIR)
        return vx_fail(VX_ERR_REFUSED, "block %d %d %d is air, which holds nothing", at.x, at.y,
                       at.z);
    const vx_chunk_data *chunk = chunk_of(data, at);
    const size_t before = old ? cost(old->kind, old->value) : 0, after = cost(wanted->kind, value);
    if (chunk && after > before && chunk->bytes - before + after > VX_MAX_CHUNK_DATA)
        return vx_fail(VX_ERR_LIMIT,
                       "the blocks of the chunk around %d %d %d hold %d bytes at most", at.x, at.y,
                       at.z, VX_MAX_CHUNK_DATA);
    if (chunk && !old && wanted->kind == VX_DATUM_TEXT && chunk->texts >= VX_MAX_CHUNK_TEXTS)
        return vx_fail(VX_ERR_LIMIT, "the chunk around %d %d %d has %d texts already", at.x, at.y,
                       at.z, VX_MAX_CHUNK_TEXTS);
    return VX_OK;
}

vx_err vx_block_data_put(vx_block_data *data, vx_ivec3 at, unsigned kind, const char *name,
                         vx_bytes value) {
    const vx_datum wanted = datum_named(at, kind, name);
    vx_datum *old = vx_block_data_find(data, at, kind, name);
    VX_TRY(check_room(data, &wanted, old, value));
    if (old)
        flush(data, old, true);
    if (old && !old->damaged && vx_bytes_equal(old->value, value))
        return VX_OK;
    if (old)
        forget(data, old);
    write_record(data, add(data, &wanted, value), value);
    return VX_OK;
}

void vx_block_data_remove(vx_block_data *data, vx_datum *datum) {
    if (!datum)
        return;
    flush(data, datum, true);
    if (datum->value.size || datum->kind != VX_DATUM_INVENTORY || datum->damaged)
        write_record(data, datum, (vx_bytes){0});
    forget(data, datum);
}

vx_datum *vx_block_data_add_inventory(vx_block_data *data, vx_ivec3 at, const char *name) {
    const vx_datum named = datum_named(at, VX_DATUM_INVENTORY, name);
    return add(data, &named, (vx_bytes){0});
}

void vx_block_data_update(vx_block_data *data, vx_datum *datum, vx_bytes value) {
    if (vx_bytes_equal(datum->value, value))
        return;
    free((void *)datum->value.data);
    datum->value = copy_of(value);
    write_record(data, datum, value);
}

/* ---- Copies ---- */

void vx_block_data_copy(vx_block_data *data, vx_ivec3 at, bool with_items, vx_writer *copy) {
    for (vx_datum *datum = vx_block_data_first(data, at); datum; datum = datum->next) {
        /* A kind from a later release may hold items too. */
        if (datum->kind >= VX_DATUM_SPILL || (datum->kind == VX_DATUM_INVENTORY && !with_items))
            continue;
        flush(data, datum, false);
        uint8_t left[VX_MAX_VARINT_SIZE];
        vx_bytes value = datum->value;
        if (datum->kind == VX_DATUM_TIMER && value.size) {
            const uint64_t due = VX_MAX(vx_datum_due(value), *data->tick);
            value = (vx_bytes){left, (size_t)(vx_put_varint(left, due - *data->tick) - left)};
        }
        if (value.size)
            vx_copy_add(copy, datum->kind, datum->name, value);
    }
}

static vx_side turn_side(vx_side side, unsigned orientation) {
    const vx_ivec3 normal = vx_orientation_apply(orientation, vx_side_normal(side));
    vx_side turned = 0;
    while (!vx_i3_equal(vx_side_normal(turned), normal))
        turned++;
    return turned;
}

vx_err vx_block_data_paste(vx_block_data *data, vx_ivec3 at, vx_bytes copy, unsigned orientation) {
    vx_err failure = VX_OK;
    vx_copied_datum datum;
    for (vx_reader reader = vx_reader_of(copy); vx_copy_next(&reader, &datum);) {
        char taker[VX_NAMESPACE_SIZE];
        const char *name = present_owner(data, at, datum.kind, datum.name, taker);
        uint8_t due[VX_MAX_VARINT_SIZE];
        if (datum.kind == VX_DATUM_TEXT)
            name = vx_face_names[turn_side(vx_face_named(name), orientation)];
        if (datum.kind == VX_DATUM_TIMER) {
            const uint64_t left = VX_MIN(vx_datum_due(datum.value), VX_MAX_STORED_COUNT);
            datum.value = (vx_bytes){due, (size_t)(vx_put_varint(due, *data->tick + left) - due)};
        }
        const vx_err err = vx_block_data_put(data, at, datum.kind, name, datum.value);
        failure = err ? err : failure;
    }
    return failure;
}

/* ---- A block that goes ---- */

static void spill(vx_block_data *data, const vx_datum *inventory) {
    vx_datum named = {.at = inventory->at, .kind = VX_DATUM_SPILL};
    unsigned number = 0;
    do
        snprintf(named.name, sizeof named.name, "%u", number++);
    while (vx_block_data_find(data, named.at, named.kind, named.name));
    write_record(data, add(data, &named, inventory->value), inventory->value);
}

static void block_replaced(vx_world_keeper *keeper, vx_ivec3 at, vx_writer *removed) {
    vx_block_data *data = VX_CONTAINER_OF(keeper, vx_block_data, keeper);
    if (!vx_block_data_first(data, at))
        return;
    vx_block_data_copy(data, at, false, removed);
    for (vx_datum *datum = vx_block_data_first(data, at), *next; datum; datum = next) {
        flush(data, datum, true);
        if (datum->kind == VX_DATUM_INVENTORY && datum->value.size)
            spill(data, datum);
        next = datum->next;
        if (datum->kind != VX_DATUM_SPILL)
            vx_block_data_remove(data, datum);
    }
}

void vx_block_data_init(vx_block_data *data, vx_world *world, vx_loader *loader,
                        const uint64_t *tick) {
    *data = (vx_block_data){.keeper = {block_replaced}, world, loader, tick};
    world->keeper = &data->keeper;
}

void vx_block_data_free(vx_block_data *data) {
    VX_MAP_EACH (entry, &data->chunks)
        free_chunk(data, entry->value);
    VX_MAP_EACH (entry, &data->timers) {
        vx_array_free((vx_timer_heap *)entry->value);
        free(entry->value);
    }
    if (data->world)
        data->world->keeper = NULL;
    vx_map_free(&data->chunks);
    vx_map_free(&data->timers);
    vx_array_free(&data->spills);
    vx_map_free(&data->changed_texts);
}
