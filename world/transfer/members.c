#include "world/transfer/members.h"

enum { MAX_TRUSTED = 32, MAX_NAME = 32 };

static vx_member read_member(vx_reader *reader) {
    vx_member member = {.number = (uint32_t)vx_read_varint(reader, UINT32_MAX)};
    member.name = vx_read_blob(reader, MAX_NAME);
    return member;
}

static void write_member(vx_writer *writer, vx_member member) {
    vx_write_varint(writer, member.number);
    vx_write_blob(writer, member.name);
}

vx_err vx_area_replace_members(vx_bytes record, vx_err (*replace)(void *user, vx_member *member),
                               void *user, vx_writer *out) {
    vx_reader reader = vx_reader_of(record);
    vx_write_ivec3(out, vx_read_ivec3(&reader));
    vx_write_ivec3(out, vx_read_ivec3(&reader));
    vx_member owner = read_member(&reader);
    size_t left = vx_read_varint(&reader, MAX_TRUSTED);
    VX_TRY(vx_reader_check(&reader));
    VX_TRY(replace(user, &owner));
    write_member(out, owner);
    const size_t count_at = out->size;
    vx_write_u8(out, 0); /* a varint of one byte */
    while (left--) {
        vx_member trusted = read_member(&reader);
        VX_TRY(vx_reader_check(&reader));
        VX_TRY(replace(user, &trusted));
        if (trusted.number) {
            write_member(out, trusted);
            out->data[count_at]++;
        }
    }
    for (int flag = 0; flag < 2 && vx_reader_left(&reader); flag++)
        vx_write_bool(out, vx_read_bool(&reader));
    return vx_reader_check(&reader);
}

vx_err vx_member_of_player(vx_bytes record, vx_member *member) {
    vx_reader reader = vx_reader_of(record);
    *member = read_member(&reader);
    return vx_reader_check(&reader);
}
