#include "server/game/areas.h"

#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "server/accounts/role.h"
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

void vx_area_save(vx_areas *areas, const vx_area *area) {
    vx_writer record = {0};
    write_record(areas->store, &record, area);
    vx_writer_free(&record);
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

vx_err vx_areas_load(vx_areas *areas, vx_store *store) {
    areas->store = store;
    const uint8_t lowest = 0;
    VX_TRY(vx_store_scan(store, VX_TABLE_AREAS, (vx_bytes){&lowest, 1}, 0, read_record, areas));
    VX_EACH (area, &areas->all) {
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

void vx_area_add(vx_areas *areas, const vx_area *area) {
    remember(areas, area);
    vx_area_save(areas, area);
}

void vx_area_delete(vx_areas *areas, vx_area *area) {
    size_t place = 0;
    while (areas->all.items[place] != area)
        place++;
    vx_array_swap_remove(&areas->all, place);
    vx_array_swap_remove(&areas->boxes, place);
    vx_store *store = areas->store;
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
bool vx_area_precedes(const vx_area *a, const vx_area *b) {
    if (a->damaged != b->damaged)
        return a->damaged;
    const double difference = volume_of(a->box) - volume_of(b->box);
    return difference != 0 ? difference < 0 : strcmp(a->name, b->name) < 0;
}

bool vx_area_holds_at_spawn(const vx_area *area) {
    return !area->owner.number || area->at_spawn;
}

const vx_area *vx_area_at(const vx_areas *areas, vx_ivec3 at, bool near_spawn) {
    const vx_area *smallest = NULL;
    for (size_t i = 0; i < areas->boxes.count; i++) {
        if (!vx_block_box_holds(areas->boxes.items[i], at))
            continue;
        const vx_area *area = areas->all.items[i];
        if ((!near_spawn || vx_area_holds_at_spawn(area)) &&
            (!smallest || vx_area_precedes(area, smallest)))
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
