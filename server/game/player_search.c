#include "server/game/player_search.h"

#include "core/text.h"
#include "server/game/common.h"

typedef struct reading {
    vx_task task;
    vx_store *store;
    bool by_key;
    vx_identity who; /* its number stays 0 if there is no such player */
    vx_mod_data data;
    vx_err failure;
    char message[VX_ERROR_MESSAGE_SIZE];
    /* For the main thread. */
    vx_player_search *search;
    uint64_t mark;
} reading;

struct vx_player_search {
    vx_common *common;
    bool by_key, done;
    vx_identity wanted, found;
    reading *under_way;
    vx_kept_player *held;
    vx_err failure;
    char *message;
};

/* Without room it is tried again in the next step. */
static void keep(vx_player_search *search, const vx_identity *who, vx_mod_data *data) {
    search->held = vx_offline_hold(search->common, who, data);
    search->found = *who;
    search->done = search->held != NULL;
}

static bool find_online(vx_player_search *search) {
    const vx_avatars *avatars = &search->common->avatars;
    const vx_avatar *avatar = search->by_key ? vx_avatar_with_key(avatars, &search->wanted.key)
                                             : vx_avatar_named(avatars, search->wanted.name);
    if (avatar)
        keep(search, &avatar->identity, NULL);
    return avatar != NULL;
}

static void run(vx_task *task) {
    reading *self = VX_CONTAINER_OF(task, reading, task);
    vx_identity *who = &self->who;
    vx_player player = {0};
    vx_err err = self->by_key ? VX_OK : vx_name_read(self->store, who->name, &who->key, who->name);
    if (!err)
        err = vx_player_read(self->store, &who->key, &player);
    if (!err) {
        who->number = player.number;
        if (self->by_key)
            vx_text_copy(who->name, sizeof who->name, player.name);
        err = vx_mod_data_read(self->store, player.number, &self->data);
    }
    vx_player_free(&player);
    self->failure = err == VX_ERR_NOT_FOUND ? VX_OK : err;
    if (self->failure)
        vx_text_copy(self->message, sizeof self->message, vx_error_message());
}

static void finish(vx_task *task) {
    reading *self = VX_CONTAINER_OF(task, reading, task);
    vx_player_search *search = self->search;
    const vx_offline *offline = &search->common->offline;
    search->under_way = NULL;
    if (find_online(search) ||
        vx_offline_left_since(offline, self->mark, self->by_key ? NULL : search->wanted.name,
                              self->by_key ? &search->wanted.key : NULL) ||
        vx_offline_dropped_since(offline, self->mark, self->who.number))
        return;
    search->failure = self->failure;
    if (self->failure)
        search->message = vx_copy_string(self->message);
    else if (self->who.number)
        keep(search, &self->who, &self->data);
    else
        search->done = true;
}

static void release(vx_task *task) {
    reading *self = VX_CONTAINER_OF(task, reading, task);
    vx_store_release(self->store);
    vx_mod_data_free(&self->data);
    free(self);
}

static void begin_reading(vx_player_search *search) {
    reading *self = VX_NEW(reading);
    *self = (reading){.task = {.run = run, .finish = finish, .release = release},
                      .store = vx_store_retain(vx_common_store(search->common)),
                      .by_key = search->by_key,
                      .who = search->wanted,
                      .search = search,
                      .mark = search->common->offline.mark};
    if (vx_pool_submit(search->common->pool, &self->task))
        release(&self->task); /* the next step tries again */
    else
        search->under_way = self;
}

vx_player_search *vx_player_search_create(vx_common *common, const char *word) {
    vx_player_search *search = VX_NEW(vx_player_search);
    search->common = common;
    search->by_key = strlen(word) == VX_KEY_TEXT_SIZE - 1;
    if (search->by_key ? vx_public_key_parse(word, &search->wanted.key)
                       : vx_player_check_name(word))
        search->done = true;
    else if (!search->by_key)
        vx_text_copy(search->wanted.name, sizeof search->wanted.name, word);
    return search;
}

vx_err vx_player_search_poll(vx_player_search *search, bool *done) {
    if (search->failure)
        return vx_fail(search->failure, "%s", search->message);
    if (!search->done && !search->under_way && !find_online(search))
        begin_reading(search);
    *done = search->done;
    /* If their storage cannot be fetched, using it says why. */
    if (search->held && !vx_avatar_numbered(&search->common->avatars, search->found.number))
        *done = vx_offline_borrow(search->common, &search->found.key, VX_SCRIPT_LOAN_STEPS, NULL) !=
                VX_ERR_NOT_LOADED;
    return VX_OK;
}

const vx_identity *vx_player_search_result(const vx_player_search *search) {
    return search->held ? &search->found : NULL;
}

void vx_player_search_destroy(vx_player_search *search) {
    if (search->under_way)
        vx_pool_cancel(search->common->pool, &search->under_way->task);
    if (search->held)
        vx_offline_release(search->common, search->held);
    free(search->message);
    free(search);
}
