#include "world/level/actor_scan.h"

#include "core/text.h"
#include "world/level/record.h"
#include "world/storage/keys.h"

enum { PRIORITY = 4 }; /* after the ground under players' feet */

struct vx_actor_scan {
    vx_task task;
    vx_store *store;
    vx_scanned_actors scanned;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];

    vx_pool *pool;
    vx_actor_scan_done *done;
    void *user;
};

void vx_scanned_actors_free(vx_scanned_actors *scanned) {
    VX_MAP_EACH (name, &scanned->class_names)
        free(name->value);
    vx_map_free(&scanned->class_names);
    vx_array_free(&scanned->actors);
}

/* The scan itself reports damage. */
static vx_err note_record(void *user, const vx_record *record) {
    vx_actor_scan *self = user;
    vx_actor_id id;
    vx_saved_actor saved;
    if (!record->damage && vx_key_actor_id(record->key, &id) &&
        vx_read_actor(record->value, &saved) == VX_OK) {
        const vx_key key = vx_key_string(saved.class_id.text);
        if (!vx_map_get(&self->scanned.class_names, key))
            vx_map_put(&self->scanned.class_names, key, vx_copy_string(saved.class_id.text));
        vx_array_push(&self->scanned.actors,
                      (vx_stored_actor){id, vx_map_get(&self->scanned.class_names, key),
                                        saved.motion.position});
    }
    return vx_task_cancelled(&self->task) ? VX_ERR_CANCELLED : VX_OK;
}

static void run(vx_task *task) {
    vx_actor_scan *self = VX_CONTAINER_OF(task, vx_actor_scan, task);
    const vx_store_key first = vx_number_key(0);
    self->err = vx_store_scan(self->store, VX_TABLE_ACTORS, vx_store_key_bytes(&first), 0,
                              note_record, self);
    if (self->err)
        vx_text_copy(self->message, sizeof self->message, vx_error_message());
}

static void finish(vx_task *task) {
    vx_actor_scan *self = VX_CONTAINER_OF(task, vx_actor_scan, task);
    vx_error_set("%s", self->message);
    self->done(self->user, self->err, self->scanned);
    self->scanned = (vx_scanned_actors){0};
}

static void release(vx_task *task) {
    vx_actor_scan *self = VX_CONTAINER_OF(task, vx_actor_scan, task);
    vx_scanned_actors_free(&self->scanned);
    vx_store_release(self->store);
    free(self);
}

vx_err vx_actor_scan_start(vx_store *store, vx_pool *pool, vx_actor_scan_done *done, void *user,
                           vx_actor_scan **started) {
    vx_actor_scan *self = VX_NEW(vx_actor_scan);
    *self = (vx_actor_scan){
        .task = {.run = run, .finish = finish, .release = release, .priority = PRIORITY},
        .store = vx_store_retain(store),
        .pool = pool,
        .done = done,
        .user = user};
    vx_err err = vx_pool_submit(pool, &self->task);
    if (err)
        release(&self->task);
    else
        *started = self;
    return err;
}

void vx_actor_scan_cancel(vx_actor_scan *actor_scan) {
    if (actor_scan)
        vx_pool_cancel(actor_scan->pool, &actor_scan->task);
}
