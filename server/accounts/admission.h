/* Who may join: bans, the allow list, invites and reserved places. `code` is the invite that came
 * with the login, or empty. */
#pragma once

#include "server/accounts/admit_rule.h"
#include "server/accounts/lists.h"

typedef struct vx_accounts vx_accounts;

/* The stricter of the `admit` command and server.allow_list. */
vx_admit vx_admission_in_force(const vx_accounts *accounts);
/* For a name that nobody owns yet. Staff may take any. */
bool vx_admission_reserves_name(const vx_accounts *accounts, uint32_t player_number,
                                const char *name);
/* Fails if the login is refused. The message is for the player, and `*cause` for the goodbye
 * packet. */
vx_err vx_admission_check(const vx_accounts *accounts, const vx_identity *who, const char *code,
                          const char **cause);
/* How many players may be online, this one included. */
size_t vx_admission_places(const vx_accounts *accounts, uint32_t player_number);
/* The invite that the login would use up, or NULL. */
const vx_listing *vx_admission_needed_invite(const vx_accounts *accounts, const vx_identity *who,
                                             const char *code);
/* The allow list's entry that the invite turns into. */
vx_listing vx_admission_pass(const vx_accounts *accounts, const vx_identity *who,
                             const vx_listing *invite);
void vx_admission_note_invited(vx_accounts *accounts, const char *name, const char *invite_id);
/* Call it once the login has passed every check. Uses up the invite, if it was needed. */
void vx_admission_use_invite(vx_accounts *accounts, const vx_identity *who, const char *code);

enum { VX_INVITE_CODE_SIZE = 25 };
/* Yields a new code, and fills in the listing's target and id. Only a hash of the code is kept. */
void vx_invite_make(const vx_accounts *accounts, vx_listing *listing,
                    char code[VX_INVITE_CODE_SIZE]);
