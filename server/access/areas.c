#include "server/access/areas.h"

#include <strings.h>

#include "core/log.h"
#include "core/text.h"
#include "server/state.h"
#include "world/storage/keys.h"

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

void vx_area_save(vx_server *server, const vx_area *area) {
    vx_writer *record = vx_server_scratch(server);
    vx_write_ivec3(record, area->box.low);
    vx_write_ivec3(record, area->box.high);
    write_member(record, &area->owner);
    vx_write_varint(record, area->trusted_count);
    for (size_t i = 0; i < area->trusted_count; i++)
        write_member(record, &area->trusted[i]);
    vx_store_put(vx_save_store(server->save), VX_TABLE_AREAS, vx_text_bytes(area->name),
                 vx_writer_bytes(record));
}

static vx_err decode(const vx_record *record, vx_area *area) {
    memcpy(area->name, record->key.data, VX_MIN(record->key.size, sizeof area->name - 1));
    VX_TRY(record->damage);
    if (strlen(area->name) != record->key.size || !vx_text_is_printable(area->name))
        return vx_fail(VX_ERR_CORRUPT, "its key is not a name");
    vx_reader reader = vx_reader_of(record->value);
    area->box.low = vx_read_ivec3(&reader);
    area->box.high = vx_read_ivec3(&reader);
    read_member(&reader, &area->owner);
    area->trusted_count = vx_read_varint(&reader, VX_MAX_TRUSTED);
    for (size_t i = 0; i < area->trusted_count && !reader.failure; i++)
        read_member(&reader, &area->trusted[i]);
    return vx_reader_check(&reader);
}

vx_err vx_area_record_check(const vx_record *record) {
    return decode(record, &(vx_area){0});
}

static vx_err read_record(void *user, const vx_record *record) {
    vx_area area = {0};
    if (decode(record, &area))
        vx_log_error("the area %s protects nothing until it is made again: %s", area.name,
                     vx_error_message());
    else
        remember(user, &area);
    return VX_OK;
}

vx_err vx_areas_load(vx_server *server) {
    const uint8_t lowest = 0;
    return vx_store_scan(vx_save_store(server->save), VX_TABLE_AREAS, (vx_bytes){&lowest, 1}, 0,
                         read_record, &server->areas);
}

void vx_areas_free(vx_areas *areas) {
    VX_EACH (area, &areas->all)
        free(*area);
    vx_array_free(&areas->all);
    vx_array_free(&areas->boxes);
}

void vx_area_add(vx_server *server, const vx_area *area) {
    remember(&server->areas, area);
    vx_area_save(server, area);
}

void vx_area_delete(vx_server *server, vx_area *area) {
    vx_areas *areas = &server->areas;
    size_t place = 0;
    while (areas->all.items[place] != area)
        place++;
    vx_array_swap_remove(&areas->all, place);
    vx_array_swap_remove(&areas->boxes, place);
    vx_store_delete(vx_save_store(server->save), VX_TABLE_AREAS, vx_text_bytes(area->name));
    free(area);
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

/* Names settle a tie, so that a restart changes nothing. */
static bool is_smaller(const vx_area *a, const vx_area *b) {
    const double difference = volume_of(a->box) - volume_of(b->box);
    return difference != 0 ? difference < 0 : strcmp(a->name, b->name) < 0;
}

const vx_area *vx_area_at(const vx_areas *areas, vx_ivec3 at) {
    const vx_area *smallest = NULL;
    for (size_t i = 0; i < areas->boxes.count; i++)
        if (vx_block_boxes_meet(areas->boxes.items[i], (vx_block_box){at, at}) &&
            (!smallest || is_smaller(areas->all.items[i], smallest)))
            smallest = areas->all.items[i];
    return smallest;
}

bool vx_area_admits(const vx_area *area, uint32_t player_number) {
    for (size_t i = 0; i < area->trusted_count; i++)
        if (area->trusted[i].number == player_number)
            return true;
    return area->owner.number == player_number;
}

bool vx_spawn_box(const vx_server *server, vx_block_box *box) {
    const int32_t radius = (int32_t)*server->settings.spawn_radius;
    const vx_ivec3 centre = vx_pos_block(vx_save_settings_of(server->save)->spawn);
    const vx_ivec3 reach = vx_i3(radius, radius, radius);
    *box = (vx_block_box){vx_i3_sub(centre, reach), vx_i3_add(centre, reach)};
    return radius > 0;
}

static bool is_near_spawn(const vx_server *server, vx_ivec3 at) {
    vx_block_box spawn;
    return vx_spawn_box(server, &spawn) && vx_block_boxes_meet(spawn, (vx_block_box){at, at});
}

bool vx_areas_cover(const vx_server *server, vx_ivec3 at) {
    return vx_area_at(&server->areas, at) || is_near_spawn(server, at);
}

vx_err vx_areas_check_edit(const vx_server *server, const vx_connection *client, vx_ivec3 at) {
    const vx_area *area = vx_area_at(&server->areas, at);
    const bool closed =
        area ? !vx_area_admits(area, client->player.number) : is_near_spawn(server, at);
    if (!closed || vx_player_may(server, client, "edit"))
        return VX_OK;
    if (!area)
        return vx_fail(VX_ERR_REFUSED, "blocks within %d of the spawn are protected",
                       (int)*server->settings.spawn_radius);
    return vx_fail(VX_ERR_REFUSED, "that is in the protected area %s%s%s", area->name,
                   area->owner.number ? " of " : "", area->owner.name);
}
