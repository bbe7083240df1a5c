#include <stdarg.h>
#include <stdio.h>

#include "regions.h"

void vx_doc_print(vx_writer *out, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    VX_ASSERT(size >= 0);
    vx_write_raw(out, text, (size_t)size);
    free(text);
}

void vx_doc_cell(vx_writer *out, const char *text) {
    for (; *text; text++) {
        if (*text == '|')
            vx_write_u8(out, '\\');
        vx_write_u8(out, *text == '\n' ? ' ' : (uint8_t)*text);
    }
}

void vx_doc_hex(vx_writer *out, vx_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        vx_doc_print(out, "%s%02x", i ? " " : "", bytes.data[i]);
}

void vx_doc_bytes_row(vx_writer *out, const char *label, vx_bytes bytes) {
    vx_doc_print(out, "| %s | `", label);
    vx_doc_hex(out, bytes);
    vx_doc_print(out, "` |\n");
}
