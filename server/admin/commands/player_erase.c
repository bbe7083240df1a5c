/* `player erase`: deletes what the server has stored about one player, in one commit. Their number
 * stays on their edits and areas, and leads to no name or key any more. */
#include <strings.h>

#include "core/text.h"
#include "server/accounts/authors.h"
#include "server/accounts/tokens.h"
#include "server/admin/commands/player_records.h"
#include "server/admin/commands/table.h"
#include "server/command/job.h"
#include "server/game/offline.h"
#include "server/game/saving.h"
#include "server/sessions/moderation.h"
#include "world/storage/keys.h"

#define ERASED_NAME "[erased]"

typedef struct erasure {
    vx_store *store;
    vx_public_key key;
    vx_player_records records;
    vx_writer parked, mod_values; /* their keys, as blobs */
    vx_writer rollbacks;          /* for each that they ran, its author and the rest as a blob */
} erasure;

static void forget_reading(erasure *job) {
    vx_player_records_free(&job->records);
    vx_writer_free(&job->parked);
    vx_writer_free(&job->mod_values);
    vx_writer_free(&job->rollbacks);
    *job = (erasure){job->store, .key = job->key};
}

static void clean_up(void *memory) {
    erasure *job = memory;
    forget_reading(job);
    if (job->store)
        vx_store_release(job->store);
}

static bool is_called(const vx_player *player, const char *name) {
    for (size_t i = 0; i < player->name_count; i++)
        if (strcasecmp(player->names[i], name) == 0)
            return true;
    return false;
}

static vx_err note_key(void *keys, const vx_record *record) {
    vx_write_blob(keys, record->key);
    return VX_OK;
}

static vx_err note_rollback(void *user, const vx_record *record) {
    erasure *job = user;
    char name[VX_MAX_NAME + 1];
    uint32_t author;
    vx_reader more, value = vx_reader_of(record->value);
    vx_read_string(&value, name, sizeof name);
    if (!vx_author_record_open(record, &author, &more) && is_called(&job->records.player, name)) {
        vx_write_u32(&job->rollbacks, author);
        vx_write_blob(&job->rollbacks, vx_read_raw(&more, vx_reader_left(&more)));
    }
    return VX_OK;
}

static vx_err read_all(void *memory, const vx_job_file *file) {
    (void)file;
    erasure *job = memory;
    VX_TRY(vx_player_records_read(job->store, &job->key, 0, &job->records));
    const vx_store_key owner = vx_number_key(job->records.player.number);
    const vx_bytes low_half = {owner.data + sizeof(uint32_t), sizeof(uint32_t)};
    const vx_store_key first_rollback = vx_number_key(VX_AUTHOR_ROLLBACK);
    VX_TRY(vx_store_scan(job->store, VX_TABLE_PARKED, low_half, low_half.size, note_key,
                         &job->parked));
    VX_TRY(vx_store_scan(job->store, VX_TABLE_MOD_DATA, vx_store_key_bytes(&owner), owner.size,
                         note_key, &job->mod_values));
    return vx_store_scan(job->store, VX_TABLE_AUTHORS, vx_store_key_bytes(&first_rollback), 0,
                         note_rollback, job);
}

static void delete_all(vx_store *store, vx_table table, const vx_writer *keys) {
    for (vx_reader reader = vx_reader_of(vx_writer_bytes(keys)); vx_reader_left(&reader);)
        vx_store_delete(store, table, vx_read_blob(&reader, SIZE_MAX));
}

static bool unname(vx_area_member *member, uint32_t number) {
    if (member->number == number)
        vx_text_copy(member->name, sizeof member->name, ERASED_NAME);
    return member->number == number;
}

static void unname_in_areas(vx_areas *areas, uint32_t number) {
    VX_EACH (each, &areas->all) {
        vx_area *area = *each;
        bool changed = unname(&area->owner, number);
        for (size_t i = 0; i < area->trusted_count; i++)
            changed |= unname(&area->trusted[i], number);
        if (changed)
            vx_area_save(areas, area);
    }
}

static vx_err unname_in_world(vx_store *any, vx_world_entry *entry, uint32_t number) {
    if (entry->game) {
        unname_in_areas(&entry->game->areas, number);
        return VX_OK;
    }
    vx_store *store = vx_store_of_world(any, entry->record.number);
    vx_areas areas = {0};
    const vx_err err = vx_areas_load(&areas, store);
    unname_in_areas(&areas, number);
    vx_areas_free(&areas);
    vx_store_release(store);
    return err;
}

/* Bans and mutes go on without the name, or an erasure would lift them. Returns how many. */
static size_t unname_in_lists(vx_lists *lists, const erasure *job) {
    char key[VX_KEY_TEXT_SIZE];
    vx_public_key_text(&job->key, key);
    size_t kept = 0;
    for (vx_list list = VX_BANS; list <= VX_ALLOWED; list++) {
        VX_ARRAY(vx_listing) found = {0};
        VX_MAP_EACH (entry, &lists->by_target[list]) {
            const vx_listing *listing = entry->value;
            if (strcmp(listing->target, key) == 0 || is_called(&job->records.player, listing->name))
                vx_array_push(&found, *listing);
        }
        VX_EACH (listing, &found) {
            const bool stays = list != VX_ALLOWED && vx_list_find(lists, list, listing->target);
            listing->name[0] = '\0';
            vx_list_adopt(lists, list, listing->target, stays ? listing : NULL);
            kept += stays;
        }
        vx_array_free(&found);
    }
    return kept;
}

static void erase_records(vx_call *call, const erasure *job) {
    vx_accounts *accounts = call->accounts;
    vx_store *store = accounts->store;
    const vx_player *player = &job->records.player;
    vx_player_delete(store, &job->key, player);
    delete_all(store, VX_TABLE_PARKED, &job->parked);
    delete_all(store, VX_TABLE_MOD_DATA, &job->mod_values);
    vx_visits_erase(store, player->number, &job->records.visits);
    VX_EACH (note, &job->records.notes)
        vx_note_change(accounts, note, false);
    vx_role_assign_named(&accounts->roles, accounts->roles.all.items[VX_RANK_PLAYER]->name,
                         player->number, "");
    vx_tokens_revoke_of(accounts, &job->key);
    vx_author_write(accounts, player->number, ERASED_NAME);
    for (vx_reader each = vx_reader_of(vx_writer_bytes(&job->rollbacks)); vx_reader_left(&each);) {
        const uint32_t author = vx_read_u32(&each);
        vx_author_write_with(store, author, ERASED_NAME, vx_read_blob(&each, SIZE_MAX));
    }
    vx_offline_reload(call->game->common,
                      &(vx_identity){.number = player->number, .key = job->key});
    vx_offline_outdate_reads(&call->game->common->offline);
}

static vx_err answer(vx_call *call, const vx_person *person, bool is_restricted) {
    json_t *erased =
        json_pack("[sssssssss]", "record and names", "belongings and places", "mods' data",
                  "visits and addresses", "warnings and notes", "role and logins",
                  "allow list entry", "name in history", "name in areas");
    json_t *kept = json_pack(
        "[ssss]", "what they built, and their areas: these are part of the world",
        "the audit log, and their name on what they did as staff: it accounts for staff's actions",
        "what mods keep outside the player's own storage: only the mod knows it",
        "the server's log, recordings and backups: these are the operator's files");
    if (is_restricted)
        json_array_insert_new(kept, 0,
                              json_string("bans and mutes, with their key or address and reason: "
                                          "they would end otherwise"));
    char key[VX_KEY_TEXT_SIZE];
    size_t i;
    const json_t *each;
    vx_call_say(call, "erased %s", person->name);
    json_array_foreach (kept, i, each)
        vx_call_say(call, "kept %s", json_string_value(each));
    return vx_call_answer_when_durable(call, json_pack("{ss so so}", "key",
                                                       vx_public_key_text(&person->key, key),
                                                       "erased", erased, "kept", kept));
}

static vx_err check_request(vx_call *call, const vx_person *person) {
    if (call->commands->cluster)
        return vx_fail(VX_ERR_REFUSED,
                       "the cluster's database and other servers hold this player too, and a "
                       "member cannot erase them there; nothing was erased");
    if (strcmp(vx_arg_word(call), "confirm") != 0)
        return vx_fail(VX_ERR_USAGE, "this cannot be undone; end the command with \"confirm\"");
    if (vx_call_by_player(call) && call->caller.number == person->number)
        return vx_fail(VX_ERR_REFUSED, "you cannot erase yourself; ask another admin");
    VX_TRY(vx_call_check_outranks(call, person->number, person->name));
    return vx_saving_check_room(call->game);
}

vx_err vx_command_player_erase(vx_call *call, vx_sessions *sessions) {
    vx_person person;
    VX_TRY(vx_arg_person(call, &person));
    VX_TRY(check_request(call, &person));
    const vx_public_key keys[2] = {person.key, person.key};
    if (!vx_sessions_hold_logins(sessions, call, keys))
        return vx_call_wait(call, "another use of a stored player");
    erasure *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store) {
        vx_sessions_disconnect(sessions, &person.key, "an admin is erasing your data");
        *job = (erasure){vx_store_retain(call->accounts->store), .key = person.key};
    }
    VX_TRY(vx_call_offload(call, read_all));
    vx_sessions_release_logins(sessions);
    /* The worker has brought it into memory. A mod or a command may have added to it since. */
    forget_reading(job);
    VX_TRY(read_all(job, NULL));
    if (job->records.player.number != person.number || person.online)
        return vx_fail(VX_ERR_BUSY, "%s has just joined or been moved to another key", person.name);
    VX_EACH (entry, &call->commands->worlds->all)
        VX_TRY(unname_in_world(job->store, *entry, person.number));
    erase_records(call, job);
    return answer(call, &person, unname_in_lists(&call->accounts->lists, job) > 0);
}
