/* Shared bans, mutes, allow list and invites, and kicks of a player who is on another server. */
#include "core/text.h"
#include "server/accounts/targets.h"
#include "server/cluster/accounts/records.h"

void vx_sharing_on_listing(void *user, vx_list list, const char *target,
                           const vx_listing *listing) {
    vx_shared_accounts *self = user;
    if (!vx_sharing_is_on(self->cluster))
        return;
    vx_writer value = {0};
    if (listing)
        vx_listing_encode(&value, listing);
    vx_shared_record record = {.kind = &vx_shared_listings[list],
                               .until_ms = listing ? listing->until_ms : 0,
                               .value = vx_writer_bytes(&value)};
    vx_text_copy(record.id, sizeof record.id, target);
    vx_shared_publish(self, &record);
    vx_writer_free(&value);
}

static vx_err apply(vx_shared_accounts *self, const vx_shared_record *record,
                    const vx_shared_record *before) {
    const vx_list list = (vx_list)record->kind->variant;
    vx_lists *lists = &self->accounts->lists;
    vx_listing listing = {0};
    if (!vx_listing_target_is_valid(record->id))
        return vx_fail(VX_ERR_CORRUPT, "it names nobody");
    vx_text_copy(listing.target, sizeof listing.target, record->id);
    if (record->value.size)
        VX_TRY(vx_listing_decode(record->value, &listing));
    vx_list_adopt(lists, list, listing.target, record->value.size ? &listing : NULL);
    vx_list_prune_target(lists, list, listing.target);
    if (vx_list_find(lists, list, listing.target) &&
        !(before && vx_bytes_equal(before->value, record->value)))
        self->effects.on_listed(self->effects.user, list, &listing);
    return VX_OK;
}

static bool collect(vx_shared_accounts *self, const vx_record *local, vx_shared_record *record,
                    vx_writer *value) {
    vx_list list;
    vx_listing named;
    if (!vx_listing_read_key(local->key, &list, &named) || (int)list != record->kind->variant)
        return false;
    const vx_listing *listing = vx_list_find(&self->accounts->lists, list, named.target);
    /* What stands in for a record whose target is lost must not shut the whole cluster. */
    if (!listing || (!listing->since_ms && strcmp(listing->target, VX_EVERYONE) == 0))
        return false;
    vx_text_copy(record->id, sizeof record->id, listing->target);
    record->until_ms = listing->until_ms;
    vx_listing_encode(value, listing);
    return true;
}

static bool is_withdrawn(const vx_shared_accounts *self, const vx_shared_record *record) {
    return !vx_list_find(&self->accounts->lists, (vx_list)record->kind->variant, record->id);
}

#define KIND(list, word, withdrawn)     \
    [list] = {.name = (word),           \
              .variant = (list),        \
              .apply = apply,           \
              .collect = collect,       \
              .table = VX_TABLE_ACCESS, \
              .is_withdrawn = (withdrawn)}

const vx_shared_kind vx_shared_listings[VX_LIST_COUNT] = {
    KIND(VX_BANS, "ban", NULL), KIND(VX_MUTES, "mute", NULL),
    KIND(VX_ALLOWED, "allow", is_withdrawn), KIND(VX_INVITES, "invite", is_withdrawn)};

static vx_err apply_kick(vx_shared_accounts *self, const vx_shared_record *record,
                         const vx_shared_record *before) {
    (void)before;
    vx_public_key key;
    char server[VX_CLUSTER_NAME_SIZE], reason[VX_TERMS_SIZE + VX_MAX_NAME] = "";
    VX_TRY(vx_shared_parse_id(record->id, &key, server));
    if (!record->value.size || record->value.size >= sizeof reason ||
        !vx_text_is_utf8((const char *)record->value.data, record->value.size))
        return vx_fail(VX_ERR_CORRUPT, "its reason is not text");
    memcpy(reason, record->value.data, record->value.size);
    if (strcmp(server, self->cluster->self.name) == 0)
        self->effects.disconnect(self->effects.user, &key, reason);
    return VX_OK;
}

const vx_shared_kind vx_shared_kicks = {.name = "kick", .unversioned = true, .apply = apply_kick};
