/* What the server has stored about one player, for the commands that show, add to or erase it. */
#pragma once

#include "server/accounts/notes.h"
#include "server/accounts/players.h"
#include "server/accounts/visits.h"
#include "server/command/people.h"

typedef struct vx_player_records {
    vx_player player;
    vx_visits visits; /* with the addresses that have not expired */
    vx_notes notes;
} vx_player_records;

/* Any thread. Free them after a failure too. */
vx_err vx_player_records_read(vx_store *store, const vx_public_key *key, int64_t addresses_since_ms,
                              vx_player_records *records);
void vx_player_records_free(vx_player_records *records);
/* Reads them in the call's job, which keeps them. */
vx_err vx_call_read_player_records(vx_call *call, const vx_person *person,
                                   const vx_player_records **records);

/* These are the JSON of `whois`, and of one row of `notes` and of `bans`. */
json_t *vx_player_records_json(const vx_call *call, const vx_person *person,
                               const vx_player_records *records, bool with_addresses);
json_t *vx_note_json(const vx_note *note);
json_t *vx_listing_json(vx_list list, const vx_listing *listing);
void vx_call_say_note(vx_call *call, const vx_note *note);
