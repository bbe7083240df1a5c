#include "server/accounts/targets.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "core/text.h"
#include "server/accounts/accounts.h"

enum { ADDRESS_BITS = 32 };

static void spell_range(uint32_t host, int bits, char target[VX_TARGET_SIZE]) {
    host &= bits ? UINT32_MAX << (ADDRESS_BITS - bits) : 0;
    inet_ntop(AF_INET, &(struct in_addr){htonl(host)}, target, VX_TARGET_SIZE);
    if (bits < ADDRESS_BITS)
        snprintf(target + strlen(target), VX_TARGET_SIZE - strlen(target), "/%d", bits);
}

static bool parse_range(const char *text, uint32_t *host, int *bits) {
    const size_t length = strcspn(text, "/");
    char bare[VX_TARGET_SIZE];
    struct in_addr address;
    int64_t number = ADDRESS_BITS;
    snprintf(bare, sizeof bare, "%.*s", (int)length, text);
    if (inet_pton(AF_INET, bare, &address) != 1 ||
        (text[length] && vx_parse_int(text + length + 1, 0, ADDRESS_BITS, &number)))
        return false;
    *host = ntohl(address.s_addr);
    *bits = (int)number;
    return true;
}

vx_err vx_target_of_range(const char *text, char target[VX_TARGET_SIZE]) {
    uint32_t host;
    int bits;
    if (!parse_range(text, &host, &bits))
        return vx_fail(VX_ERR_INVALID,
                       "\"%.64s\" is not an IPv4 address or range such as 203.0.113.0/24", text);
    spell_range(host, bits, target);
    return VX_OK;
}

const vx_listing *vx_list_find_wider(const vx_accounts *accounts, vx_list list,
                                     const char *target) {
    uint32_t host;
    int bits;
    if (!parse_range(target, &host, &bits))
        return NULL;
    const vx_listing *found = NULL;
    while (!found && bits-- > 0) {
        char range[VX_TARGET_SIZE];
        spell_range(host, bits, range);
        found = vx_list_find(&accounts->lists, list, range);
    }
    return found;
}

void vx_target_of_name(const char *name, char target[VX_TARGET_SIZE]) {
    vx_text_copy(target, VX_TARGET_SIZE, name);
    vx_text_fold(target);
}

void vx_targets_of(const vx_accounts *accounts, const vx_identity *who, vx_targets *targets) {
    targets->count = 0;
    if (who->has_key)
        vx_public_key_text(&who->key, targets->items[targets->count++]);
    if (who->name[0])
        vx_target_of_name(who->name, targets->items[targets->count++]);
    if (vx_may(accounts, who, "moderate"))
        return;
    for (int bits = 0; bits <= ADDRESS_BITS; bits++)
        spell_range(who->address.host, bits, targets->items[targets->count++]);
}

bool vx_targets_hold(const vx_targets *targets, const char *target) {
    for (size_t i = 0; i < targets->count; i++)
        if (strcmp(targets->items[i], target) == 0)
            return true;
    return false;
}

const vx_listing *vx_list_match(const vx_accounts *accounts, vx_list list, const vx_identity *who) {
    if (!accounts->lists.by_target[list].count)
        return NULL;
    vx_targets targets;
    vx_targets_of(accounts, who, &targets);
    const vx_listing *longest = NULL;
    for (size_t i = 0; i < targets.count; i++) {
        const vx_listing *found = vx_list_find(&accounts->lists, list, targets.items[i]);
        /* Subtracting one as unsigned makes 0, which means no end, the greatest. */
        if (found && (!longest || (uint64_t)found->until_ms - 1 > (uint64_t)longest->until_ms - 1))
            longest = found;
    }
    return longest;
}
