/* A file is read a batch at a time, and the next batch only when the last has gone out. So a
 * downloader costs the same memory however large the file and however slow the line. */
#include "server/replication/download.h"

#include "core/log.h"
#include "server/replication/shared.h"

enum {
    BATCH_SIZE = 64 * 1024,
    MAX_QUEUED_FOR_CONTENT = VX_SEND_WINDOW / 2, /* less than for terrain, which so goes first */
    SHARED_BYTES_PER_SECOND = 16000000,          /* for all downloaders together */
    READ_PRIORITY = 4,
};

typedef struct wanted_file {
    vx_hash hash;
    uint32_t size, offset;
    char *path; /* NULL if no file has the hash */
    uint64_t *checksums;
} wanted_file;

typedef struct read_job {
    vx_task task;
    vx_vfs *vfs;
    wanted_file files[VX_MAX_FETCHES];
    size_t count;
    size_t done;                  /* files that are answered in full */
    vx_writer packets;            /* `piece`s */
    struct vx_transfer *transfer; /* for the main thread */
} read_job;

typedef struct vx_transfer {
    vx_hash wanted[VX_MAX_FETCHES]; /* not read to the end yet, oldest first */
    size_t count;
    uint32_t offset; /* in the first */
    read_job *job;
    vx_writer packets;
    size_t sent; /* of `packets` */
} vx_transfer;

/* ---- Reading, on a worker ---- */

/* Fails unless the bytes are those that were hashed. `offset` is where a piece starts. */
static vx_err read_checked(const vx_vfs *vfs, const wanted_file *file, size_t offset, size_t size,
                           uint8_t *buffer) {
    VX_TRY(vx_vfs_read_part(vfs, file->path, offset, buffer, size));
    for (size_t at = 0; at < size; at += VX_PIECE_SIZE)
        if (vx_key_bytes(buffer + at, VX_MIN(size - at, VX_PIECE_SIZE)).low !=
            file->checksums[(offset + at) / VX_PIECE_SIZE])
            return vx_fail(VX_ERR_CORRUPT, "%s has changed since its mod was loaded", file->path);
    return VX_OK;
}

/* Before the first batch it checks the rest too, so that nothing of an edited file goes out. */
static vx_err read_batch(const vx_vfs *vfs, const wanted_file *file, size_t size, uint8_t *buffer) {
    for (size_t at = size; file->offset == 0 && at < file->size; at += BATCH_SIZE)
        VX_TRY(read_checked(vfs, file, at, VX_MIN(file->size - at, BATCH_SIZE), buffer));
    return read_checked(vfs, file, file->offset, size, buffer);
}

/* Returns whether the file is answered in full. */
static bool read_pieces(read_job *job, wanted_file *file, uint8_t *buffer) {
    const size_t room = BATCH_SIZE - job->packets.size / VX_PIECE_SIZE * VX_PIECE_SIZE;
    const size_t size = VX_MIN(file->size - file->offset, room);
    vx_piece_packet piece = {.hash = vx_hash_bytes(&file->hash), .offset = file->offset};
    if (!file->path || read_batch(job->vfs, file, size, buffer)) {
        if (file->path)
            vx_log_debug("a client does not get a file: %s", vx_error_message());
        vx_write_piece(&job->packets, &piece);
        return true;
    }
    for (size_t at = 0; at < size; at += VX_PIECE_SIZE) {
        piece.offset = file->offset + (uint32_t)at;
        piece.data = (vx_bytes){buffer + at, VX_MIN(size - at, VX_PIECE_SIZE)};
        vx_write_piece(&job->packets, &piece);
    }
    file->offset += (uint32_t)size;
    return file->offset == file->size;
}

static void run_read(vx_task *task) {
    read_job *job = VX_CONTAINER_OF(task, read_job, task);
    uint8_t *buffer = vx_alloc(BATCH_SIZE, 1);
    while (job->done < job->count && job->packets.size < BATCH_SIZE &&
           read_pieces(job, &job->files[job->done], buffer))
        job->done++;
    free(buffer);
}

static void release_read(vx_task *task) {
    read_job *job = VX_CONTAINER_OF(task, read_job, task);
    for (size_t i = 0; i < job->count; i++) {
        free(job->files[i].path);
        free(job->files[i].checksums);
    }
    vx_writer_free(&job->packets);
    vx_vfs_release(job->vfs);
    free(job);
}

/* ---- On the main thread ---- */

static void finish_read(vx_task *task) {
    read_job *job = VX_CONTAINER_OF(task, read_job, task);
    vx_transfer *transfer = job->transfer;
    transfer->job = NULL;
    transfer->count -= job->done;
    memmove(transfer->wanted, transfer->wanted + job->done, transfer->count * sizeof(vx_hash));
    transfer->offset = job->done < job->count ? job->files[job->done].offset : 0;
    vx_writer_free(&transfer->packets);
    transfer->packets = job->packets;
    transfer->sent = 0;
    job->packets = (vx_writer){0};
}

static void start_read(vx_replication *replication, vx_transfer *transfer) {
    read_job *job = VX_NEW(read_job);
    job->task = (vx_task){.run = run_read,
                          .finish = finish_read,
                          .release = release_read,
                          .priority = READ_PRIORITY,
                          .incidental = true};
    job->vfs = vx_vfs_retain(replication->worlds->common.assets->vfs);
    job->transfer = transfer;
    for (size_t bytes = 0; job->count < transfer->count && bytes < BATCH_SIZE; job->count++) {
        wanted_file *wanted = &job->files[job->count];
        wanted->hash = transfer->wanted[job->count];
        const vx_content_file *file =
            vx_catalogue_find(&replication->worlds->common.assets->catalogue, &wanted->hash);
        if (!file)
            continue;
        wanted->size = file->size;
        wanted->path = vx_copy_string(file->path);
        wanted->checksums =
            vx_copy(file->checksums, (file->size / VX_PIECE_SIZE + 1) * sizeof(uint64_t));
        bytes += file->size;
    }
    job->files[0].offset = transfer->offset;
    if (vx_pool_submit(replication->worlds->common.pool, &job->task))
        release_read(&job->task); /* tried again in the next send slot */
    else
        transfer->job = job;
}

vx_err vx_download_request(vx_replication *replication, vx_viewer *viewer, vx_bytes hashes) {
    if (!(viewer->features & VX_FEATURE_CONTENT))
        return vx_fail(VX_ERR_INVALID, "the login did not ask for content");
    if (hashes.size == 0 || hashes.size % VX_HASH_SIZE)
        return vx_fail(VX_ERR_INVALID, "%zu bytes are not a list of hashes", hashes.size);
    if (!viewer->download.transfer) {
        viewer->download.transfer = VX_NEW(vx_transfer);
        replication->downloaders++;
    }
    vx_transfer *transfer = viewer->download.transfer;
    if (transfer->count + hashes.size / VX_HASH_SIZE > VX_MAX_FETCHES)
        return vx_fail(VX_ERR_LIMIT, "more than %d files are asked for at once", VX_MAX_FETCHES);
    memcpy(transfer->wanted + transfer->count, hashes.data, hashes.size);
    transfer->count += hashes.size / VX_HASH_SIZE;
    return VX_OK;
}

void vx_download_stop(vx_replication *replication, vx_download *download) {
    vx_transfer *transfer = download->transfer;
    if (!transfer)
        return;
    if (transfer->job)
        vx_pool_cancel(replication->worlds->common.pool, &transfer->job->task);
    vx_writer_free(&transfer->packets);
    free(transfer);
    download->transfer = NULL;
    replication->downloaders--;
}

static bool has_room(const vx_viewer *viewer) {
    return viewer->download.byte_credit > 0 && vx_viewer_queued(viewer) < MAX_QUEUED_FOR_CONTENT;
}

static void send_packet(vx_viewer *viewer, const uint8_t *packet, size_t size) {
    vx_write_raw(&viewer->connection->bulk, packet, size);
    viewer->download.byte_credit -= (int64_t)size;
}

static void send_entry(vx_replication *replication, vx_viewer *viewer,
                       const vx_content_file *file) {
    vx_content_packet entry = {.kind = (uint8_t)file->kind, .size = file->size};
    memcpy(entry.id, file->id.text, sizeof entry.id);
    if (file->path)
        entry.hash = vx_hash_bytes(&file->hash);
    vx_writer *packet = vx_replication_scratch(replication);
    vx_write_content(packet, &entry);
    send_packet(viewer, packet->data, packet->size);
}

/* Lists what has changed since the revision that the client knows, which at first is everything. */
static void send_listing(vx_replication *replication, vx_viewer *viewer) {
    const vx_catalogue *catalogue = &replication->worlds->common.assets->catalogue;
    vx_download *download = &viewer->download;
    if (download->told == download->telling) {
        if (download->told == catalogue->revision || catalogue->scans.count)
            return;
        download->telling = catalogue->revision;
        download->listed = 0;
    }
    for (; download->listed < catalogue->files.count; download->listed++) {
        const vx_content_file *file = catalogue->files.items[download->listed];
        if (file->revision <= download->told || (!file->path && !download->told))
            continue;
        if (!has_room(viewer))
            return;
        send_entry(replication, viewer, file);
    }
    download->told = download->telling;
    vx_write_content_listed(&viewer->connection->bulk, &(vx_content_listed_packet){download->told});
}

static void send_pieces(vx_replication *replication, vx_viewer *viewer, vx_transfer *transfer) {
    vx_reader packets = vx_reader_of(vx_writer_bytes(&transfer->packets));
    for (packets.at = transfer->sent; vx_reader_left(&packets); transfer->sent = packets.at) {
        if (!has_room(viewer))
            return;
        vx_read_varint(&packets, UINT32_MAX);
        vx_read_blob(&packets, SIZE_MAX);
        send_packet(viewer, packets.data + transfer->sent, packets.at - transfer->sent);
    }
    if (transfer->count == 0)
        vx_download_stop(replication, &viewer->download);
    else if (!transfer->job)
        start_read(replication, transfer);
}

void vx_download_send(vx_replication *replication, vx_viewer *viewer) {
    if (!(viewer->features & VX_FEATURE_CONTENT))
        return;
    vx_download *download = &viewer->download;
    int64_t share = SHARED_BYTES_PER_SECOND / VX_MAX(replication->downloaders, 1);
    int64_t per_send = VX_MIN(*replication->worlds->common.settings->content_bytes_per_s, share) *
                       VX_STEP_MS * VX_STEPS_PER_SNAPSHOT / 1000;
    download->byte_credit = VX_MIN(download->byte_credit + per_send, per_send);
    send_listing(replication, viewer);
    if (download->transfer)
        send_pieces(replication, viewer, download->transfer);
}

/* ---- Block types ---- */

void vx_download_send_types(vx_replication *replication, vx_viewer *viewer,
                            const vx_hash *held_types) {
    vx_writer *table = vx_replication_scratch(replication);
    VX_EACH (type, &replication->worlds->common.types->all) {
        size_t begun = vx_write_begin_blob(table);
        vx_block_type_write(table, *type);
        vx_write_end_blob(table, begun);
    }
    bool caches = viewer->features & VX_FEATURE_CONTENT;
    vx_hash hash = caches ? vx_hash_of(vx_writer_bytes(table)) : (vx_hash){0};
    bool held = caches && vx_hash_equal(&hash, held_types);
    vx_reader descriptions = vx_reader_of(vx_writer_bytes(table));
    for (uint32_t number = 0; !held && vx_reader_left(&descriptions); number++)
        vx_write_block_type(vx_viewer_outbox(viewer),
                            &(vx_block_type_packet){number, vx_read_blob(&descriptions, SIZE_MAX)});
    if (caches)
        vx_write_type_table(vx_viewer_outbox(viewer),
                            &(vx_type_table_packet){vx_hash_bytes(&hash), held});
}
