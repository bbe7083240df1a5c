#include "server/modules/library.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/file.h"

enum { MAX_FILE_SIZE = 256 << 20 };

static bool holds(vx_bytes file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset;
}

/* The linker maps a file that is still being copied without complaint, and dies of SIGBUS. */
static vx_err check_whole(vx_bytes file) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (file.size < sizeof header || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return vx_fail(VX_ERR_INVALID, "it is not a shared library");
    memcpy(&header, file.data, sizeof header);
    if (header.e_phentsize != sizeof segment)
        return vx_fail(VX_ERR_INVALID, "it is not a shared library for this kind of machine");
    bool whole = holds(file, header.e_phoff, header.e_phnum * sizeof segment);
    for (size_t i = 0; whole && i < header.e_phnum; i++) {
        memcpy(&segment, file.data + header.e_phoff + i * sizeof segment, sizeof segment);
        whole = holds(file, segment.p_offset, segment.p_filesz);
    }
    return whole ? VX_OK : vx_fail(VX_ERR_TRUNCATED, "the file is cut short");
}

static vx_err make_copy(const char *path, vx_bytes file, vx_library *library) {
    /* By its number, since to a debugger /proc/self is the debugger. */
    char process[PATH_MAX];
    if (!realpath("/proc/self", process))
        return vx_file_fail("find", "/proc/self");
    int copy = memfd_create(basename(path), MFD_CLOEXEC);
    if (copy < 0)
        return vx_file_fail("copy", path);
    *library = (vx_library){.copy = copy, .copy_path = vx_format("%s/fd/%d", process, copy)};
    vx_err err = vx_file_write_open(copy, path, file);
    if (err)
        vx_library_close(library);
    return err;
}

vx_err vx_library_read(const char *path, vx_library *library) {
    *library = (vx_library){0};
    vx_file file;
    VX_TRY(vx_file_read(path, MAX_FILE_SIZE, &file));
    vx_err err = vx_context(check_whole(vx_file_bytes(&file)), "%s", path);
    if (!err)
        err = make_copy(path, vx_file_bytes(&file), library);
    vx_file_free(&file);
    return err;
}

vx_err vx_library_link(vx_library *library) {
    /* Not uv_dlopen(): it binds lazily, so a missing symbol would end the server in mid-game. */
    library->handle = dlopen(library->copy_path, RTLD_NOW | RTLD_LOCAL);
    if (!library->handle) {
        const char *cause = dlerror();
        size_t length = strlen(library->copy_path);
        bool names_copy = strncmp(cause, library->copy_path, length) == 0 && cause[length] == ':';
        return vx_fail(VX_ERR_INVALID, "%s", names_copy ? cause + length + 2 : cause);
    }
    const vx_module_info *info = library->info = dlsym(library->handle, "vx_this_module");
    if (!info)
        return vx_fail(VX_ERR_INVALID, "it is not a module: it has no VX_MODULE()");
    if (info->api_version != VX_MODULE_API_VERSION || info->api_revision > VX_MODULE_API_REVISION)
        return vx_fail(VX_ERR_VERSION,
                       "it was built for module API %u.%u, and this server has %d.%d; build it "
                       "again with this server's voxeld/module.h",
                       info->api_version, info->api_revision, VX_MODULE_API_VERSION,
                       VX_MODULE_API_REVISION);
    return VX_OK;
}

void vx_library_close(vx_library *library) {
    if (!library->copy_path)
        return;
    void *lingering = NULL;
    if (library->handle) {
        dlclose(library->handle);
        lingering = dlopen(library->copy_path, RTLD_NOW | RTLD_NOLOAD);
    }
    /* Some libraries never unload. Such a one keeps its number, or the linker would take the next
     * copy for it. */
    if (!lingering)
        close(library->copy);
    free(library->copy_path);
    *library = (vx_library){0};
}
