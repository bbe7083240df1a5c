#include "server/cluster/lifecycle.h"

#include <sodium.h>
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/cluster/core.h"
#include "server/cluster/schema.h"
#include "server/settings/cluster_settings.h"

static void copy_setting(const vx_cluster *cluster, const char *key, char *text, size_t capacity) {
    vx_text_copy(text, capacity, vx_config_string(cluster->common->settings->config, key));
}

vx_cluster *vx_cluster_create(vx_worlds *worlds) {
    if (!vx_config_string(worlds->common.settings->config, "cluster.database")[0])
        return NULL;
    vx_cluster *cluster = VX_NEW(vx_cluster);
    cluster->worlds = worlds;
    cluster->common = &worlds->common;
    cluster->core = VX_NEW(vx_cluster_core);
    cluster->core->requests.first_id = 1;
    vx_text_copy(cluster->problem, sizeof cluster->problem, "it has not answered yet");
    vx_cluster_member *self = &cluster->self;
    copy_setting(cluster, "cluster.name", self->name, sizeof self->name);
    copy_setting(cluster, "cluster.group", self->group, sizeof self->group);
    copy_setting(cluster, "cluster.inventory_group", self->inventory_group,
                 sizeof self->inventory_group);
    copy_setting(cluster, "cluster.address", self->address, sizeof self->address);
    vx_text_copy(self->version, sizeof self->version, VX_VERSION);
    vx_cluster_add_part(cluster, &vx_membership_part, cluster);
    vx_cluster_add_part(cluster, &vx_outbox_part, cluster);
    return cluster;
}

void vx_cluster_add_part(vx_cluster *cluster, const vx_cluster_part *def, void *part) {
    vx_array_push(&cluster->core->parts, (vx_joined_part){def, part});
    for (size_t i = 0; i < def->reader_count; i++)
        vx_array_push(&cluster->core->readers,
                      (vx_running_reader){.def = &def->readers[i], .part = part});
}

/* Only checks, without `link`. */
static vx_err open_link(const vx_config *config, const vx_cluster_def *def,
                        vx_database_link **link) {
    if (!vx_config_string(config, "cluster.name")[0])
        return vx_fail(VX_ERR_INVALID, "cluster.database is set, so cluster.name must be set too");
    char *path = vx_cluster_password_path(config, def->user_dir);
    const vx_database_link_def link_def = {.connection =
                                               vx_config_string(config, "cluster.database"),
                                           .password_path = path,
                                           .migrations = vx_cluster_schema,
                                           .migration_count = vx_cluster_schema_count,
                                           .wake = def->wake,
                                           .host = def->host};
    const vx_err err =
        link ? vx_database_link_create(&link_def, link) : vx_database_link_check(&link_def);
    free(path);
    return vx_context(err, "cluster.database");
}

vx_err vx_cluster_check_settings(const vx_config *config, const char *user_dir) {
    return vx_config_string(config, "cluster.database")[0]
               ? open_link(config, &(vx_cluster_def){.user_dir = user_dir}, NULL)
               : VX_OK;
}

/* The database adds the host to a bare port. */
static void choose_address(vx_cluster *cluster, vx_address listening) {
    char *wanted = cluster->core->membership.wanted_address;
    const char *set = cluster->self.address, *colon = strrchr(set, ':');
    if (colon && !strchr(colon, ']'))
        vx_text_copy(wanted, VX_CLUSTER_ADDRESS_SIZE, set);
    else if (set[0] || vx_address_is_wildcard(listening))
        snprintf(wanted, VX_CLUSTER_ADDRESS_SIZE, "%.255s:%u", set, (unsigned)listening.port);
    else
        vx_address_text(listening, wanted);
}

vx_err vx_cluster_load(vx_cluster *cluster, const vx_cluster_def *def) {
    if (!cluster)
        return VX_OK;
    vx_cluster_core *core = cluster->core;
    vx_tape *tape = cluster->common->tape;
    memcpy(cluster->self.key, def->key, sizeof cluster->self.key);
    choose_address(cluster, def->listening);
    randombytes_buf(&core->run, sizeof core->run);
    core->run = (vx_tape_observe(tape, VX_VALUE_CLUSTER_RUN, core->run) >> 1) | 1;
    VX_EACH (each, &core->parts)
        if (each->def->load)
            VX_TRY(each->def->load(each->part));
    return vx_tape_replays(tape) ? VX_OK
                                 : open_link(cluster->common->settings->config, def, &core->link);
}

static void note_loss(vx_cluster *cluster, bool refused, const char *cause) {
    vx_cluster_core *core = cluster->core;
    const bool was_up = vx_cluster_is_up(cluster);
    if (core->link)
        vx_database_link_acknowledge(core->link);
    if (refused && strcmp(cause, cluster->problem) != 0)
        vx_log_error("cluster: the database refuses this server: %s", cause);
    else if (strcmp(cause, cluster->problem) != 0)
        vx_log_warning("cluster: the database is away, and play goes on without it: %s", cause);
    vx_text_copy(cluster->problem, sizeof cluster->problem, cause);
    cluster->state = refused ? VX_CLUSTER_REFUSED : VX_CLUSTER_AWAY;
    cluster->self.up = false;
    core->membership.stage = VX_MEMBERSHIP_NONE;
    if (refused && !core->membership.refused_ms)
        core->membership.refused_ms = vx_common_ms(cluster->common);
    core->outbox.sent = 0;
    core->losses += was_up;
    vx_requests_fail_all(cluster, "the link to the cluster's database was lost");
    if (was_up)
        VX_TELL_PARTS(cluster, on_down);
}

static vx_err handle(vx_cluster *cluster, vx_reader *event) {
    const uint8_t kind = vx_read_u8(event);
    const bool has_code = kind == VX_DATABASE_LOST || kind == VX_DATABASE_ANSWER;
    const uint8_t code = has_code ? (uint8_t)vx_read_varint(event, VX_LAST_ERROR) : 0;
    char text[VX_ERROR_MESSAGE_SIZE] = "";
    if (kind != VX_DATABASE_CONNECTED)
        vx_read_string(event, text, sizeof text);
    VX_TRY(vx_reader_check(event));
    const size_t open = vx_requests_open(&cluster->core->requests);
    if (kind == VX_DATABASE_CONNECTED && !open && !vx_cluster_is_up(cluster)) {
        vx_membership_join(cluster);
    } else if (kind == VX_DATABASE_LOST) {
        note_loss(cluster, code, text);
    } else if (kind == VX_DATABASE_ANSWER && open) {
        vx_requests_answer(cluster, (vx_err)code, text, vx_read_raw(event, vx_reader_left(event)));
    } else if (kind == VX_DATABASE_NOTIFIED) {
        cluster->core->membership.beat_wanted |= strcmp(text, "heartbeat") == 0;
        vx_cluster_wake(cluster, text);
    } else {
        return vx_fail(VX_ERR_INVALID, "the database's event %u is out of place", kind);
    }
    return VX_OK;
}

static void take_events(vx_cluster *cluster) {
    vx_cluster_core *core = cluster->core;
    vx_tape *tape = cluster->common->tape;
    if (!core->link) {
        for (vx_reader event;
             vx_tape_replays(tape) && vx_tape_take(tape, VX_FACT_DATABASE, &event);)
            vx_tape_require(tape, handle(cluster, &event));
        return;
    }
    vx_database_link_take_events(core->link, &core->events);
    for (vx_reader all = vx_reader_of(vx_writer_bytes(&core->events)); vx_reader_left(&all);) {
        vx_reader event = vx_reader_of(vx_read_blob(&all, all.size));
        if (vx_tape_records(tape)) {
            vx_write_raw(vx_tape_draft(tape), event.data, event.size);
            vx_tape_note(tape, VX_FACT_DATABASE);
        }
        VX_ASSERT(handle(cluster, &event) == VX_OK);
    }
}

void vx_cluster_step(vx_cluster *cluster) {
    if (!cluster)
        return;
    take_events(cluster);
    VX_TELL_PARTS(cluster, step);
    if (vx_cluster_is_up(cluster))
        vx_readers_run(cluster);
}

void vx_cluster_send(vx_cluster *cluster) {
    if (!cluster)
        return;
    vx_outbox_send(cluster);
    if (cluster->core->stopping && vx_cluster_is_up(cluster)) {
        vx_membership_sign_off(cluster);
        return;
    }
    vx_membership_step(cluster);
    if (vx_cluster_is_up(cluster))
        vx_readers_run(cluster);
}

bool vx_cluster_is_idle(const vx_cluster *cluster) {
    if (!cluster)
        return true;
    if (cluster->core->link && vx_database_link_has_events(cluster->core->link))
        return false;
    VX_EACH (each, &cluster->core->parts)
        if (each->def->is_busy && each->def->is_busy(each->part))
            return false;
    return true;
}

void vx_cluster_stop(vx_cluster *cluster) {
    if (!cluster)
        return;
    cluster->core->stopping = true;
    vx_requests_fail_all(cluster, "the server is stopping");
    VX_TELL_PARTS(cluster, on_stop);
}

void vx_cluster_destroy_parts(vx_cluster *cluster) {
    if (!cluster)
        return;
    /* The first two are the core's own, to which a part may still post. */
    for (vx_joined_part *parts = cluster->core->parts.items; cluster->core->parts.count > 2;) {
        const vx_joined_part last = parts[--cluster->core->parts.count];
        if (last.def->destroy)
            last.def->destroy(last.part);
    }
}

void vx_cluster_destroy(vx_cluster *cluster) {
    if (!cluster)
        return;
    vx_cluster_core *core = cluster->core;
    vx_database_link_destroy(core->link);
    VX_TELL_PARTS(cluster, destroy);
    vx_writer_free(&core->events);
    vx_array_free(&core->parts);
    vx_array_free(&core->readers);
    vx_array_free(&core->requests.all);
    vx_array_free(&cluster->members);
    free(core);
    free(cluster);
}
