#include "server/sessions/moderation.h"

#include <stdio.h>
#include <strings.h>

#include "server/accounts/targets.h"
#include "server/sessions/warnings.h"

/* The name counts too, for a connection that has given it and is not yet known to own it. */
static bool concerns(const vx_sessions *sessions, const vx_listing *listing,
                     const vx_identity *who) {
    return vx_target_matches(sessions->common->accounts, listing->target, who) ||
           (listing->name[0] && strcasecmp(listing->name, who->name) == 0);
}

json_t *vx_sessions_kick_listed(vx_sessions *sessions, const vx_listing *listing,
                                const char *cause) {
    json_t *names = json_array();
    char terms[VX_TERMS_SIZE], address[VX_ADDRESS_TEXT_SIZE];
    char *reason = vx_format("you are %s%s", cause, vx_listing_terms(listing, terms));
    for (size_t i = 0; i < vx_sessions_count(sessions); i++) {
        const vx_identity *who = vx_sessions_identity(sessions, i);
        if (!who || !concerns(sessions, listing, who))
            continue;
        const char *name = who->name[0] ? who->name : vx_address_text(who->address, address);
        json_array_append_new(names, json_string(name));
        vx_sessions_kick(sessions, i, cause, reason);
    }
    free(reason);
    return names;
}

void vx_sessions_tell_muted(vx_sessions *sessions, const vx_listing *listing) {
    char terms[VX_TERMS_SIZE];
    char *notice = vx_format("You are muted%s", vx_listing_terms(listing, terms));
    VX_EACH (avatar, &sessions->common->avatars.all)
        if (concerns(sessions, listing, &(*avatar)->identity))
            vx_sessions_tell(sessions, *avatar, notice);
    free(notice);
}

void vx_sessions_tell_role(vx_sessions *sessions, const vx_avatar *avatar, const char *role) {
    char notice[VX_MAX_CHAT];
    snprintf(notice, sizeof notice, "Your role is now %s; /help lists what you may do.", role);
    vx_sessions_tell(sessions, avatar, notice);
}

static vx_session *playing(const vx_sessions *sessions, const vx_public_key *key) {
    const vx_avatar *avatar = vx_avatar_with_key(&sessions->common->avatars, key);
    return avatar && avatar->state == VX_AVATAR_PLAYING ? vx_session_of(sessions, avatar->id)
                                                        : NULL;
}

bool vx_sessions_tell_warning(vx_sessions *sessions, const vx_note *warning) {
    vx_session *session = playing(sessions, &warning->key);
    if (session)
        vx_session_show_warning(session, warning);
    return session != NULL;
}

vx_countdown *vx_sessions_countdown(vx_sessions *sessions) {
    return &sessions->countdown;
}

static void on_warned(void *sessions, const vx_public_key *key) {
    vx_session *session = playing(sessions, key);
    if (session)
        vx_session_show_unseen_warnings(sessions, session);
}

static void on_listed(void *user, vx_list list, const vx_listing *listing) {
    vx_sessions *sessions = user;
    if (list == VX_BANS)
        json_decref(vx_sessions_kick_listed(sessions, listing, "banned"));
    else if (list == VX_MUTES)
        vx_sessions_tell_muted(sessions, listing);
}

static void on_role(void *user, const vx_public_key *key, const char *role) {
    vx_sessions *sessions = user;
    const vx_avatar *avatar = vx_avatar_with_key(&sessions->common->avatars, key);
    if (avatar)
        vx_sessions_tell_role(sessions, avatar, role);
}

void vx_sessions_disconnect(vx_sessions *sessions, const vx_public_key *key, const char *reason) {
    for (size_t i = 0; i < vx_sessions_count(sessions); i++) {
        const vx_identity *who = vx_sessions_identity(sessions, i);
        if (who && vx_public_key_equal(&who->key, key))
            vx_sessions_kick(sessions, i, "kicked", reason);
    }
}

static void disconnect(void *sessions, const vx_public_key *key, const char *reason) {
    vx_sessions_disconnect(sessions, key, reason);
}

vx_account_effects vx_sessions_account_effects(vx_sessions *sessions) {
    return (vx_account_effects){sessions, on_listed, on_role, disconnect, on_warned};
}
