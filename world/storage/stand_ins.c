#include "world/storage/stand_ins.h"

#include "core/log.h"
#include "world/storage/record.h"
#include "world/storage/source.h"

#define STAND_INS_KEY vx_text_bytes(VX_STAND_INS_RECORD)

/* After a repair the block table may be older than this record, and lack some of its types. */
static vx_err decode(vx_bytes value, vx_block_types *types) {
    for (vx_reader reader = vx_reader_of(value); vx_reader_left(&reader) > 0;) {
        char concealed[VX_ID_SIZE], stand_in[VX_ID_SIZE];
        vx_read_string(&reader, concealed, sizeof concealed);
        vx_read_string(&reader, stand_in, sizeof stand_in);
        VX_TRY(vx_reader_check(&reader));
        vx_id id;
        VX_TRY(vx_id_parse(stand_in, NULL, &id));
        uint16_t number;
        if (vx_block_types_find(types, concealed, &number) == VX_OK && number != VX_AIR)
            types->all.items[number]->concealed_as = id;
    }
    return VX_OK;
}

vx_err vx_stand_ins_read(vx_saved_stand_ins *saved, vx_store *store, vx_block_types *types) {
    vx_err err = vx_store_get(store, VX_TABLE_META, STAND_INS_KEY, &saved->value);
    if (!err)
        err = decode(vx_writer_bytes(&saved->value), types);
    if (!vx_is_damage(err))
        return err;
    if (err != VX_ERR_NOT_FOUND)
        vx_log_error("the list of concealed types is begun anew: %s", vx_error_message());
    saved->value.size = 0;
    return VX_OK;
}

void vx_stand_ins_write(vx_saved_stand_ins *saved, vx_store *store, const vx_block_types *types) {
    if (saved->revision == types->revision)
        return;
    saved->revision = types->revision;
    vx_writer value = {0};
    VX_EACH (type, &types->all)
        if ((*type)->concealed_as.text[0]) {
            vx_write_string(&value, (*type)->id.text);
            vx_write_string(&value, (*type)->concealed_as.text);
        }
    if (!vx_bytes_equal(vx_writer_bytes(&value), vx_writer_bytes(&saved->value))) {
        if (value.size)
            vx_store_put(store, VX_TABLE_META, STAND_INS_KEY, vx_writer_bytes(&value));
        else
            vx_store_delete(store, VX_TABLE_META, STAND_INS_KEY);
    }
    vx_writer_free(&saved->value);
    saved->value = value;
}
