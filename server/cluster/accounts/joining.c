/* The passes over all accounts: comparing them with the cluster's, bringing them, and offering them
 * again to a database that has lost some. A worker reads a page at a time, and each page is one
 * request. A pass that is interrupted starts again, which does no harm. */
#include "core/log.h"
#include "core/text.h"
#include "server/cluster/accounts/records.h"

enum { PAGE = 400, RETRY_STEPS = 1000 / VX_STEP_MS, LOGGED_CLASHES = 10 };

typedef enum pass { NO_PASS, COMPARE, BRING, OFFER } pass;

typedef struct vx_joining {
    bool wanted; /* a comparison is asked for, or under way */
    vx_join_mode mode;
    vx_join_report report;
    vx_sharing_state plan; /* the state once it begins to bring */

    pass pass;
    size_t source;      /* 0 is the versions, and then come the kinds' tables */
    vx_writer next_key; /* empty at the start of a source */
    vx_task *reading;
    uint64_t request, not_before_tick;
} vx_joining;

static const vx_sharing_state *plan_of(const vx_shared_accounts *self) {
    return self->joining->pass == COMPARE ? &self->joining->plan : &self->state;
}

static void begin_pass(vx_joining *joining, pass which) {
    joining->pass = which;
    joining->source = 0;
    joining->next_key.size = 0;
}

void vx_joining_interrupt(vx_shared_accounts *self) {
    vx_joining *joining = self->joining;
    if (joining->reading)
        vx_pool_cancel(self->cluster->common->pool, joining->reading);
    vx_cluster_cancel(self->cluster, joining->request);
    joining->reading = NULL;
    joining->request = 0;
    joining->pass = NO_PASS;
}

static void retry_later(vx_shared_accounts *self) {
    vx_joining_interrupt(self);
    self->joining->not_before_tick = self->cluster->common->tick + RETRY_STEPS;
}

static bool failed(vx_shared_accounts *self, vx_err err) {
    if (err && vx_cluster_is_up(self->cluster))
        vx_log_warning("cannot share the accounts yet: %s", vx_error_message());
    if (err)
        retry_later(self);
    return err;
}

static void ask(vx_shared_accounts *self, const char *sql, vx_writer *params,
                vx_cluster_answer *answer) {
    failed(self, vx_cluster_ask(self->cluster, sql, params, answer, self, &self->joining->request));
}

static void put_server(const vx_shared_accounts *self, vx_writer *params) {
    vx_sql_put_bytes(params, (vx_bytes){self->cluster->self.key, VX_KEY_SIZE});
}

/* ---- The end of a pass ---- */

static void on_joined(void *user, vx_err err, vx_sql_rows *rows) {
    (void)rows;
    vx_shared_accounts *self = user;
    self->joining->request = 0;
    if (failed(self, err))
        return;
    self->joining->pass = NO_PASS;
    self->state.phase = VX_SHARING_JOINED;
    self->has_caught_up = false;
    vx_sharing_read_again(self, self->state.returning);
    vx_log_info("this server's accounts are now shared with the cluster");
    if (!self->state.roles_everywhere && !self->state.names_only &&
        self->accounts->roles.members.count)
        vx_log_info("the roles that its players had count on this server only; "
                    "`role assign PLAYER ROLE` gives one on all");
}

static void end_turn(vx_shared_accounts *self, bool joined) {
    vx_writer params = {0};
    put_server(self, &params);
    vx_sql_put_bool(&params, joined);
    const char *sql = "SELECT voxeld.end_join($1, $2)";
    if (joined)
        ask(self, sql, &params, on_joined);
    else /* if this fails, the turn runs out by itself */
        (void)vx_cluster_ask(self->cluster, sql, &params, NULL, NULL, NULL);
}

static void log_clashes(const vx_join_report *report) {
    for (size_t i = 0; i < VX_MIN(report->clashes.count, (size_t)LOGGED_CLASHES); i++)
        vx_log_warning(report->clashes.items[i].is_role
                           ? "the role %s is defined otherwise in the cluster"
                           : "the name %s belongs to another key in the cluster",
                       report->clashes.items[i].name);
    vx_log_warning("this server's accounts are not shared, and it takes no new names, because %zu "
                   "clash with the cluster's; see `voxelctl cluster join dry-run`",
                   report->clash_count);
}

static vx_err set_roles_aside(vx_shared_accounts *self) {
    VX_EACH (clash, &self->joining->report.clashes)
        if (clash->is_role)
            VX_TRY(vx_definition_set_aside(self, clash->name));
    return VX_OK;
}

static void end_comparison(vx_shared_accounts *self) {
    vx_joining *joining = self->joining;
    joining->wanted = false;
    bool goes_on = joining->mode != VX_JOIN_DRY_RUN && !joining->report.clash_count;
    if (joining->mode == VX_JOIN_FORCE) {
        goes_on = !set_roles_aside(self);
        if (!goes_on)
            vx_log_error("cannot join the cluster: %s", vx_error_message());
    } else if (joining->mode == VX_JOIN_UNLESS_CLASH && !goes_on) {
        log_clashes(&joining->report);
    }
    begin_pass(joining, goes_on ? BRING : NO_PASS);
    if (!goes_on) {
        end_turn(self, false);
        return;
    }
    self->state = joining->plan;
    vx_sharing_save_state(self);
    if (vx_assignments_load(self))
        vx_log_error("cannot read the shared roles: %s", vx_error_message());
}

static void end_pass(vx_shared_accounts *self) {
    if (self->joining->pass == COMPARE) {
        end_comparison(self);
    } else if (self->joining->pass == BRING) {
        end_turn(self, true);
    } else {
        self->joining->pass = NO_PASS;
        self->state.must_offer = false;
        vx_sharing_save_state(self);
        vx_log_info("the database has this server's copy of the accounts");
    }
}

/* ---- Pages ---- */

static void on_clashes(void *user, vx_err err, vx_sql_rows *rows) {
    vx_shared_accounts *self = user;
    vx_join_report *report = &self->joining->report;
    self->joining->request = 0;
    while (!err && vx_sql_next_row(rows)) {
        vx_clash clash = {.is_role = vx_bytes_equal(vx_sql_get_bytes(rows, VX_SHARED_ID_SIZE),
                                                    vx_text_bytes(vx_shared_definitions.name))};
        vx_sql_get_text(rows, clash.name, sizeof clash.name);
        if (!clash.is_role) {
            vx_sql_get_raw(rows, clash.ours.bytes, VX_KEY_SIZE);
            vx_sql_get_raw(rows, clash.theirs.bytes, VX_KEY_SIZE);
        }
        err = vx_sql_check(rows);
        if (report->clash_count++ < VX_MAX_LISTED_CLASHES) /* roles come first */
            vx_array_push(&report->clashes, clash);
    }
    failed(self, err);
}

static void on_offered(void *user, vx_err err, vx_sql_rows *rows) {
    vx_shared_accounts *self = user;
    self->joining->request = 0;
    if (!failed(self, err) && !(vx_sql_next_row(rows) && vx_sql_get_bool(rows)))
        retry_later(self); /* it is another cluster's database now */
}

typedef struct page {
    vx_task task;
    vx_shared_accounts *self;
    vx_store *store;
    const vx_shared_kind *kind; /* NULL for the versions */
    vx_writer key;              /* where it starts; afterwards the next one's, or empty */
    size_t prefix_size, count;
    vx_writer records; /* a key and a value each, as blobs */
    vx_err failure;
} page;

static vx_err copy_record(void *user, const vx_record *record) {
    page *job = user;
    if (job->count++ == PAGE) {
        vx_write_raw(&job->key, record->key.data, record->key.size);
        return VX_ERR_LIMIT;
    }
    const size_t most = job->kind && job->kind->head_size ? job->kind->head_size : SIZE_MAX;
    vx_write_blob(&job->records, record->key);
    vx_write_blob(&job->records, (vx_bytes){record->value.data, VX_MIN(record->value.size, most)});
    return VX_OK;
}

static void read_page(vx_task *task) {
    page *job = VX_CONTAINER_OF(task, page, task);
    vx_writer first = job->key;
    job->key = (vx_writer){0};
    const vx_err err = vx_store_scan(job->store, job->kind ? job->kind->table : VX_TABLE_CLUSTER,
                                     vx_writer_bytes(&first), job->prefix_size, copy_record, job);
    job->failure = job->key.size ? VX_OK : err;
    vx_writer_free(&first);
}

/* A server that returns brings only what changed while it was alone. */
static bool is_unchanged(const vx_shared_accounts *self, const vx_shared_record *record) {
    vx_writer buffer = {0};
    vx_shared_record version;
    const bool same = plan_of(self)->returning && record->kind != &vx_shared_assignments &&
                      vx_version_read(self->accounts->store, plan_of(self)->cluster_id, record,
                                      &version, &buffer) &&
                      vx_bytes_equal(version.value, record->value);
    vx_writer_free(&buffer);
    return same;
}

static bool convert(vx_shared_accounts *self, const vx_shared_kind *kind, const vx_record *local,
                    vx_shared_record *record, vx_writer *value) {
    if (kind) {
        *record = (vx_shared_record){.kind = kind, .stamp = VX_STAMP_BROUGHT};
        value->size = 0;
        if (!kind->collect(self, local, record, value))
            return false;
        record->value = vx_writer_bytes(value);
        return !is_unchanged(self, record);
    }
    if (!vx_version_decode(local, record))
        return false;
    if (self->joining->pass == OFFER)
        return true;
    if (!record->value.size || !record->kind->is_withdrawn ||
        !record->kind->is_withdrawn(self, record))
        return false;
    record->stamp++;
    record->value = (vx_bytes){0};
    return true;
}

static void send_page(vx_task *task) {
    page *job = VX_CONTAINER_OF(task, page, task);
    vx_shared_accounts *self = job->self;
    vx_joining *joining = self->joining;
    joining->reading = NULL;
    if (job->failure) {
        failed(self, vx_fail(job->failure, "they cannot be read from the disk"));
        return;
    }
    vx_writer lines = {0}, value = {0}, params = {0};
    for (vx_reader all = vx_reader_of(vx_writer_bytes(&job->records)); vx_reader_left(&all);) {
        vx_record local = {.key = vx_read_blob(&all, SIZE_MAX)};
        local.value = vx_read_blob(&all, SIZE_MAX);
        vx_shared_record record;
        if (convert(self, job->kind, &local, &record, &value))
            vx_shared_write_line(&lines, &record);
    }
    vx_writer_free(&value);
    joining->next_key.size = 0;
    if (job->key.size)
        vx_write_raw(&joining->next_key, job->key.data, job->key.size);
    else
        joining->source++;
    if (!lines.size)
        return;
    if (joining->pass != COMPARE)
        vx_sql_put_int(&params, self->state.cluster_id);
    put_server(self, &params);
    vx_shared_put_lines(&params, &lines);
    if (joining->pass == COMPARE)
        ask(self, "SELECT * FROM voxeld.find_clashes($1, $2)", &params, on_clashes);
    else
        ask(self, "SELECT voxeld.offer_records($1, $2, $3)", &params, on_offered);
}

static void release_page(vx_task *task) {
    page *job = VX_CONTAINER_OF(task, page, task);
    vx_store_release(job->store);
    vx_writer_free(&job->key);
    vx_writer_free(&job->records);
    free(job);
}

/* `kind` is NULL for the versions. */
static bool is_in_pass(const vx_shared_accounts *self, const vx_shared_kind *kind) {
    const pass now = self->joining->pass;
    if (!kind)
        return now == OFFER || (now == BRING && self->state.returning);
    if (!kind->collect || (now != OFFER && plan_of(self)->names_only && kind != &vx_shared_names))
        return false;
    return now == BRING || (now == COMPARE ? kind->can_clash : kind->unversioned);
}

static void start_page(vx_shared_accounts *self, const vx_shared_kind *kind) {
    vx_joining *joining = self->joining;
    page *job = VX_NEW(page);
    *job = (page){.task = {.run = read_page, .finish = send_page, .release = release_page},
                  .self = self,
                  .store = vx_store_retain(self->accounts->store),
                  .kind = kind};
    if (kind)
        vx_write_u8(&job->key, 0);
    else
        vx_version_prefix(self->state.cluster_id, NULL, &job->key);
    job->prefix_size = kind ? 0 : job->key.size;
    if (joining->next_key.size) {
        job->key.size = 0;
        vx_write_raw(&job->key, joining->next_key.data, joining->next_key.size);
    }
    if (vx_pool_submit(self->cluster->common->pool, &job->task))
        release_page(&job->task); /* the next step tries again */
    else
        joining->reading = &job->task;
}

static void continue_pass(vx_shared_accounts *self) {
    for (size_t *source = &self->joining->source;; ++*source) {
        const vx_shared_kind *kind = *source ? vx_shared_kind_at(*source - 1) : NULL;
        if (*source && !kind) {
            end_pass(self);
            return;
        }
        if (is_in_pass(self, kind)) {
            start_page(self, kind);
            return;
        }
    }
}

/* ---- The beginning ---- */

static bool has_accounts(const vx_accounts *accounts) {
    bool any = accounts->header->next_player_number > 1 || accounts->actions_audited;
    for (vx_list list = 0; list < VX_LIST_COUNT; list++)
        any |= accounts->lists.by_target[list].count > 0;
    VX_EACH (role, &accounts->roles.all)
        any |= !(*role)->built_in || (*role)->overrides.count;
    return any;
}

static void on_turn(void *user, vx_err err, vx_sql_rows *rows) {
    vx_shared_accounts *self = user;
    vx_joining *joining = self->joining;
    joining->request = 0;
    if (failed(self, err))
        return;
    vx_sql_next_row(rows);
    const bool has_turn = vx_sql_get_bool(rows);
    const int64_t id = vx_sql_get_int(rows, 1, INT64_MAX);
    const int64_t stamp = vx_sql_get_int(rows, 1, INT64_MAX / 2);
    const bool is_first = vx_sql_get_bool(rows), was_member = vx_sql_get_bool(rows);
    if (failed(self, vx_sql_check(rows)))
        return;
    const vx_sharing_state *state = &self->state;
    if (!has_turn) {
        retry_later(self);
    } else if (state->phase == VX_SHARING_BRINGING && state->cluster_id == id) {
        begin_pass(joining, BRING);
    } else {
        /* A role that another cluster limited to this server must not come to count everywhere. */
        joining->plan = (vx_sharing_state){.phase = VX_SHARING_BRINGING,
                                           .cluster_id = id,
                                           .last_stamp = VX_MAX(stamp, state->last_stamp + 1),
                                           .roles_everywhere = is_first && !state->cluster_id,
                                           .names_only = was_member && state->cluster_id != id,
                                           .returning = state->cluster_id == id};
        joining->plan.join_stamp = joining->plan.last_stamp;
        joining->report.clashes.count = joining->report.clash_count = 0;
        joining->report.roles_everywhere = joining->plan.roles_everywhere;
        begin_pass(joining, COMPARE);
        if (is_first)
            end_comparison(self);
    }
}

bool vx_joining_has_work(const vx_shared_accounts *self) {
    return self->joining->wanted || self->state.phase == VX_SHARING_BRINGING ||
           (self->state.phase == VX_SHARING_JOINED && self->state.must_offer);
}

void vx_joining_step(vx_shared_accounts *self) {
    vx_joining *joining = self->joining;
    const vx_common *common = self->cluster->common;
    if (!vx_joining_has_work(self) || joining->reading || joining->request ||
        !vx_cluster_is_up(self->cluster) || common->tick < joining->not_before_tick)
        return;
    if (!joining->pass && self->state.phase == VX_SHARING_JOINED)
        begin_pass(joining, OFFER);
    if (joining->pass) {
        continue_pass(self);
        return;
    }
    vx_writer params = {0};
    put_server(self, &params);
    vx_sql_put_bool(&params, has_accounts(self->accounts));
    ask(self, "SELECT * FROM voxeld.begin_join($1, $2)", &params, on_turn);
}

void vx_sharing_join(vx_shared_accounts *self, vx_join_mode mode) {
    vx_joining_interrupt(self);
    self->joining->wanted = true;
    self->joining->mode = mode;
}

const vx_join_report *vx_sharing_report(const vx_shared_accounts *self) {
    return &self->joining->report;
}

void vx_joining_create(vx_shared_accounts *self) {
    self->joining = VX_NEW(vx_joining);
    self->joining->mode = VX_JOIN_UNLESS_CLASH;
}

void vx_joining_destroy(vx_shared_accounts *self) {
    vx_joining_interrupt(self);
    vx_array_free(&self->joining->report.clashes);
    vx_writer_free(&self->joining->next_key);
    free(self->joining);
}
