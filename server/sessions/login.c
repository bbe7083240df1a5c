#include "server/sessions/login.h"

#include "core/text.h"
#include "server/accounts/admission.h"
#include "server/accounts/visits.h"
#include "server/game/arrival.h"
#include "server/sessions/gates.h"
#include "server/sessions/handlers.h"
#include "server/sessions/warnings.h"

#include "core/log.h"
#include "server/game/events.h"
#include "server/game/offline.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "server/worlds/travel.h"
#include "world/storage/source.h"
#include <strings.h>

#define refuse(sessions, session, cause, ...) \
    vx_session_end(sessions, session, VX_CLOSE_REFUSED, cause, __VA_ARGS__)

/* ---- Packets ---- */

vx_err vx_on_invite(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    (void)sessions;
    vx_text_copy(session->invite, sizeof session->invite, packet->invite.code);
    return VX_OK;
}

vx_err vx_on_held_types(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    (void)sessions;
    return vx_hash_parse(packet->held_types.hash, &session->held_types);
}

vx_err vx_on_login(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_login_packet *login = &packet->login;
    if (vx_player_check_name(login->name)) {
        refuse(sessions, session, "bad_name", "%s", vx_error_message());
        return VX_OK;
    }
    vx_text_copy(session->identity.name, sizeof session->identity.name, login->name);
    session->features =
        login->features &
        (VX_FEATURE_DELTAS | VX_FEATURE_UI | VX_FEATURE_CONTENT | VX_FEATURE_ANIMATION |
         VX_FEATURE_PREDICTION | VX_FEATURE_CACHE | VX_FEATURE_BATCHES | VX_FEATURE_COARSE |
         VX_FEATURE_BLOCKS | VX_FEATURE_INFLUENCES | VX_FEATURE_ITEMS | VX_FEATURE_WORLDS |
         VX_FEATURE_TRANSFERS | VX_FEATURE_NOTICES);
    session->view_distance = login->view_distance;
    (void)vx_language_parse(login->language, &session->language);
    session->state = VX_SESSION_LOOKUP;
    return VX_OK;
}

/* ---- Holds ---- */

static bool is_held(const vx_sessions *sessions, const vx_session *session) {
    const vx_public_key *keys = sessions->held_logins.keys, *key = &session->identity.key;
    return sessions->common->tick < sessions->held_logins.until_tick &&
           (vx_public_key_equal(&keys[0], key) || vx_public_key_equal(&keys[1], key));
}

/* ---- The look-up ---- */

/* So that the join, which changes these, finds them in memory. */
static void prefetch_visits_and_notes(const vx_lookup *lookup) {
    vx_notes notes = {0};
    (void)vx_visits_read(lookup->store, lookup->player.number, 0, &(vx_visits){0});
    (void)vx_notes_read(lookup->store, &lookup->key, &notes);
    vx_array_free(&notes);
}

static void run_lookup(vx_task *task) {
    vx_lookup *lookup = VX_CONTAINER_OF(task, vx_lookup, task);
    vx_err err = vx_player_read(lookup->store, &lookup->key, &lookup->player);
    if (!err)
        err = vx_mod_data_read(lookup->store, lookup->player.number, &lookup->mod_data);
    if (!err)
        err = vx_parked_read(lookup->store, lookup->player.number, &lookup->player.parked);
    if (!err || err == VX_ERR_NOT_FOUND) {
        err = vx_name_read(lookup->store, lookup->name, &lookup->name_owner, lookup->name);
        lookup->name_is_owned = !err;
    }
    lookup->failure = err == VX_ERR_NOT_FOUND ? VX_OK : err;
    if (lookup->failure)
        vx_text_copy(lookup->message, sizeof lookup->message, vx_error_message());
    else
        prefetch_visits_and_notes(lookup);
}

static void admit(vx_sessions *sessions, vx_session *session, vx_lookup *lookup, vx_game *game) {
    vx_accounts *accounts = sessions->common->accounts;
    vx_identity *identity = &session->identity;
    /* Still 0 for a newcomer, who would need no invite once they count as known. */
    identity->number = lookup->player.number;
    vx_player_register(accounts, &identity->key, &lookup->player, lookup->name,
                       !lookup->name_is_owned);
    vx_text_copy(identity->name, sizeof identity->name, lookup->name);
    vx_admission_use_invite(accounts, identity, session->invite);
    identity->number = lookup->player.number;
    vx_avatar *avatar = vx_avatar_create(game, identity, &lookup->player, &lookup->mod_data,
                                         session->view_distance);
    vx_text_copy(avatar->language, sizeof avatar->language, session->language.tag);
    avatar->shows_forms = session->features & VX_FEATURE_UI;
    session->avatar = avatar->id;
    while (sessions->by_avatar.count <= session->avatar.slot)
        vx_array_push(&sessions->by_avatar, NULL);
    sessions->by_avatar.items[session->avatar.slot] = session;
    session->state = VX_SESSION_ARRIVING;
    vx_session_give_up_place(sessions, session);
}

static vx_err ask_mods(vx_game *game, const vx_lookup *lookup) {
    char key[VX_KEY_TEXT_SIZE];
    return vx_events_ask(game, &(vx_event){VX_ON_LOGIN, .text = lookup->name,
                                           .key = vx_public_key_text(&lookup->key, key),
                                           .player_number = lookup->player.number,
                                           .language = lookup->session->language.tag});
}

/* `number` is 0 for a new key. */
static bool refuse_unless_admitted(vx_sessions *sessions, vx_session *session, uint32_t number) {
    vx_identity claimed = session->identity;
    claimed.number = number;
    const char *cause;
    if (!vx_admission_check(sessions->common->accounts, &claimed, session->invite, &cause))
        return false;
    refuse(sessions, session, cause, "%s", vx_error_message());
    return true;
}

static void refuse_name(vx_sessions *sessions, vx_session *session, const char *name) {
    char key[VX_KEY_TEXT_SIZE];
    refuse(sessions, session, "name_taken",
           "the name %s belongs to another player's key; if you have lost that, an admin can "
           "move the name to this one, %s",
           name, vx_public_key_text(&session->identity.key, key));
}

/* Look-ups of one name run one at a time, so its owner would otherwise wait behind every impostor.
 * A stranger to a private server must not learn who plays there. */
static void refuse_impostors(vx_sessions *sessions, const vx_lookup *lookup) {
    VX_EACH (each, &sessions->joining) {
        vx_session *other = *each;
        if (other->state == VX_SESSION_LOOKUP && !is_held(sessions, other) &&
            strcasecmp(other->identity.name, lookup->name) == 0 &&
            !vx_public_key_equal(&other->identity.key, &lookup->name_owner) &&
            !refuse_unless_admitted(sessions, other, 0))
            refuse_name(sessions, other, lookup->name);
    }
}

static void refuse_unreadable(vx_sessions *sessions, vx_session *session, vx_err failure,
                              const char *message) {
    if (vx_sessions_may_log_anonymous(sessions))
        vx_log_error("cannot read the player %s: %s", session->identity.name, message);
    if (vx_is_damage(failure))
        refuse(sessions, session, "damaged", "your saved data is damaged; tell the server's admin");
    else
        refuse(sessions, session, "busy", "the server cannot read its disk; try again later");
}

/* The worker has just read the same records, so this does not wait for the disk. */
static vx_err read_again(vx_lookup *lookup, vx_game *game) {
    vx_player_free(&lookup->player);
    vx_mod_data_free(&lookup->mod_data);
    lookup->player = (vx_player){0};
    run_lookup(&lookup->task);
    return lookup->failure ? vx_fail(lookup->failure, "%s", lookup->message)
                           : vx_player_check_belongings(game, &lookup->player);
}

static void pass_gates(vx_sessions *sessions, vx_session *session, vx_lookup *lookup,
                       vx_game *game) {
    bool rewritten;
    if (vx_gates_ask(sessions, lookup, game, &rewritten))
        return;
    const vx_err err = rewritten ? read_again(lookup, game) : VX_OK;
    if (err)
        refuse_unreadable(sessions, session, err, vx_error_message());
    else
        admit(sessions, session, lookup, game);
}

/* While their world loads or a gate waits, each step looks the player up again. So no record is
 * kept that a command or another login could outdate. */
static void enter_world(vx_sessions *sessions, vx_session *session, vx_lookup *lookup) {
    vx_game *game = vx_travel_world_at_login(sessions->worlds, &lookup->player);
    if (!game)
        return;
    if (vx_player_check_belongings(game, &lookup->player))
        refuse_unreadable(sessions, session, VX_ERR_CORRUPT, vx_error_message());
    else if (!lookup->name_is_owned && vx_saving_check_room(game))
        refuse(sessions, session, "busy", "%s", vx_error_message());
    else if (!session->login_id && ask_mods(game, lookup))
        refuse(sessions, session, "vetoed", "%s", vx_error_message());
    else
        pass_gates(sessions, session, lookup, game);
}

/* By others, who play, arrive or wait at a gate. */
static size_t places_taken(const vx_sessions *sessions, const vx_session *session) {
    return sessions->common->avatars.present + sessions->waiting_logins -
           (session->wait.game != NULL);
}

static void decide(vx_sessions *sessions, vx_session *session, vx_lookup *lookup) {
    const vx_avatar *earlier = vx_avatar_with_key(&sessions->common->avatars, &lookup->key);
    if (lookup->failure) {
        refuse_unreadable(sessions, session, lookup->failure, lookup->message);
    } else if (lookup->name_is_owned && !vx_public_key_equal(&lookup->name_owner, &lookup->key)) {
        refuse_name(sessions, session, lookup->name);
    } else if (!lookup->name_is_owned && lookup->player.name_count == VX_MAX_NAMES_OF_A_KEY) {
        refuse(sessions, session, "bad_name", "your key has %d names already; use one, such as %s",
               VX_MAX_NAMES_OF_A_KEY, lookup->player.name);
    } else if (!lookup->name_is_owned &&
               vx_admission_reserves_name(sessions->common->accounts, lookup->player.number,
                                          lookup->name)) {
        refuse(sessions, session, "bad_name", "the name %s is reserved; choose another",
               lookup->name);
    } else if (earlier) {
        /* That saves the player, so the next step looks them up again. */
        vx_session_end(sessions, vx_session_of(sessions, earlier->id), VX_CLOSE_REPLACED,
                       "replaced", "you logged in from somewhere else");
    } else if (places_taken(sessions, session) >=
               vx_admission_places(sessions->common->accounts, lookup->player.number)) {
        vx_session_end(sessions, session, VX_CLOSE_FULL, "full", "the server is full (%zu players)",
                       places_taken(sessions, session));
    } else {
        enter_world(sessions, session, lookup);
    }
}

static void check_belongings(vx_lookup *lookup) {
    vx_belongings belongings;
    if (vx_belongings_read(&belongings, &lookup->sessions->common->definitions.items, false,
                           vx_writer_bytes(&lookup->player.belongings), VX_CREATIVE) &&
        !lookup->failure) {
        lookup->failure = VX_ERR_CORRUPT;
        vx_text_copy(lookup->message, sizeof lookup->message, vx_error_message());
    }
    vx_belongings_free(&belongings);
}

static void look_up_if_free(vx_sessions *sessions, vx_session *session);

static void finish_lookup(vx_task *task) {
    vx_lookup *lookup = VX_CONTAINER_OF(task, vx_lookup, task);
    const vx_offline *offline = &lookup->sessions->common->offline;
    lookup->session->lookup = NULL;
    if (vx_offline_left_since(offline, lookup->mark, lookup->session->identity.name,
                              &lookup->key) ||
        vx_offline_dropped_since(offline, lookup->mark, lookup->player.number))
        return; /* the next step reads again */
    check_belongings(lookup);
    if (!refuse_unless_admitted(lookup->sessions, lookup->session, lookup->player.number))
        decide(lookup->sessions, lookup->session, lookup);
    if (lookup->name_is_owned)
        refuse_impostors(lookup->sessions, lookup);
    /* So that a gate is asked in every step, and not in every second one. */
    if (lookup->session->wait.game && lookup->session->wait.tell_tick != UINT64_MAX)
        look_up_if_free(lookup->sessions, lookup->session);
}

static void release_lookup(vx_task *task) {
    vx_lookup *lookup = VX_CONTAINER_OF(task, vx_lookup, task);
    vx_store_release(lookup->store);
    vx_player_free(&lookup->player);
    vx_mod_data_free(&lookup->mod_data);
    free(lookup);
}

/* Two look-ups of one name or key at once could both find it free. */
static bool has_rival(const vx_sessions *sessions, const vx_identity *identity) {
    VX_EACH (other, &sessions->joining)
        if ((*other)->lookup && (vx_public_key_equal(&(*other)->identity.key, &identity->key) ||
                                 strcasecmp((*other)->identity.name, identity->name) == 0))
            return true;
    return false;
}

static void start_lookup(vx_sessions *sessions, vx_session *session) {
    vx_lookup *lookup = VX_NEW(vx_lookup);
    lookup->task = (vx_task){.run = run_lookup, .finish = finish_lookup, .release = release_lookup};
    lookup->store = vx_store_retain(sessions->common->accounts->store);
    lookup->key = session->identity.key;
    vx_text_copy(lookup->name, sizeof lookup->name, session->identity.name);
    lookup->sessions = sessions;
    lookup->session = session;
    lookup->mark = sessions->common->offline.mark;
    if (vx_pool_submit(sessions->common->pool, &lookup->task))
        release_lookup(&lookup->task); /* the next step tries again */
    else
        session->lookup = lookup;
}

static void look_up_if_free(vx_sessions *sessions, vx_session *session) {
    if (session->state == VX_SESSION_LOOKUP && !session->lookup &&
        !has_rival(sessions, &session->identity) && !is_held(sessions, session))
        start_lookup(sessions, session);
}

/* ---- Joining and leaving ---- */

static void join(vx_sessions *sessions, vx_session *session, vx_avatar *avatar) {
    vx_game *game = avatar->game;
    vx_join_packet packet = {.revision = VX_PROTOCOL_REVISION,
                             .features = session->features,
                             .actor = avatar->actor.id,
                             .tick = vx_game_tick(game),
                             .reach = (float)*game->settings->reach,
                             .look = vx_direction_of(avatar->actor.actor->look)};
    vx_text_copy(packet.name, sizeof packet.name, session->identity.name);
    vx_text_copy(packet.motd, sizeof packet.motd, game->settings->motd);
    vx_write_join(vx_session_outbox(session), &packet);
    vx_viewer_create(
        sessions->replication, avatar,
        &(vx_viewer_def){&session->connection, session->features, session->held_types});
    avatar->round_trip_ms = &session->connection.gauge->round_trip_ms;
    session->state = VX_SESSION_PLAYING;
    session->heard_at_ms = vx_game_ms(game);
    char address[VX_ADDRESS_TEXT_SIZE];
    vx_avatar_log(game, avatar, VX_LOG_VISITS, "%s joined from %s", session->identity.name,
                  vx_address_text(session->identity.address, address));
    vx_avatar_join(game, avatar);
    vx_visits_note(game->accounts, &avatar->identity, true);
    vx_join_notices_add(&sessions->notices, avatar, true);
    vx_session_show_unseen_warnings(sessions, session);
    char ending[VX_COUNTDOWN_TEXT_SIZE];
    if (sessions->countdown.ending)
        vx_session_tell(session, vx_countdown_text(&sessions->countdown, ending));
}

static void arrive(vx_sessions *sessions, vx_session *session) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    const vx_err err = vx_avatar_arrive(avatar->game, avatar);
    vx_session_stop_waiting(sessions, session); /* the avatar holds the ground now */
    if (!err)
        join(sessions, session, avatar);
    else if (err == VX_ERR_LIMIT)
        vx_session_end(sessions, session, VX_CLOSE_FULL, "full", "%s", vx_error_message());
    else if (err != VX_ERR_NOT_LOADED)
        refuse(sessions, session, "no_room", "%s", vx_error_message());
}

void vx_login_step(vx_sessions *sessions, vx_session *session) {
    if (session->state == VX_SESSION_ARRIVING)
        arrive(sessions, session);
    else
        look_up_if_free(sessions, session);
}
