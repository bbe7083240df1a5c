#include "world/transfer/translation.h"

#include <xxhash.h>

#include "world/block_data/inventories.h"
#include "world/storage/batch.h"
#include "world/storage/environment_record.h"
#include "world/storage/place.h"
#include "world/storage/record.h"
#include "world/storage/source.h"
#include "world/terrain/renumber.h"
#include "world/transfer/departure.h"
#include "world/transfer/members.h"
#include "world/transfer/packing.h"
#include "world/transfer/world_file.h"

enum { MAX_AREAS = 10000, MAX_AREA_NAME = 32 };

static vx_err bad_key(void) {
    return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
}

static uint16_t renumber(void *user, uint16_t type) {
    vx_translation *self = user;
    if (self->checking)
        self->used[type] = type < self->type_count;
    self->unknown_type |= !self->used[type];
    return self->checking ? type : self->numbers[type];
}

static vx_err read_voxels(vx_translation *self, vx_bytes encoded, vx_voxels *voxels) {
    VX_TRY(vx_voxels_decode(encoded, self->type_count, voxels));
    vx_block blocks[VX_CHUNK_VOLUME];
    vx_voxels_unpack(voxels, blocks);
    vx_voxels_free(voxels);
    for (vx_block *block = blocks; block < blocks + VX_CHUNK_VOLUME; block++)
        *block = vx_block_make(renumber(self, vx_block_type_number(*block)),
                               vx_block_orientation(*block));
    *voxels = self->checking ? (vx_voxels){0} : vx_voxels_of_blocks(blocks);
    return VX_OK;
}

static vx_err translate_meta(vx_translation *self, const vx_record *record) {
    if (vx_bytes_equal(record->key, VX_ENVIRONMENT_KEY))
        VX_TRY(vx_environment_record_check(record->value));
    if (!vx_is_edited_blocks_key(record->key)) {
        vx_write_raw(&self->value, record->value.data, record->value.size);
        return VX_OK;
    }
    vx_reader reader = vx_reader_of(record->value);
    for (int i = 0; i < VX_EDITED_BLOCKS_WORDS; i++)
        vx_write_varint(&self->value, vx_read_varint(&reader, UINT64_MAX));
    const vx_bytes encoded = vx_read_blob(&reader, VX_VOXELS_MAX_ENCODED);
    VX_TRY(vx_reader_check(&reader));
    vx_voxels voxels;
    VX_TRY(read_voxels(self, encoded, &voxels));
    const size_t begun = vx_write_begin_blob(&self->value);
    vx_voxels_encode(&voxels, &self->value);
    vx_write_end_blob(&self->value, begun);
    vx_voxels_free(&voxels);
    return VX_OK;
}

static vx_err translate_recipe(vx_translation *self, const vx_record *record, vx_store_key *key) {
    const uint64_t old = XXH3_64bits(record->value.data, record->value.size);
    *key = vx_number_key(old);
    if (!vx_bytes_equal(record->key, vx_store_key_bytes(key)))
        return bad_key();
    if (self->recipes.count == VX_WORLD_FILE_MAX_RECIPES)
        return vx_fail(VX_ERR_LIMIT, "there are over %d", VX_WORLD_FILE_MAX_RECIPES);
    VX_TRY(vx_recipe_renumber(record->value, renumber, self, &self->value));
    vx_generator *generator;
    VX_TRY(vx_generator_create(vx_writer_bytes(&self->value), &generator));
    vx_generator_destroy(generator);
    const uint64_t hash = XXH3_64bits(self->value.data, self->value.size);
    free(vx_map_put(&self->recipes, vx_key_number(old), vx_copy(&hash, sizeof hash)));
    *key = vx_number_key(hash);
    return VX_OK;
}

static vx_err translate_hash(const vx_translation *self, uint64_t *recipe) {
    const uint64_t *hash = vx_map_get(&self->recipes, vx_key_number(*recipe));
    if (!hash)
        return vx_fail(VX_ERR_CORRUPT, "its recipe is missing");
    *recipe = *hash;
    return VX_OK;
}

static vx_err translate_region(vx_translation *self, const vx_record *record) {
    vx_ivec3 region;
    if (record->key.size != VX_REGION_KEY_SIZE || !vx_key_region(record->key, &region))
        return bad_key();
    vx_region_plan plan;
    vx_seam seam;
    VX_TRY(vx_region_record_decode(record->value, &plan, &seam));
    VX_TRY(translate_hash(self, &plan.recipe));
    for (size_t i = 0; i < seam.count; i++)
        VX_TRY(translate_hash(self, &seam.elders[i].recipe));
    if (memcmp(&plan.stored, &(vx_chunk_set){0}, sizeof plan.stored) != 0)
        vx_map_put(&self->awaited, vx_key_ivec3(region), vx_copy(&plan.stored, sizeof plan.stored));
    if (self->awaited.count > VX_WORLD_FILE_MAX_REGIONS)
        return vx_fail(VX_ERR_LIMIT, "over %d have stored chunks", VX_WORLD_FILE_MAX_REGIONS);
    plan.seam = &seam;
    vx_region_record_encode(&self->value, &plan);
    return VX_OK;
}

static vx_err cross_off(vx_translation *self, vx_ivec3 chunk) {
    const vx_key region = vx_key_ivec3(vx_region_of_chunk(chunk));
    const unsigned index = vx_chunk_index(chunk);
    vx_chunk_set *awaited = vx_map_get(&self->awaited, region);
    if (!awaited || !vx_chunk_set_has(awaited, index))
        return vx_fail(VX_ERR_CORRUPT, "its region does not list it");
    awaited->words[index / 64] &= ~(UINT64_C(1) << index % 64);
    if (memcmp(awaited, &(vx_chunk_set){0}, sizeof *awaited) == 0)
        free(vx_map_remove(&self->awaited, region));
    return VX_OK;
}

/* Its tick is 0, since all of this server's edits come after it. */
static vx_err translate_chunk(vx_translation *self, const vx_record *record) {
    vx_ivec3 chunk;
    if (record->key.size != VX_CHUNK_KEY_SIZE || !vx_key_chunk(record->key, &chunk))
        return bad_key();
    VX_TRY(cross_off(self, chunk));
    vx_reader reader = vx_reader_of(record->value);
    const vx_bytes stored = vx_read_blob(&reader, VX_VOXELS_MAX_ENCODED);
    VX_TRY(vx_reader_check(&reader));
    vx_voxels voxels;
    VX_TRY(read_voxels(self, stored, &voxels));
    const vx_bytes encoded = vx_voxels_encoded(&voxels);
    vx_chunk_record_encode(&self->value, &voxels, encoded, 0);
    vx_voxels_free(&voxels);
    return VX_OK;
}

/* By key alone: the same name may be a stranger's here. */
static vx_err find_member(void *user, vx_member *member) {
    vx_translation *self = user;
    const uint8_t *key =
        member->number ? vx_map_get(&self->member_keys, vx_key_number(member->number)) : NULL;
    *member = (vx_member){0};
    if (!key || self->checking)
        return VX_OK;
    const vx_err err = vx_store_get(self->store, VX_TABLE_PLAYERS,
                                    (vx_bytes){key, VX_MEMBER_KEY_SIZE}, &self->player);
    if (err || vx_member_of_player(vx_writer_bytes(&self->player), member))
        *member = (vx_member){0};
    return vx_is_damage(err) ? VX_OK : err;
}

static vx_err translate_area(vx_translation *self, const vx_record *record) {
    char name[MAX_AREA_NAME + 1] = "";
    memcpy(name, record->key.data, VX_MIN(record->key.size, MAX_AREA_NAME));
    if (strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != record->key.size)
        return bad_key();
    if (++self->areas > MAX_AREAS)
        return vx_fail(VX_ERR_LIMIT, "there are over %d", MAX_AREAS);
    return vx_area_replace_members(record->value, find_member, self, &self->value);
}

static vx_err translate_datum(vx_translation *self, const vx_record *record) {
    vx_datum datum;
    if (!vx_datum_read_key(record->key, &datum))
        return bad_key();
    VX_TRY(vx_block_record_check(record));
    if (datum.kind != VX_DATUM_TIMER) {
        vx_write_raw(&self->value, record->value.data, record->value.size);
        return VX_OK;
    }
    const uint64_t left = VX_MAX(vx_datum_due(record->value), self->tick_there) - self->tick_there;
    vx_write_varint(&self->value, self->tick_here + VX_MIN(left, VX_MAX_STORED_COUNT));
    return VX_OK;
}

static vx_err translate_actor(vx_translation *self, const vx_record *record, vx_slice *slice) {
    uint64_t id;
    if (self->checking && self->ids.places.count == VX_WORLD_FILE_MAX_ACTORS)
        return vx_fail(VX_ERR_LIMIT, "there are over %d", VX_WORLD_FILE_MAX_ACTORS);
    if (self->checking)
        VX_TRY(vx_actor_ids_note(&self->ids, record->key));
    else if (!vx_key_actor_id(record->key, &id) ||
             !vx_map_get(&self->ids.places, vx_key_number(id)))
        return vx_fail(VX_ERR_BUSY, "the file was changed while it was read");
    return vx_actor_ids_apply(&self->ids, record, slice);
}

static vx_err translate_record(vx_translation *self, vx_table table, const vx_record *record,
                               vx_slice *slice) {
    if (table == VX_TABLE_ACTORS)
        return translate_actor(self, record, slice);
    vx_store_key key = {0};
    self->value.size = 0;
    VX_TRY(table == VX_TABLE_META      ? translate_meta(self, record)
           : table == VX_TABLE_RECIPES ? translate_recipe(self, record, &key)
           : table == VX_TABLE_REGIONS ? translate_region(self, record)
           : table == VX_TABLE_CHUNKS  ? translate_chunk(self, record)
           : table == VX_TABLE_AREAS   ? translate_area(self, record)
                                       : translate_datum(self, record));
    if (self->unknown_type)
        return vx_fail(VX_ERR_CORRUPT, "it uses a block type that the file does not name");
    vx_slice_add(slice, table, key.size ? vx_store_key_bytes(&key) : record->key,
                 vx_writer_bytes(&self->value));
    return VX_OK;
}

vx_err vx_translation_add(vx_translation *self, vx_table table, const vx_record *record,
                          vx_slice *slice) {
    if (table >= VX_TABLE_COUNT)
        return vx_fail(VX_ERR_VERSION, "it has an unknown table; use a newer release");
    if (!vx_record_travels(table, record->key) || record->key.size == 0 ||
        record->key.size > VX_STORE_MAX_KEY - VX_WORLD_PREFIX_SIZE)
        return vx_fail(VX_ERR_CORRUPT, "a record of \"%s\" does not belong in it",
                       vx_table_name(table));
    if (table < self->last_table ||
        (table == self->last_table &&
         vx_compare_keys(record->key, vx_writer_bytes(&self->last_key)) <= 0))
        return vx_fail(VX_ERR_CORRUPT, "its records are out of order");
    self->last_table = table;
    self->last_key.size = 0;
    vx_write_raw(&self->last_key, record->key.data, record->key.size);
    return vx_context(translate_record(self, table, record, slice), "a record of \"%s\"",
                      vx_table_name(table));
}

vx_err vx_translation_finish(const vx_translation *self) {
    const vx_map_entry *first = vx_map_next(&self->awaited, 0);
    if (!first)
        return VX_OK;
    const vx_ivec3 region = vx_ivec3_of_key(first->key);
    return vx_fail(VX_ERR_CORRUPT, "it lacks a chunk of region %d %d %d", region.x, region.y,
                   region.z);
}

void vx_translation_rewind(vx_translation *self) {
    VX_MAP_EACH (entry, &self->awaited)
        free(entry->value);
    vx_map_free(&self->awaited);
    VX_MAP_EACH (entry, &self->recipes)
        free(entry->value);
    vx_map_free(&self->recipes);
    self->last_table = 0;
    self->last_key.size = self->areas = 0;
}

void vx_translation_free(vx_translation *self) {
    vx_translation_rewind(self);
    vx_map_free(&self->ids.places);
    vx_map_free(&self->member_keys);
    vx_writer_free(&self->last_key);
    vx_writer_free(&self->value);
    vx_writer_free(&self->player);
}
