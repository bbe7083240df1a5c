#include "server/admin/commands/player_records.h"

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/targets.h"
#include "server/command/job.h"

vx_err vx_player_records_read(vx_store *store, const vx_public_key *key, int64_t addresses_since_ms,
                              vx_player_records *records) {
    VX_TRY(vx_player_read(store, key, &records->player));
    const vx_err err =
        vx_visits_read(store, records->player.number, addresses_since_ms, &records->visits);
    if (err && err != VX_ERR_CORRUPT) /* damaged visits must not stop a ban or an erasure */
        return err;
    return vx_notes_read(store, key, &records->notes);
}

void vx_player_records_free(vx_player_records *records) {
    vx_player_free(&records->player);
    vx_array_free(&records->notes);
}

typedef struct reading {
    vx_store *store;
    vx_public_key key;
    int64_t addresses_since_ms;
    vx_player_records records;
} reading;

static void clean_up(void *memory) {
    reading *job = memory;
    vx_store_release(job->store);
    vx_player_records_free(&job->records);
}

static vx_err read_records(void *memory, const vx_job_file *file) {
    (void)file;
    reading *job = memory;
    return vx_player_records_read(job->store, &job->key, job->addresses_since_ms, &job->records);
}

vx_err vx_call_read_player_records(vx_call *call, const vx_person *person,
                                   const vx_player_records **records) {
    reading *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store)
        *job = (reading){vx_store_retain(call->accounts->store), person->key,
                         .addresses_since_ms = vx_addresses_kept_since(call->accounts)};
    *records = &job->records;
    return vx_call_offload(call, read_records);
}

json_t *vx_note_json(const vx_note *note) {
    char date[VX_DATE_TEXT_SIZE];
    return json_pack("{ss ss ss ss ss sb}", "id", note->id, "kind",
                     note->is_warning ? "warning" : "note", "text", note->text, "by", note->by,
                     "time", vx_date_text(note->unix_ms, date), "seen", note->seen);
}

void vx_call_say_note(vx_call *call, const vx_note *note) {
    char date[VX_DATE_TEXT_SIZE];
    vx_call_say(call, "%s %s by %s at %s%s: %s", note->is_warning ? "warning" : "note", note->id,
                note->by, vx_date_text(note->unix_ms, date),
                note->is_warning && !note->seen ? ", not seen yet" : "", note->text);
}

json_t *vx_listing_json(vx_list list, const vx_listing *listing) {
    char since[VX_DATE_TEXT_SIZE], until[VX_DATE_TEXT_SIZE];
    json_t *json = json_pack("{ss ss ss ss?}", "reason", listing->reason, "by", listing->by,
                             "since", vx_date_text(listing->since_ms, since), "until",
                             listing->until_ms ? vx_date_text(listing->until_ms, until) : NULL);
    if (list != VX_INVITES)
        json_object_set_new(json, "target", json_string(listing->target));
    json_object_set_new(json, list == VX_INVITES ? "id" : "name",
                        listing->name[0] ? json_string(listing->name) : json_null());
    return json;
}

/* Only entries for their key or a name, since one for a range would show their address. */
static json_t *listing_of(const vx_accounts *accounts, vx_list list, const vx_public_key *key,
                          const vx_player *player) {
    char target[VX_TARGET_SIZE];
    const vx_listing *listing =
        vx_list_find(&accounts->lists, list, vx_public_key_text(key, target));
    for (size_t i = 0; !listing && i < player->name_count; i++) {
        vx_target_of_name(player->names[i], target);
        listing = vx_list_find(&accounts->lists, list, target);
    }
    return listing ? vx_listing_json(list, listing) : NULL;
}

static json_t *addresses_json(const vx_visits *visits) {
    json_t *list = json_array();
    for (size_t i = 0; i < visits->address_count; i++) {
        const vx_past_address *past = &visits->addresses[i];
        char host[VX_TARGET_SIZE], date[VX_DATE_TEXT_SIZE];
        json_array_append_new(list,
                              json_pack("{ss ss}", "address", vx_host_text(past->address, host),
                                        "last_seen", vx_date_text(past->last_ms, date)));
    }
    return list;
}

json_t *vx_player_records_json(const vx_call *call, const vx_person *person,
                               const vx_player_records *records, bool with_addresses) {
    const vx_accounts *accounts = call->accounts;
    const vx_avatar *online = person->online;
    const vx_player *player = online ? &online->record : &records->player;
    const vx_visits *visits = &records->visits;
    json_t *names = json_array(), *notes = json_array();
    for (size_t i = 0; i < player->name_count; i++)
        json_array_append_new(names, json_string(player->names[i]));
    VX_EACH (note, &records->notes)
        json_array_append_new(notes, vx_note_json(note));
    uint64_t steps = player->steps_played;
    if (online && online->state == VX_AVATAR_PLAYING)
        steps += call->game->common->tick - online->counted_tick;
    char key[VX_KEY_TEXT_SIZE], first[VX_DATE_TEXT_SIZE], last[VX_DATE_TEXT_SIZE];
    vx_date_text(visits->first_ms, first);
    vx_date_text(online ? vx_accounts_latest_date(accounts) : visits->last_ms, last);
    return json_pack("{ss ss so ss sb ss? ss? sI sI so? so? so? so? so}", "name", player->name,
                     "key", vx_public_key_text(&person->key, key), "names", names, "role",
                     vx_player_role(accounts, player->number)->name, "online", online != NULL,
                     "first_seen", visits->count ? first : NULL, "last_seen",
                     visits->count ? last : NULL, "visits", (json_int_t)visits->count, "played_s",
                     (json_int_t)(steps * VX_STEP_MS / 1000), "ban",
                     listing_of(accounts, VX_BANS, &person->key, player), "mute",
                     listing_of(accounts, VX_MUTES, &person->key, player), "allowed",
                     listing_of(accounts, VX_ALLOWED, &person->key, player), "addresses",
                     with_addresses ? addresses_json(visits) : NULL, "notes", notes);
}
