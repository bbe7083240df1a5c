/* The parts of the manual that come from the code. Each appends Markdown. */
#pragma once

#include "core/buffer.h"

/* clang-format off */
#define VX_DOC_REGIONS(X) \
    X(channels) X(features) X(file_kinds) X(reasons) X(limits) X(packet_list) X(packets) \
    X(causes) X(block_type_fields) X(cell_fields) X(entry_fields) X(run_fields) X(value_types) \
    X(session) X(encodings) X(cell_samples) X(physics_steps) X(settings) X(commands) \
    X(bot_options) X(bot_steps) X(bot_events) X(bot_counts) X(records) \
    X(components) X(events) X(manifest) X(terrain_numbers) X(noise_numbers) \
    X(metrics) X(phases) X(permissions) \
    X(world_commands) X(world_options) X(view_options) X(view_preferences) X(view_keys)
/* clang-format on */

#define VX_DOC_DECLARE(name) void vx_doc_##name(vx_writer *out);
VX_DOC_REGIONS(VX_DOC_DECLARE)
#undef VX_DOC_DECLARE

void vx_doc_print(vx_writer *out, const char *format, ...) VX_PRINTF(2);
/* Text for a table's cell, which a bar or a line break would end. */
void vx_doc_cell(vx_writer *out, const char *text);
/* Two digits for each byte, with spaces between. */
void vx_doc_hex(vx_writer *out, vx_bytes bytes);
/* A table's row: the label, then the bytes. */
void vx_doc_bytes_row(vx_writer *out, const char *label, vx_bytes bytes);

/* Each appends a small, valid blob, the same one that the region `encodings` explains. */
void vx_doc_sample_block_type(vx_writer *blob);
void vx_doc_sample_chunk(vx_writer *blob);
void vx_doc_sample_cell(vx_writer *blob);
void vx_doc_sample_value(vx_writer *blob);
void vx_doc_sample_entry(vx_writer *blob);
void vx_doc_sample_offer(vx_writer *blob);
