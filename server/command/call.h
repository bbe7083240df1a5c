/* One invocation of a command, from the caller's side. Main thread only, between steps. */
#pragma once

#include "server/accounts/tokens.h"
#include "server/command/result.h"

/* The `error` of a call that needs a token and has none in force. */
#define VX_UNAUTHENTICATED "unauthenticated"

struct vx_avatar;
struct vx_commands;
typedef struct vx_call vx_call;

/* `words` are the command's name and arguments, and are copied. Nothing runs yet. */
vx_call *vx_call_create(struct vx_commands *commands, char *const *words, size_t count);
/* Makes it a player's call and not the operator's. Destroy it before the avatar. */
void vx_call_set_caller(vx_call *call, const struct vx_avatar *avatar);
/* Makes it the call of that token, or with NULL of nobody. */
void vx_call_set_token(vx_call *call, const vx_token_hash *hash);
/* Says who the operator is, for the audit log. */
void vx_call_name_operator(vx_call *call, const char *name);
/* Hands over the open file that the argument FILE names. */
void vx_call_attach_file(vx_call *call, int descriptor);
/* Runs the command as far as it goes. Until it returns true, call it again once a step. */
bool vx_call_advance(vx_call *call);
/* Whether it waits for news, and needs no step to come on time. */
bool vx_call_only_listens(const vx_call *call);
const vx_call_result *vx_call_result_of(const vx_call *call);
/* Moves the result out of a finished call. */
vx_call_result vx_call_take_result(vx_call *call);
/* Cancels a call that still waits; what it has done stays done. Destroy calls before their game.
 * Accepts NULL. */
void vx_call_destroy(vx_call *call);

/* The fields that follow the number of a call, in its first entry. */
vx_err vx_call_read_entry(struct vx_commands *commands, vx_reader *fields, vx_call **call);
