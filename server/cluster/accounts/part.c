/* The part itself: its stored state, and its hooks in the cluster. */
#include "server/cluster/accounts/records.h"
#include "server/cluster/outbox.h"

static const uint8_t state_key[] = {VX_CLUSTER_KEY_ACCOUNTS, VX_SHARING_KEY_STATE};

static void write_state(vx_store *store, const vx_sharing_state *state) {
    vx_writer record = {0};
    vx_write_varint(&record, state->phase);
    vx_write_svarint(&record, state->cluster_id);
    vx_write_svarint(&record, state->read_up_to);
    vx_write_svarint(&record, state->last_stamp);
    vx_write_svarint(&record, state->join_stamp);
    vx_write_bool(&record, state->roles_everywhere);
    vx_write_bool(&record, state->names_only);
    vx_write_bool(&record, state->returning);
    vx_write_bool(&record, state->must_offer);
    vx_store_put(store, VX_TABLE_CLUSTER, (vx_bytes){state_key, sizeof state_key},
                 vx_writer_bytes(&record));
    vx_writer_free(&record);
}

/* Without a readable record the server joins as one that was restored from before it joined. */
static vx_sharing_state read_state(vx_store *store) {
    vx_writer record = {0};
    vx_sharing_state state = {0};
    if (!vx_store_get(store, VX_TABLE_CLUSTER, (vx_bytes){state_key, sizeof state_key}, &record)) {
        vx_reader reader = vx_reader_of(vx_writer_bytes(&record));
        state.phase = (vx_sharing_phase)vx_read_varint(&reader, VX_SHARING_LEFT);
        state.cluster_id = vx_read_svarint(&reader);
        state.read_up_to = vx_read_svarint(&reader);
        state.last_stamp = vx_read_svarint(&reader);
        state.join_stamp = vx_read_svarint(&reader);
        state.roles_everywhere = vx_read_bool(&reader);
        state.names_only = vx_read_bool(&reader);
        state.returning = vx_read_bool(&reader);
        state.must_offer = vx_read_bool(&reader);
        if (reader.failure)
            state = (vx_sharing_state){0};
    }
    vx_writer_free(&record);
    return state;
}

void vx_sharing_save_state(vx_shared_accounts *self) {
    write_state(self->accounts->store, &self->state);
}

void vx_shared_accounts_note_alone(vx_store *store) {
    vx_sharing_state state = read_state(store);
    if (state.phase == VX_SHARING_APART)
        return;
    state.phase = VX_SHARING_APART;
    write_state(store, &state);
}

const char *vx_sharing_word(const vx_shared_accounts *self) {
    if (self->state.phase == VX_SHARING_JOINED)
        return vx_sharing_is_settling(self->cluster) ? "reading" : "shared";
    if (vx_joining_has_work(self))
        return "joining";
    return self->state.phase == VX_SHARING_LEFT   ? "left"
           : vx_sharing_report(self)->clash_count ? "clash"
                                                  : "apart";
}

bool vx_sharing_is_on(const vx_cluster *cluster) {
    return cluster && (cluster->accounts->state.phase == VX_SHARING_BRINGING ||
                       cluster->accounts->state.phase == VX_SHARING_JOINED);
}

bool vx_sharing_is_settling(const vx_cluster *cluster) {
    if (!cluster || (cluster->state != VX_CLUSTER_UP && cluster->state != VX_CLUSTER_CONNECTING))
        return false;
    const vx_shared_accounts *self = cluster->accounts;
    return self->state.phase == VX_SHARING_JOINED ? !self->has_caught_up
                                                  : vx_joining_has_work(self);
}

void vx_sharing_leave(vx_shared_accounts *self) {
    vx_sharing_cancel_read(self);
    vx_joining_interrupt(self);
    self->state.phase = VX_SHARING_LEFT;
    vx_sharing_save_state(self);
}

static vx_err load(void *part) {
    vx_shared_accounts *self = part;
    vx_accounts *accounts = self->accounts;
    accounts->lists.on_change = vx_sharing_on_listing;
    accounts->on_audit = vx_sharing_on_audit;
    accounts->on_note = vx_sharing_on_note;
    accounts->lists.listener = accounts->listener = self;
    self->state = read_state(accounts->store);
    if (self->state.phase == VX_SHARING_APART)
        vx_sharing_join(self, VX_JOIN_UNLESS_CLASH);
    return vx_assignments_load(self);
}

static void step(void *part) {
    vx_joining_step(part);
    vx_claims_expire(part, false);
}

static void on_down(void *part) {
    vx_joining_interrupt(part);
}

static void on_restore(void *part, vx_cluster_restore what) {
    vx_shared_accounts *self = part;
    self->has_caught_up &= what != VX_RESTORED_MEMBER;
    vx_sharing_read_again(self, what == VX_RESTORED_DATABASE);
}

static bool is_busy(void *part) {
    const vx_shared_accounts *self = part;
    return vx_cluster_is_up(self->cluster) &&
           (self->arriving || vx_joining_has_work(self) || vx_sharing_is_settling(self->cluster));
}

static void destroy(void *part) {
    vx_shared_accounts *self = part;
    self->accounts->lists.on_change = NULL;
    self->accounts->on_audit = NULL;
    self->accounts->on_note = NULL;
    self->cluster->common->login_gates[VX_GATE_ACCOUNTS] = NULL;
    vx_sharing_cancel_read(self);
    vx_joining_destroy(self);
    vx_claims_expire(self, true);
    vx_map_free(&self->claims);
    vx_assignments_free(self);
    free(self);
}

void vx_shared_accounts_add(vx_cluster *cluster, const vx_account_effects *effects) {
    static const vx_cluster_part def = {.operations = &vx_shared_change,
                                        .operation_count = 1,
                                        .readers = &vx_sharing_reader,
                                        .reader_count = 1,
                                        .load = load,
                                        .step = step,
                                        .on_down = on_down,
                                        .on_restore = on_restore,
                                        .is_busy = is_busy,
                                        .destroy = destroy};
    vx_shared_accounts *self = cluster->accounts = VX_NEW(vx_shared_accounts);
    *self = (vx_shared_accounts){
        .cluster = cluster, .accounts = cluster->common->accounts, .effects = *effects};
    self->gate.check = vx_sharing_check_login;
    cluster->common->login_gates[VX_GATE_ACCOUNTS] = &self->gate;
    vx_joining_create(self);
    vx_cluster_add_part(cluster, &def, self);
}
