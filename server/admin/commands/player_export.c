/* `player export`: all that the server has stored about one player, as the command's answer. */
#include <sodium.h>
#include <strings.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/audit.h"
#include "server/admin/commands/player_records.h"
#include "server/admin/commands/table.h"
#include "server/command/job.h"
#include "server/game/player_saving.h"
#include "server/game/presence.h"
#include "world/level/describe.h"
#include "world/storage/keys.h"

enum { MAX_EXPORTED_AUDIT_ENTRIES = 10000 };

typedef struct gathering {
    vx_store *store;
    vx_public_key key;
    char key_text[VX_KEY_TEXT_SIZE];
    int64_t addresses_since_ms;
    VX_ARRAY(uint32_t) worlds;
    vx_player_records records;
    json_t *mod_data, *audit, *areas;
} gathering;

static void clean_up(void *memory) {
    gathering *job = memory;
    if (job->store)
        vx_store_release(job->store);
    vx_array_free(&job->worlds);
    vx_player_records_free(&job->records);
    json_decref(job->mod_data);
    json_decref(job->audit);
    json_decref(job->areas);
}

/* ---- On the worker ---- */

static vx_err add_mod_value(void *user, const vx_record *record) {
    const gathering *job = user;
    vx_reader reader = vx_reader_of(record->value);
    const vx_bytes text = vx_read_blob(&reader, VX_MAX_DATA_VALUE);
    json_t *value =
        reader.failure ? NULL : json_stringn(text.size ? (const char *)text.data : "", text.size);
    json_object_setn_new(job->mod_data, (const char *)record->key.data + sizeof(uint64_t),
                         record->key.size - sizeof(uint64_t), value ? value : json_null());
    return VX_OK;
}

static bool has_word(const char *text, const char *word) {
    const size_t length = strlen(word);
    for (; *text; text += strspn(text, " ")) {
        const size_t own = strcspn(text, " ");
        if (own == length && strncasecmp(text, word, length) == 0)
            return true;
        text += own;
    }
    return false;
}

static void add_audit_entry(void *user, const vx_audit_entry *entry) {
    const gathering *job = user;
    const vx_player *player = &job->records.player;
    bool concerns = has_word(entry->action, job->key_text);
    for (size_t i = 0; i < player->name_count; i++)
        concerns |= strcasecmp(entry->who, player->names[i]) == 0 ||
                    has_word(entry->action, player->names[i]);
    if (!concerns)
        return;
    char date[VX_DATE_TEXT_SIZE];
    if (json_array_size(job->audit) == MAX_EXPORTED_AUDIT_ENTRIES)
        json_array_remove(job->audit, 0);
    json_array_append_new(
        job->audit, json_pack("{ss ss ss ss}", "time", vx_date_text(entry->unix_ms, date), "who",
                              entry->who, "action", entry->action, "outcome", entry->outcome));
}

static vx_err add_areas(const gathering *job, uint32_t world) {
    vx_store *store = vx_store_of_world(job->store, world);
    vx_areas areas = {0};
    const uint32_t number = job->records.player.number;
    const vx_err err = vx_areas_load(&areas, store);
    VX_EACH (each, &areas.all) {
        const vx_area *area = *each;
        const vx_ivec3 low = area->box.low, high = area->box.high;
        if (vx_area_admits(area, number))
            json_array_append_new(
                job->areas, json_pack("{sI ss sb s[iii] s[iii]}", "world", (json_int_t)world,
                                      "area", area->name, "owner", area->owner.number == number,
                                      "low", low.x, low.y, low.z, "high", high.x, high.y, high.z));
    }
    vx_areas_free(&areas);
    vx_store_release(store);
    return err;
}

static vx_err read_all(void *memory, const vx_job_file *file) {
    (void)file;
    gathering *job = memory;
    vx_player *player = &job->records.player;
    VX_TRY(vx_player_records_read(job->store, &job->key, job->addresses_since_ms, &job->records));
    VX_TRY(vx_parked_read(job->store, player->number, &player->parked));
    const vx_store_key owner = vx_number_key(player->number);
    VX_TRY(vx_store_scan(job->store, VX_TABLE_MOD_DATA, vx_store_key_bytes(&owner), owner.size,
                         add_mod_value, job));
    VX_EACH (world, &job->worlds)
        VX_TRY(add_areas(job, *world));
    return vx_audit_read(job->store, 0, add_audit_entry, job);
}

/* ---- The answer ---- */

static json_t *world_name(const vx_call *call, uint32_t number) {
    const vx_world_entry *entry = vx_worlds_numbered(call->commands->worlds, number);
    return entry ? json_string(entry->record.name) : json_null();
}

static json_t *places_json(const vx_call *call, const vx_player *player) {
    json_t *places = json_array();
    if (player->actor && !player->unplaced)
        json_array_append_new(places,
                              json_pack("{so so so?}", "world", world_name(call, player->world),
                                        "position", vx_pos_json(player->motion.position), "respawn",
                                        player->has_respawn ? vx_pos_json(player->respawn) : NULL));
    VX_EACH (place, &player->parked.places)
        json_array_append_new(places,
                              json_pack("{so so so?}", "world", world_name(call, place->world),
                                        "position", vx_pos_json(place->motion.position), "respawn",
                                        place->has_respawn ? vx_pos_json(place->respawn) : NULL));
    return places;
}

static void add_stacks(json_t *rows, const vx_inventory *inventory) {
    for (uint32_t slot = 0; slot < inventory->size; slot++) {
        const vx_stack *stack = &inventory->slots[slot];
        if (stack->count)
            json_array_append_new(rows, json_pack("{ss si ss si si ss?}", "inventory",
                                                  inventory->name, "slot", (int)slot, "item",
                                                  stack->type->id.text, "count", (int)stack->count,
                                                  "wear", (int)stack->wear, "data", stack->data));
    }
}

static json_t *hex_json(vx_bytes bytes) {
    char *text = vx_alloc(2 * bytes.size + 1, 1);
    if (bytes.size)
        sodium_bin2hex(text, 2 * bytes.size + 1, bytes.data, bytes.size);
    json_t *json = json_string(text);
    free(text);
    return json;
}

/* `items` is null if they are damaged. */
static json_t *group_json(const vx_call *call, const vx_parked_belongings *stored) {
    vx_belongings belongings;
    const bool damaged = vx_belongings_read(&belongings, vx_game_items(call->game), false,
                                            vx_writer_bytes(&stored->belongings), VX_CREATIVE) ||
                         stored->damaged;
    json_t *items = damaged ? NULL : json_array();
    if (items) {
        add_stacks(items, belongings.main);
        add_stacks(items, belongings.grid);
    }
    json_t *json =
        json_pack("{ss ss? so? so}", "group", stored->group.name, "mode",
                  items && belongings.mode_chosen ? vx_mode_names[belongings.mode] : NULL, "items",
                  items, "components", hex_json(vx_writer_bytes(&stored->components)));
    vx_belongings_free(&belongings);
    return json;
}

static json_t *assemble(const vx_call *call, const vx_person *person, gathering *job) {
    const vx_player *player = &job->records.player;
    json_t *all = vx_player_records_json(call, person, &job->records, true);
    json_t *groups = json_array(), *area;
    json_array_append_new(
        groups, group_json(call, &(vx_parked_belongings){player->group, false, player->components,
                                                         player->belongings}));
    VX_EACH (parked, &player->parked.belongings)
        json_array_append_new(groups, group_json(call, parked));
    size_t i;
    json_array_foreach (job->areas, i, area)
        json_object_set_new(
            area, "world",
            world_name(call, (uint32_t)json_integer_value(json_object_get(area, "world"))));
    json_t *left_out = json_pack("[sss]", "changes to blocks, which \"history\" lists",
                                 "what mods keep outside the player's own storage",
                                 "the server's log, recordings and backups");
    if (call->commands->cluster)
        json_array_append_new(left_out,
                              json_string("other servers' visits, addresses, places, areas and "
                                          "inventory groups: export on each server"));
    json_object_update_new(all,
                           json_pack("{so so sO sO sO so}", "places", places_json(call, player),
                                     "belongings", groups, "mod_data", job->mod_data, "areas",
                                     job->areas, "audit", job->audit, "not_included", left_out));
    return all;
}

vx_err vx_command_player_export(vx_call *call) {
    vx_person person;
    if (vx_call_in_chat(call))
        return vx_fail(VX_ERR_REFUSED, "chat cannot carry it; use voxelctl or the web console");
    VX_TRY(vx_arg_person(call, &person));
    VX_TRY(vx_call_check_outranks(call, person.number, person.name));
    if (!person.online)
        VX_TRY(vx_call_borrow(call, &person));
    gathering *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store) {
        if (person.online)
            vx_avatar_save(person.online->game, person.online);
        *job = (gathering){vx_store_retain(call->accounts->store),
                           person.key,
                           .addresses_since_ms = vx_addresses_kept_since(call->accounts),
                           .mod_data = json_object(),
                           .audit = json_array(),
                           .areas = json_array()};
        vx_public_key_text(&person.key, job->key_text);
        VX_EACH (entry, &call->commands->worlds->all)
            vx_array_push(&job->worlds, (*entry)->record.number);
    }
    VX_TRY(vx_call_offload(call, read_all));
    json_t *all = assemble(call, &person, job);
    char *text = json_dumps(all, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    vx_write_raw(&call->result.text, text, strlen(text));
    vx_write_u8(&call->result.text, '\n');
    free(text);
    return vx_call_answer(call, all);
}
