#include "world/sound/ogg.h"

#include <ogg/ogg.h>

enum { FEED_SIZE = 16 * 1024 };

typedef struct pages {
    ogg_sync_state sync;
    vx_bytes file;
    size_t fed, end; /* the second is where the latest page ends */
} pages;

static bool starts_with(vx_bytes bytes, const char *text) {
    return bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

static vx_err next_page(pages *from, ogg_page *page) {
    long size;
    while ((size = ogg_sync_pageseek(&from->sync, page)) == 0) {
        const size_t more = VX_MIN(from->file.size - from->fed, FEED_SIZE);
        if (!more)
            return vx_fail(VX_ERR_TRUNCATED, "it is cut short: its last page is missing");
        char *buffer = ogg_sync_buffer(&from->sync, (long)more);
        VX_ASSERT(buffer);
        memcpy(buffer, from->file.data + from->fed, more);
        ogg_sync_wrote(&from->sync, (long)more);
        from->fed += more;
    }
    if (size < 0)
        return vx_fail(VX_ERR_INVALID, "it is damaged: the page at byte %zu fails its checksum",
                       from->end);
    from->end += (size_t)size;
    return VX_OK;
}

static vx_err check_codec(const ogg_page *first) {
    static const struct {
        const char *magic, *name;
    } others[] = {{"OpusHead", "Opus"},  {"\177FLAC", "FLAC"},           {"fLaC", "FLAC"},
                  {"Speex   ", "Speex"}, {"\200theora", "Theora video"}, {"fishead", "a skeleton"}};
    const vx_bytes header = {first->body, (size_t)first->body_len};
    if (starts_with(header, "\1vorbis"))
        return VX_OK;
    const char *name = "an unknown codec";
    for (size_t i = 0; i < VX_COUNT(others); i++)
        if (starts_with(header, others[i].magic))
            name = others[i].name;
    return vx_fail(VX_ERR_INVALID, "it holds %s; encode it as Vorbis", name);
}

static vx_err refuse_second_stream(void) {
    return vx_fail(VX_ERR_INVALID, "it holds more than one stream; encode it again as one");
}

static vx_err check_pages(pages *from) {
    ogg_page page;
    VX_TRY(next_page(from, &page));
    VX_TRY(check_codec(&page));
    const int serial = ogg_page_serialno(&page);
    for (uint32_t number = (uint32_t)ogg_page_pageno(&page); !ogg_page_eos(&page);) {
        const size_t start = from->end;
        VX_TRY(next_page(from, &page));
        if (ogg_page_serialno(&page) != serial || ogg_page_bos(&page))
            return refuse_second_stream();
        if ((uint32_t)ogg_page_pageno(&page) != ++number)
            return vx_fail(VX_ERR_INVALID, "it is damaged: a page is missing at byte %zu", start);
    }
    const vx_bytes rest = {from->file.data + from->end, from->file.size - from->end};
    return starts_with(rest, "OggS") ? refuse_second_stream() : VX_OK;
}

vx_err vx_ogg_check(vx_bytes file, size_t *size) {
    if (!starts_with(file, "OggS"))
        return vx_fail(VX_ERR_INVALID, "it is not an Ogg file%s",
                       starts_with(file, "RIFF") ? "; if it is a WAV file, name it .wav" : "");
    pages from = {.file = file};
    ogg_sync_init(&from.sync);
    const vx_err err = check_pages(&from);
    ogg_sync_clear(&from.sync);
    *size = from.end;
    return err;
}
