/* The envelope of every stored value: a version, the value, and a checksum that also covers the
 * table and the key, so that a record in the wrong place is damage too. */
#pragma once

#include "world/storage/tables.h"

/* Their keys in the meta table. */
#define VX_SETTINGS_RECORD "settings"

#define VX_BLOCK_TABLE_RECORD "blocks"

#define VX_STAND_INS_RECORD "stand-ins"

#define VX_DATA_FILE "data.mdb"
#define VX_FORMAT_KEY ((vx_bytes){(const uint8_t *)"format", 6})

const char *vx_table_name(vx_table table);
/* VX_TABLE_COUNT if there is none of that name. */
vx_table vx_table_find(vx_bytes name);

/* VX_ERR_VERSION for a world's format that this release is too old for. */
vx_err vx_format_check(uint64_t format);
/* The value of VX_FORMAT_KEY in the meta table. */
void vx_format_record_seal(vx_writer *sealed);

/* Replaces the content of `sealed`. */
void vx_record_seal(vx_writer *sealed, vx_table table, vx_bytes key, vx_bytes value);
bool vx_record_checksum_holds(vx_table table, vx_bytes key, vx_bytes sealed);
/* The result points into `key` and `sealed`. */
vx_record vx_record_open(vx_table table, vx_bytes key, vx_bytes sealed);
