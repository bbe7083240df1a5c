/* The envelope of every stored value: a version, the value, and a checksum that also covers the
 * table and the key, so that a record in the wrong place is damage too. */
#pragma once

#include "world/storage/store.h"

const char *vx_table_name(vx_table table);

/* Replaces the content of `sealed`. */
void vx_record_seal(vx_writer *sealed, vx_table table, vx_bytes key, vx_bytes value);
/* The result points into `key` and `sealed`. */
vx_record vx_record_open(vx_table table, vx_bytes key, vx_bytes sealed);
