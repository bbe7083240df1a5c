/* Reading a frozen world for a copy or an export. */
#pragma once

#include "world/storage/save.h"
#include "world/transfer/slice.h"

typedef struct vx_departure {
    vx_world_cursor cursor;
    /* The world's own, with the server's tick and none of its counters. */
    vx_save_settings settings;
    bool has_settings; /* a world that was never loaded has none */
    vx_writer block_table;
} vx_departure;

/* Applies the edits that only the journal has, so that no history needs to go along. Free it after
 * a failure too. */
vx_err vx_departure_begin(vx_departure *departure, vx_store *frozen);
/* Appends the next records, without the settings. Damage makes it fail. */
vx_err vx_departure_read(vx_departure *departure, vx_slice *slice);
void vx_departure_free(vx_departure *departure);

/* False for history, and for what is the server's. */
bool vx_record_travels(vx_table table, vx_bytes key);
/* Adds the record of a new world's settings. */
void vx_slice_add_settings(vx_slice *slice, const vx_save_settings *settings);
