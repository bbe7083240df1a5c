#include "server/accounts/targets.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "core/text.h"
#include "server/accounts/accounts.h"

enum { HOST_BITS = 8 * VX_HOST_SIZE, IPV4_PREFIX_BITS = 8 * VX_IPV4_OFFSET, SUBSCRIBER_BITS = 64 };

/* `bits` counts within the 128 of either family. */
typedef struct address_range {
    vx_address address;
    int bits;
} address_range;

static int fewest_bits(vx_address address) {
    return vx_address_is_ipv4(address) ? IPV4_PREFIX_BITS : 0;
}

static vx_address masked(vx_address address, int bits) {
    vx_address first = {0};
    for (int i = 0; i < VX_HOST_SIZE; i++)
        first.host[i] = address.host[i] & (uint8_t)(0xff00 >> VX_CLAMP(bits - 8 * i, 0, 8));
    return first;
}

static void spell_range(vx_address address, int bits, char target[VX_TARGET_SIZE]) {
    const vx_address first = masked(address, bits);
    const int skipped = fewest_bits(first);
    inet_ntop(skipped ? AF_INET : AF_INET6, first.host + skipped / 8, target, VX_TARGET_SIZE);
    if (bits < HOST_BITS || !skipped)
        snprintf(target + strlen(target), VX_TARGET_SIZE - strlen(target), "/%d", bits - skipped);
}

const char *vx_host_text(vx_address address, char text[VX_TARGET_SIZE]) {
    spell_range(address, HOST_BITS, text);
    text[strcspn(text, "/")] = '\0';
    return text;
}

static bool parse_range(const char *text, address_range *range) {
    const size_t length = strcspn(text, "/");
    char bare[VX_TARGET_SIZE];
    snprintf(bare, sizeof bare, "%.*s", (int)length, text);
    if (length >= sizeof bare || !vx_address_parse(bare, &range->address))
        return false;
    if (!text[length]) {
        const bool alone =
            vx_address_is_ipv4(range->address) || vx_address_is_loopback(range->address);
        range->bits = alone ? HOST_BITS : SUBSCRIBER_BITS;
        return true;
    }
    const int unwritten = strchr(bare, ':') ? 0 : IPV4_PREFIX_BITS;
    int64_t number;
    if (vx_parse_int(text + length + 1, 0, HOST_BITS - unwritten, &number))
        return false;
    range->bits = unwritten + (int)number;
    /* "::ffff:10.0.0.0/8" would be stored as ::/8, which holds no IPv4 client. */
    return range->bits >= fewest_bits(range->address);
}

vx_err vx_target_of_range(const char *text, char target[VX_TARGET_SIZE]) {
    address_range range;
    if (!parse_range(text, &range))
        return vx_fail(VX_ERR_INVALID,
                       "\"%.64s\" is not an IPv4 or IPv6 address, or a range such as "
                       "203.0.113.0/24 or 2001:db8::/48",
                       text);
    spell_range(range.address, range.bits, target);
    return VX_OK;
}

const vx_listing *vx_list_find_wider(const vx_accounts *accounts, vx_list list,
                                     const char *target) {
    address_range range;
    if (!parse_range(target, &range))
        return NULL;
    const vx_listing *found = NULL;
    while (!found && range.bits-- > fewest_bits(range.address)) {
        char wider[VX_TARGET_SIZE];
        spell_range(range.address, range.bits, wider);
        found = vx_list_find(&accounts->lists, list, wider);
    }
    return found || vx_address_is_ipv4(range.address)
               ? found
               : vx_list_find(&accounts->lists, list, VX_EVERYONE);
}

void vx_target_of_name(const char *name, char target[VX_TARGET_SIZE]) {
    vx_text_copy(target, VX_TARGET_SIZE, name);
    vx_text_fold(target);
}

static bool range_holds(address_range range, vx_address address) {
    const vx_address first = masked(range.address, range.bits), own = masked(address, range.bits);
    return vx_address_is_ipv4(range.address) == vx_address_is_ipv4(address) &&
           vx_address_equal(&first, &own);
}

bool vx_target_matches(const vx_accounts *accounts, const char *target, const vx_identity *who) {
    address_range range;
    if (parse_range(target, &range))
        return (strcmp(target, VX_EVERYONE) == 0 || range_holds(range, who->address)) &&
               !vx_may(accounts, who, "moderate");
    char own[VX_TARGET_SIZE];
    if (who->has_key && strcmp(vx_public_key_text(&who->key, own), target) == 0)
        return true;
    vx_target_of_name(who->name, own);
    return who->name[0] && strcmp(own, target) == 0;
}

static const vx_listing *longer(const vx_listing *best, const vx_listing *found) {
    /* Subtracting one as unsigned makes 0, which means no end, the greatest. */
    return found && (!best || (uint64_t)found->until_ms - 1 > (uint64_t)best->until_ms - 1) ? found
                                                                                            : best;
}

const vx_listing *vx_list_match(const vx_accounts *accounts, vx_list list, const vx_identity *who) {
    const vx_lists *lists = &accounts->lists;
    if (!lists->by_target[list].count)
        return NULL;
    const vx_listing *best = NULL;
    char target[VX_TARGET_SIZE];
    if (who->has_key)
        best = vx_list_find(lists, list, vx_public_key_text(&who->key, target));
    if (who->name[0]) {
        vx_target_of_name(who->name, target);
        best = longer(best, vx_list_find(lists, list, target));
    }
    if (vx_may(accounts, who, "moderate"))
        return best;
    best = longer(best, vx_list_find(lists, list, VX_EVERYONE));
    for (int bits = fewest_bits(who->address); bits <= HOST_BITS; bits++) {
        spell_range(who->address, bits, target);
        best = longer(best, vx_list_find(lists, list, target));
    }
    return best;
}
