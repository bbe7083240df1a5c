#include "server/game/areas.h"

#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "server/game/game.h"
#include "world/field/emitters.h"
#include "world/storage/problems.h"

static void remember(vx_areas *areas, const vx_area *area) {
    vx_array_push(&areas->all, vx_copy(area, sizeof *area));
    vx_array_push(&areas->boxes, area->box);
}

static void write_member(vx_writer *record, const vx_area_member *member) {
    vx_write_varint(record, member->number);
    vx_write_string(record, member->name);
}

static void read_member(vx_reader *reader, vx_area_member *member) {
    member->number = (uint32_t)vx_read_varint(reader, UINT32_MAX);
    vx_read_string(reader, member->name, sizeof member->name);
}

static void write_record(vx_store *store, vx_writer *record, const vx_area *area) {
    vx_write_ivec3(record, area->box.low);
    vx_write_ivec3(record, area->box.high);
    write_member(record, &area->owner);
    vx_write_varint(record, area->trusted_count);
    for (size_t i = 0; i < area->trusted_count; i++)
        write_member(record, &area->trusted[i]);
    vx_write_bool(record, area->at_spawn);
    vx_write_bool(record, area->damaged);
    vx_store_put(store, VX_TABLE_AREAS, vx_text_bytes(area->name), vx_writer_bytes(record));
}

void vx_area_save(vx_game *game, const vx_area *area) {
    write_record(vx_game_store(game), vx_game_scratch(game), area);
}

static bool read_name(vx_bytes key, char name[VX_AREA_NAME_SIZE]) {
    snprintf(name, VX_AREA_NAME_SIZE, "%.*s", (int)key.size, (const char *)key.data);
    return strspn(name, VX_NAME_LETTERS) == key.size;
}

static vx_area damaged_area(void) {
    const int32_t low = -VX_WORLD_LIMIT, high = VX_WORLD_LIMIT - 1;
    return (vx_area){.box = {vx_i3(low, low, low), vx_i3(high, high, high)}, .damaged = true};
}

void vx_area_record_replace(vx_store *store, vx_bytes key) {
    vx_area area = damaged_area();
    if (!key.size || !read_name(key, area.name))
        vx_text_copy(area.name, sizeof area.name, "lost-areas");
    vx_writer record = {0};
    write_record(store, &record, &area);
    vx_writer_free(&record);
}

static vx_err decode(const vx_record *record, vx_area *area) {
    VX_TRY(record->damage);
    if (!read_name(record->key, area->name))
        return vx_fail(VX_ERR_CORRUPT, "its key is not a name");
    vx_reader reader = vx_reader_of(record->value);
    area->box.low = vx_read_ivec3(&reader);
    area->box.high = vx_read_ivec3(&reader);
    read_member(&reader, &area->owner);
    area->trusted_count = vx_read_varint(&reader, VX_MAX_TRUSTED);
    for (size_t i = 0; i < area->trusted_count && !reader.failure; i++)
        read_member(&reader, &area->trusted[i]);
    area->at_spawn = vx_reader_left(&reader) > 0 && vx_read_bool(&reader);
    area->damaged = vx_reader_left(&reader) > 0 && vx_read_bool(&reader);
    return vx_reader_check(&reader);
}

vx_err vx_area_record_check(const vx_record *record) {
    return decode(record, &(vx_area){0});
}

static vx_err read_record(void *user, const vx_record *record) {
    vx_areas *areas = user;
    vx_area area = {0};
    if (decode(record, &area) || area.damaged) {
        area = damaged_area();
        if (!read_name(record->key, area.name)) {
            snprintf(area.name, sizeof area.name, "damaged-%zu", areas->all.count);
            vx_write_raw(&area.odd_key, record->key.data, record->key.size);
        }
    }
    remember(areas, &area);
    return VX_OK;
}

/* The caller frees it. */
static char *damage_message(const vx_area *area) {
    return vx_format("the area %s is damaged, so only staff may change blocks, anywhere; make it "
                     "again with \"area create\", or use \"area delete %s\"",
                     area->name, area->name);
}

vx_err vx_areas_load(vx_game *game) {
    vx_store *store = vx_game_store(game);
    const uint8_t lowest = 0;
    VX_TRY(
        vx_store_scan(store, VX_TABLE_AREAS, (vx_bytes){&lowest, 1}, 0, read_record, &game->areas));
    VX_EACH (area, &game->areas.all) {
        if (!(*area)->damaged)
            continue;
        char *message = damage_message(*area);
        vx_store_report_damage(store, "%s", message);
        free(message);
    }
    return VX_OK;
}

static void free_area(vx_area *area) {
    vx_writer_free(&area->odd_key);
    free(area);
}

void vx_areas_free(vx_areas *areas) {
    VX_EACH (area, &areas->all)
        free_area(*area);
    vx_array_free(&areas->all);
    vx_array_free(&areas->boxes);
}

void vx_area_add(vx_game *game, const vx_area *area) {
    remember(&game->areas, area);
    vx_area_save(game, area);
}

void vx_area_delete(vx_game *game, vx_area *area) {
    vx_areas *areas = &game->areas;
    size_t place = 0;
    while (areas->all.items[place] != area)
        place++;
    vx_array_swap_remove(&areas->all, place);
    vx_array_swap_remove(&areas->boxes, place);
    vx_store *store = vx_game_store(game);
    vx_store_delete(store, VX_TABLE_AREAS,
                    area->odd_key.size ? vx_writer_bytes(&area->odd_key)
                                       : vx_text_bytes(area->name));
    if (area->damaged) {
        char *message = damage_message(area);
        vx_problems_clear(vx_store_problems(store), VX_PROBLEM_DAMAGE, message);
        free(message);
    }
    free_area(area);
}

vx_area *vx_area_named(const vx_areas *areas, const char *name) {
    VX_EACH (area, &areas->all)
        if (strcasecmp((*area)->name, name) == 0)
            return *area;
    return NULL;
}

static double volume_of(vx_block_box box) {
    double volume = 1;
    for (int axis = 0; axis < 3; axis++)
        volume *= (double)box.high.v[axis] - box.low.v[axis] + 1;
    return volume;
}

/* A damaged one may have been the smallest. Names settle a tie, so a restart changes nothing. */
static bool is_smaller(const vx_area *a, const vx_area *b) {
    if (a->damaged != b->damaged)
        return a->damaged;
    const double difference = volume_of(a->box) - volume_of(b->box);
    return difference != 0 ? difference < 0 : strcmp(a->name, b->name) < 0;
}

static bool box_holds(vx_block_box box, vx_ivec3 at) {
    return vx_block_boxes_overlap(box, (vx_block_box){at, at});
}

/* Near the spawn a player's area is not in force, unless staff gave it to them there. */
static bool holds_at_spawn(const vx_area *area) {
    return !area->owner.number || area->at_spawn;
}

static const vx_area *smallest_at(const vx_areas *areas, vx_ivec3 at, bool near_spawn) {
    const vx_area *smallest = NULL;
    for (size_t i = 0; i < areas->boxes.count; i++) {
        if (!box_holds(areas->boxes.items[i], at))
            continue;
        const vx_area *area = areas->all.items[i];
        if ((!near_spawn || holds_at_spawn(area)) && (!smallest || is_smaller(area, smallest)))
            smallest = area;
    }
    return smallest;
}

bool vx_area_admits(const vx_area *area, uint32_t player_number) {
    for (size_t i = 0; i < area->trusted_count; i++)
        if (area->trusted[i].number == player_number)
            return true;
    return area->owner.number == player_number;
}

bool vx_areas_overlap_claim(const vx_areas *areas, vx_block_box box, uint32_t player_number) {
    for (size_t i = 0; i < areas->boxes.count; i++)
        if (vx_block_boxes_overlap(areas->boxes.items[i], box) &&
            areas->all.items[i]->owner.number &&
            !vx_area_admits(areas->all.items[i], player_number))
            return true;
    return false;
}

/* Around the spawn, the place where players land from it, and the way between. */
static vx_block_box spawn_box(const vx_game *game, int32_t radius) {
    const vx_save_settings *world = vx_save_settings_of(game->save);
    const vx_ivec3 spawn = vx_pos_block(world->spawn);
    vx_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low.v[axis] = spawn.v[axis] + VX_MIN(world->landing.v[axis], 0) - radius;
        box.high.v[axis] = spawn.v[axis] + VX_MAX(world->landing.v[axis], 0) + radius;
    }
    return box;
}

static int32_t protected_radius(const vx_game *game) {
    return vx_save_settings_of(game->save)->spawn_unprotected
               ? 0
               : (int32_t)*game->settings->spawn_radius;
}

bool vx_is_near_spawn(const vx_game *game, vx_block_box box) {
    const int32_t radius = protected_radius(game);
    return vx_block_boxes_overlap(spawn_box(game, VX_MAX(radius, VX_CLAIM_CLEARANCE)), box);
}

bool vx_spawn_protects(const vx_game *game, vx_ivec3 at) {
    const int32_t radius = protected_radius(game);
    return radius > 0 && box_holds(spawn_box(game, radius), at);
}

const vx_area *vx_area_in_force(const vx_game *game, vx_ivec3 at) {
    return smallest_at(&game->areas, at, vx_is_near_spawn(game, (vx_block_box){at, at}));
}

bool vx_areas_cover(const vx_game *game, vx_ivec3 at) {
    return vx_area_in_force(game, at) || vx_spawn_protects(game, at);
}

static vx_err check_place(const vx_game *game, uint32_t player_number, vx_ivec3 at) {
    const vx_area *area = vx_area_in_force(game, at);
    if (area ? vx_area_admits(area, player_number) : !vx_spawn_protects(game, at))
        return VX_OK;
    if (!area)
        return vx_fail(VX_ERR_REFUSED, "blocks within %d of the spawn are protected",
                       protected_radius(game));
    if (area->damaged)
        return vx_fail(VX_ERR_REFUSED,
                       "all blocks are protected until an admin mends the damaged area %s",
                       area->name);
    return vx_fail(VX_ERR_REFUSED, "that is in the protected area %s%s%s", area->name,
                   area->owner.number ? " of " : "", area->owner.name);
}

/* Whether the field is felt in the box of `closed`, which is NULL for the spawn. It does not count
 * if all of that lies in a plot there, an area that is open to the player and takes precedence. */
static bool intrudes(const vx_block_types *types, vx_emitter emitter, vx_block_box box,
                     const vx_area *closed, const vx_area *plot) {
    if (!vx_emitter_reaches(types, emitter, (vx_field_extent){box.low, box.high}))
        return false;
    if (!plot || (closed ? !is_smaller(plot, closed) : !holds_at_spawn(plot)))
        return true;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const int axis = (int)side / 2;
        vx_field_extent rest = {box.low, box.high}; /* beyond this side of the plot */
        if (side % 2)
            rest.max.v[axis] = VX_MIN(rest.max.v[axis], plot->box.low.v[axis] - 1);
        else
            rest.min.v[axis] = VX_MAX(rest.min.v[axis], plot->box.high.v[axis] + 1);
        if (rest.min.v[axis] <= rest.max.v[axis] && vx_emitter_reaches(types, emitter, rest))
            return true;
    }
    return false;
}

/* For an emitter at a place that is open to the player. */
static vx_err check_field(const vx_game *game, uint32_t player_number, vx_emitter emitter) {
    const vx_block_type *type = vx_block_type_of(game->types, emitter.block);
    if (type->emission.kind == VX_EMITS_NOTHING)
        return VX_OK;
    const vx_area *plot = vx_area_in_force(game, emitter.at);
    const vx_areas *areas = &game->areas;
    for (size_t i = 0; i < areas->boxes.count; i++) {
        const vx_area *area = areas->all.items[i];
        if (intrudes(game->types, emitter, areas->boxes.items[i], area, plot) &&
            !vx_area_admits(area, player_number))
            return vx_fail(VX_ERR_REFUSED, "the field of %s reaches into the protected area %s%s%s",
                           type->id.text, area->name, area->owner.number ? " of " : "",
                           area->owner.name);
    }
    const int32_t radius = protected_radius(game);
    if (radius > 0 && intrudes(game->types, emitter, spawn_box(game, radius), NULL, plot))
        return vx_fail(VX_ERR_REFUSED, "the field of %s reaches the protected blocks of the spawn",
                       type->id.text);
    return VX_OK;
}

vx_err vx_areas_check_edit(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at,
                           vx_block block) {
    const uint32_t number = avatar->identity.number;
    if (!check_place(game, number, at) && !check_field(game, number, (vx_emitter){at, block}))
        return VX_OK;
    return vx_may(game->accounts, &avatar->identity, "edit") ? VX_OK : VX_ERR_REFUSED;
}
