#include "server/accounts/parked.h"

#include <stdio.h>

#include "core/text.h"
#include "world/level/record.h"
#include "world/storage/keys.h"
#include "world/storage/store.h"

enum { NUMBER_SIZE = 4, KIND_AT = NUMBER_SIZE, SUBJECT_AT = KIND_AT + 1 };
enum { PLACE = 'p', BELONGINGS = 'g' };

vx_group vx_group_of(const vx_world_record *world) {
    vx_group group;
    if (world->group[0])
        vx_text_copy(group.name, sizeof group.name, world->group);
    else
        snprintf(group.name, sizeof group.name, "#%u", world->number);
    return group;
}

bool vx_group_is_of_one_world(const vx_group *group, uint32_t *world) {
    if (group->name[0] != '#')
        return false;
    *world = (uint32_t)strtoul(group->name + 1, NULL, 10);
    return true;
}

/* ---- Keys ---- */

typedef struct key {
    uint8_t data[SUBJECT_AT + VX_WORLD_NAME_SIZE];
    size_t size;
} key;

static void add_number(key *self, uint32_t number) {
    for (int shift = 24; shift >= 0; shift -= 8)
        self->data[self->size++] = (uint8_t)(number >> shift);
}

static key key_of(uint32_t player, uint8_t kind) {
    key self = {0};
    add_number(&self, player);
    self.data[self.size++] = kind;
    return self;
}

static key place_key(uint32_t player, uint32_t world) {
    key self = key_of(player, PLACE);
    add_number(&self, world);
    return self;
}

static key group_key(uint32_t player, const vx_group *group) {
    key self = key_of(player, BELONGINGS);
    const size_t length = strlen(group->name);
    memcpy(self.data + self.size, group->name, length);
    self.size += length;
    return self;
}

static vx_bytes bytes_of(const key *self) {
    return (vx_bytes){self->data, self->size};
}

/* ---- Reading ---- */

static vx_err add_place(vx_parked *parked, const vx_record *record) {
    uint64_t world;
    VX_TRY(record->damage);
    if (!vx_key_part(record->key, SUBJECT_AT, SUBJECT_AT + NUMBER_SIZE, &world))
        return vx_fail(VX_ERR_CORRUPT, "its key names no world");
    vx_reader reader = vx_reader_of(record->value);
    vx_parked_place place = {.world = (uint32_t)world};
    place.motion = vx_read_motion(&reader);
    place.look = vx_read_vec3(&reader);
    place.has_respawn = vx_read_bool(&reader);
    place.respawn.chunk = vx_read_ivec3(&reader);
    place.respawn.offset = vx_read_ivec3(&reader);
    if (!vx_pos_valid(place.respawn))
        vx_reader_reject(&reader, "the place of a respawn is outside the world");
    VX_TRY(vx_reader_check(&reader));
    vx_array_push(&parked->places, place);
    return VX_OK;
}

static void read_into(vx_reader *reader, vx_writer *to) {
    const vx_bytes blob = vx_read_blob(reader, SIZE_MAX);
    vx_write_raw(to, blob.data, blob.size);
}

static vx_err add_belongings(vx_parked *parked, const vx_record *record) {
    vx_parked_belongings kept = {0};
    const size_t length = record->key.size - SUBJECT_AT;
    if (length >= sizeof kept.group.name)
        return vx_fail(VX_ERR_CORRUPT, "its key names no group");
    memcpy(kept.group.name, record->key.data + SUBJECT_AT, length);
    vx_err err = record->damage;
    if (!err) {
        vx_reader reader = vx_reader_of(record->value);
        read_into(&reader, &kept.components);
        read_into(&reader, &kept.belongings);
        err = vx_reader_check(&reader);
    }
    kept.damaged = err != VX_OK;
    vx_array_push(&parked->belongings, kept);
    return err;
}

vx_err vx_parked_add_record(vx_parked *parked, const vx_record *record) {
    if (record->key.size <= SUBJECT_AT)
        return vx_fail(VX_ERR_CORRUPT, "its key is too short");
    const uint8_t kind = record->key.data[KIND_AT];
    return kind == PLACE        ? add_place(parked, record)
           : kind == BELONGINGS ? add_belongings(parked, record)
                                : VX_OK;
}

static vx_err visit(void *parked, const vx_record *record) {
    (void)vx_parked_add_record(parked, record); /* the store reports damage */
    return VX_OK;
}

vx_err vx_parked_read(vx_store *store, uint32_t player, vx_parked *parked) {
    const key first = key_of(player, 0);
    return vx_store_scan(store, VX_TABLE_PARKED, bytes_of(&first), NUMBER_SIZE, visit, parked);
}

void vx_parked_free(vx_parked *parked) {
    VX_EACH (kept, &parked->belongings) {
        vx_writer_free(&kept->components);
        vx_writer_free(&kept->belongings);
    }
    vx_array_free(&parked->belongings);
    vx_array_free(&parked->places);
}

const vx_parked_place *vx_parked_place_in(const vx_parked *parked, uint32_t world) {
    VX_EACH (place, &parked->places)
        if (place->world == world)
            return place;
    return NULL;
}

vx_parked_belongings *vx_parked_belongings_in(const vx_parked *parked, const vx_group *group) {
    VX_EACH (kept, &parked->belongings)
        if (vx_group_equal(&kept->group, group))
            return kept;
    return NULL;
}

/* ---- Changing ---- */

static void put(vx_store *store, key name, vx_writer *value) {
    vx_store_put(store, VX_TABLE_PARKED, bytes_of(&name), vx_writer_bytes(value));
    vx_writer_free(value);
}

static void erase(vx_store *store, key name) {
    vx_store_delete(store, VX_TABLE_PARKED, bytes_of(&name));
}

void vx_parked_put_place(vx_store *store, uint32_t player, vx_parked *parked,
                         const vx_parked_place *place) {
    vx_parked_delete_place(store, player, parked, place->world);
    vx_writer value = {0};
    vx_write_motion(&value, &place->motion);
    vx_write_vec3(&value, place->look);
    vx_write_bool(&value, place->has_respawn);
    vx_write_ivec3(&value, place->respawn.chunk);
    vx_write_ivec3(&value, place->respawn.offset);
    put(store, place_key(player, place->world), &value);
    vx_array_push(&parked->places, *place);
}

void vx_parked_delete_place(vx_store *store, uint32_t player, vx_parked *parked, uint32_t world) {
    const vx_parked_place *place = vx_parked_place_in(parked, world);
    if (!place)
        return;
    const size_t index = (size_t)(place - parked->places.items);
    vx_array_swap_remove(&parked->places, index);
    erase(store, place_key(player, world));
}

void vx_parked_put_belongings(vx_store *store, uint32_t player, vx_parked *parked,
                              vx_parked_belongings belongings) {
    if (!belongings.components.size && !belongings.belongings.size) {
        vx_writer_free(&belongings.components);
        vx_writer_free(&belongings.belongings);
        return;
    }
    vx_writer value = {0};
    vx_write_blob(&value, vx_writer_bytes(&belongings.components));
    vx_write_blob(&value, vx_writer_bytes(&belongings.belongings));
    put(store, group_key(player, &belongings.group), &value);
    vx_array_push(&parked->belongings, belongings);
}

vx_parked_belongings vx_parked_take_belongings(vx_store *store, uint32_t player, vx_parked *parked,
                                               const vx_group *group) {
    const vx_parked_belongings *kept = vx_parked_belongings_in(parked, group);
    if (!kept)
        return (vx_parked_belongings){.group = *group};
    const vx_parked_belongings taken = *kept;
    const size_t index = (size_t)(kept - parked->belongings.items);
    vx_array_swap_remove(&parked->belongings, index);
    erase(store, group_key(player, group));
    return taken;
}
