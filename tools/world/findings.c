#include "findings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/text.h"
#include "server/accounts/lists.h"
#include "server/accounts/role_records.h"
#include "world/block_data/datum.h"
#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/record.h"

enum { MAX_SHOWN = 1000, MAX_TEXT = 2048 };

/* A key as text if it is that, and otherwise in hexadecimal. */
static char *spell(vx_bytes key) {
    char *text = vx_alloc(2 * key.size + 1, 1);
    memcpy(text, key.data, key.size);
    if (strlen(text) == key.size && vx_text_is_printable(text))
        return text;
    for (size_t i = 0; i < key.size; i++)
        snprintf(text + 2 * i, 3, "%02x", key.data[i]);
    return text;
}

static char *name_record(vx_table table, vx_bytes key) {
    vx_ivec3 at;
    uint64_t number;
    if (table == VX_TABLE_WORLDS && key.size == VX_WORLD_NUMBER_SIZE &&
        vx_key_part(key, 0, key.size, &number))
        return vx_format("world number %" PRIu64, number);
    if (table == VX_TABLE_PARKED && key.size > sizeof(uint32_t) &&
        vx_key_part(key, 0, sizeof(uint32_t), &number))
        return vx_format("the %s that player number %" PRIu64 " has in another world",
                         key.data[sizeof(uint32_t)] == 'p' ? "place" : "belongings", number);
    if (table == VX_TABLE_REGIONS && vx_key_region(key, &at))
        return vx_format("region %d %d %d", at.x, at.y, at.z);
    if (table == VX_TABLE_CHUNKS && vx_key_chunk(key, &at)) {
        vx_ivec3 corner = vx_block_at_index(at, 0);
        return vx_format("chunk %d %d %d (from block %d %d %d)", at.x, at.y, at.z, corner.x,
                         corner.y, corner.z);
    }
    if (table == VX_TABLE_ACTORS && vx_key_chunk(key, &at) &&
        vx_key_part(key, VX_CHUNK_KEY_SIZE, VX_ACTOR_KEY_SIZE, &number))
        return vx_format("actor %" PRIu64 " in chunk %d %d %d", number, at.x, at.y, at.z);
    vx_datum datum;
    if (table == VX_TABLE_BLOCK_DATA && vx_datum_read_key(key, &datum))
        return vx_datum_describe(&datum);
    bool numbered = vx_key_part(key, 0, sizeof number, &number);
    if (table == VX_TABLE_JOURNAL && numbered)
        return vx_format("journal record %" PRIu64, number);
    if (table == VX_TABLE_MOD_DATA && numbered)
        return vx_format("stored value %.*s (owner %" PRIu64 ")", (int)(key.size - sizeof number),
                         (const char *)key.data + sizeof number, number);
    char *name = table == VX_TABLE_ACCESS  ? vx_listing_record_name(key)
                 : table == VX_TABLE_ROLES ? vx_role_record_name(key)
                                           : NULL;
    if (name)
        return name;
    char *spelled = spell(key);
    name = table == VX_TABLE_AREAS
               ? vx_format("the area %s", spelled)
               : vx_format("record %s of \"%s\"", spelled, vx_table_name(table));
    free(spelled);
    return name;
}

void vx_findings_add_in(vx_findings *findings, uint32_t world, vx_table table, vx_bytes key,
                        const char *format, ...) {
    const vx_world_key own = vx_world_key_of(table, key);
    world = own.world ? own.world : world;
    table = own.table;
    key = own.key;
    char text[MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *name = key.size ? name_record(table, key) : NULL;
    vx_array_push(
        findings,
        (vx_finding){.world = world,
                     .table = table,
                     .key = {name ? vx_copy(key.data, key.size) : NULL, key.size},
                     .text = name ? vx_format("%s: %s", name, text) : vx_copy_string(text)});
    free(name);
}

static const vx_world_record *find_number(const vx_world_records *worlds, uint32_t number) {
    VX_EACH (record, worlds)
        if (record->number == number)
            return record;
    return NULL;
}

void vx_findings_name_worlds(vx_findings *findings, const vx_world_records *worlds) {
    VX_EACH (finding, findings) {
        if (!vx_table_is_per_world(finding->table) ||
            (finding->world == 0 && finding->table == VX_TABLE_META &&
             (!finding->key.size || vx_meta_is_servers(finding->key))))
            continue;
        const vx_world_record *world = find_number(worlds, finding->world);
        if (world)
            memcpy(finding->world_name, world->name, sizeof finding->world_name);
        if (finding->world == 0 && worlds->count <= 1)
            continue;
        char *text = world ? vx_format("world %s%s: %s", world->name,
                                       world->stage == VX_WORLD_SET_ASIDE ? " (set aside)" : "",
                                       finding->text)
                           : vx_format("world number %u: %s", finding->world, finding->text);
        free(finding->text);
        finding->text = text;
    }
}

static char *name_bound(vx_table table, vx_bytes key) {
    const vx_world_key own = vx_world_key_of(table, key);
    char *record = name_record(own.table, own.key);
    char *name =
        own.world ? vx_format("%s of world number %u", record, own.world) : vx_copy_string(record);
    free(record);
    return name;
}

void vx_findings_add_range(vx_findings *findings, vx_table table, vx_bytes low, vx_bytes high) {
    char *first = low.size ? name_bound(table, low) : vx_copy_string("the start");
    char *end = high.size ? name_bound(table, high) : vx_copy_string("the end");
    if (high.size == low.size + 1 && vx_bytes_equal(low, (vx_bytes){high.data, low.size}))
        vx_findings_add(findings, table, low, "%s", vx_damage_cause());
    else
        vx_findings_add(findings, table, (vx_bytes){0},
                        "the table \"%s\" cannot be read from %s up to %s: %s",
                        vx_table_name(table), first, end, vx_damage_cause());
    vx_finding *added = &findings->items[findings->count - 1];
    added->is_range = !added->key.size;
    if (added->is_range && table == VX_TABLE_WORLD_DATA) {
        added->low = (vx_bytes){low.size ? vx_copy(low.data, low.size) : NULL, low.size};
        added->high = (vx_bytes){high.size ? vx_copy(high.data, high.size) : NULL, high.size};
    }
    free(first);
    free(end);
}

void vx_finding_write_line(const vx_finding *finding, vx_writer *text) {
    char line[4 * VX_ERROR_MESSAGE_SIZE];
    vx_text_escape(line, sizeof line, finding->text);
    vx_write_raw(text, line, strlen(line));
    vx_write_u8(text, '\n');
}

void vx_findings_free(vx_findings *findings) {
    VX_EACH (finding, findings) {
        free((void *)finding->key.data);
        free((void *)finding->low.data);
        free((void *)finding->high.data);
        free(finding->text);
    }
    vx_array_free(findings);
}

const char *vx_damage_cause(void) {
    const char *message = vx_error_message();
    const char *advice = strstr(message, "; " VX_REPAIR_ADVICE);
    if (advice)
        vx_error_set("%.*s", (int)(advice - message), message);
    return vx_error_message();
}

void vx_findings_show(const vx_findings *findings, vx_tool *tool, const char *name) {
    json_t *list = json_array();
    for (size_t i = 0; i < VX_MIN(findings->count, MAX_SHOWN); i++) {
        const vx_finding *finding = &findings->items[i];
        const char *table = finding->table < VX_TABLE_COUNT ? vx_table_name(finding->table) : NULL;
        vx_tool_say(tool, "%s", finding->text);
        json_array_append_new(list, json_pack("{ss? ss? so}", "table", table, "world",
                                              finding->world_name[0] ? finding->world_name : NULL,
                                              "text", vx_tool_text(finding->text)));
    }
    if (findings->count > MAX_SHOWN)
        vx_tool_say(tool, "and %zu more", findings->count - MAX_SHOWN);
    vx_tool_answer(tool, name, list);
}
