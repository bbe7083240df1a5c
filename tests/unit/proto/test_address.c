#include "proto/address.h"

#include "support/test.h"

static vx_address parsed(const char *text) {
    vx_address address;
    assert_true(vx_address_parse(text, &address));
    return address;
}

TEST(addresses_of_both_families_read_as_text) {
    static const char *const cases[][2] = {
        {"127.1.2.3:65535", "127.1.2.3:65535"},
        {"127.0.0.1", "127.0.0.1:80"},
        {"[::1]:7", "[::1]:7"},
        {"[::1]", "[::1]:80"},
        {"::1", "[::1]:80"},
        {"2001:DB8:0:0::7", "[2001:db8::7]:80"},
        {"[::ffff:127.0.0.2]:7", "127.0.0.2:7"},
        {"[fe80::1%1]:7", "[fe80::1%1]:7"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_resolved found;
        char text[VX_ADDRESS_TEXT_SIZE];
        assert_ok(vx_address_resolve(cases[i][0], 80, &found));
        assert_int_equal(found.count, 1);
        assert_string_equal(vx_address_text(found.items[0], text), cases[i][1]);
    }
}

TEST(malformed_addresses_are_refused) {
    vx_resolved found;
    static const char *const cases[] = {"[::1", "::1]:7", "[::1]7", "[]:7", "[", "a:b:c", ":::"};
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        assert_fails(vx_address_resolve(cases[i], 1, &found), VX_ERR_INVALID, "[IPV6]:PORT");
    assert_fails(vx_address_resolve(":80", 1, &found), VX_ERR_INVALID, "the host");
    assert_int_not_equal(vx_address_resolve("127.0.0.1:65536", 1, &found), VX_OK);
    assert_int_not_equal(vx_address_resolve("[::1]:", 1, &found), VX_OK);
}

TEST(a_network_is_an_ipv4_address_or_a_64) {
    const uint64_t home = vx_address_network(parsed("2001:db8:0:1::1"));
    assert_true(home == vx_address_network(parsed("2001:db8:0:1:ffff::2")));
    assert_true(home != vx_address_network(parsed("2001:db8:0:2::1")));
    assert_true(vx_address_network(parsed("10.0.0.1")) != vx_address_network(parsed("10.0.0.2")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_of_both_families_read_as_text),
        cmocka_unit_test(malformed_addresses_are_refused),
        cmocka_unit_test(a_network_is_an_ipv4_address_or_a_64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
