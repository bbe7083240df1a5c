#include "server/scripts/runtime/imports.h"

#include <strings.h>

#include "core/json.h"
#include "core/number.h"
#include "core/text.h"
#include "core/vfs.h"

enum { MAX_SOURCE_BYTES = 4 << 20, MAX_PATH = 256 };

#define MODS_FOLDER "game/"

static const char API_MODULE[] = "voxeld";

/* A module's name is MOD/PATH.js, which is also what stacks show. */
static bool resolve(const vx_script *script, const char *base, const char *name,
                    char path[MAX_PATH]) {
    size_t root = strlen(script->mod), length = root;
    const char *last_slash = strrchr(base, '/');
    if (strncmp(base, script->mod, root) == 0 && base[root] == '/')
        length = (size_t)(last_slash - base);
    if (length >= MAX_PATH)
        return false;
    memcpy(path, length > root ? base : script->mod, length);
    while (*name) {
        size_t part = strcspn(name, "/");
        if (part == 2 && strncmp(name, "..", 2) == 0) {
            if (length == root)
                return false;
            while (path[--length] != '/')
                continue;
        } else if (part > 1 || (part == 1 && *name != '.')) {
            if (length + 1 + part >= MAX_PATH)
                return false;
            path[length++] = '/';
            memcpy(path + length, name, part);
            length += part;
        }
        name += part + (name[part] == '/');
    }
    path[length] = '\0';
    return true;
}

static vx_script_file *find_file(const vx_imports *imports, const char *module) {
    VX_EACH (file, &imports->files)
        if (strcmp((*file)->module, module) == 0 || strcmp((*file)->real, module) == 0)
            return *file;
    return NULL;
}

static char *name_module(JSContext *js, const char *base, const char *name, void *user) {
    vx_script *script = user;
    char path[MAX_PATH];
    if (strcmp(name, API_MODULE) == 0)
        return js_strdup(js, name);
    const vx_script_file *importer = find_file(&script->imports, base);
    if (name[0] != '.' || !resolve(script, importer ? importer->real : base, name, path)) {
        JS_ThrowReferenceError(js,
                               "%s: cannot import \"%s\"; a mod may import \"voxeld\", and its own "
                               "files as \"./name.js\"",
                               base, name);
        return NULL;
    }
    const vx_script_file *file = find_file(&script->imports, path);
    if (file && file->state == VX_FILE_UNUSABLE) {
        JS_ThrowReferenceError(js, "%s: it is part of an import that has failed", path);
        return NULL;
    }
    script->imports.met_cycle |= file && file->state == VX_FILE_COMPILING;
    return js_strdup(js, file ? file->module : path);
}

static vx_script_file *add_file(vx_imports *imports, const char *module, const char *real,
                                const char *text) {
    vx_script_file *file = VX_NEW(vx_script_file);
    *file = (vx_script_file){.module = vx_copy_string(module),
                             .text = vx_copy_string(text),
                             .real = vx_copy_string(real)};
    vx_array_push(&imports->files, file);
    return file;
}

/* A recording leaves hidden files out, so a link to one counts as the file itself. */
static const char *real_module(const char *mod, const char *module, const char *real_path) {
    char *folder = vx_format(MODS_FOLDER "%s/", mod);
    const bool usable = strncmp(real_path, folder, strlen(folder)) == 0 && !strstr(real_path, "/.");
    free(folder);
    return usable ? real_path + strlen(MODS_FOLDER) : module;
}

/* As a literal, the data would compile slowly, and "__proto__" would be no key. */
static vx_err module_of_json(const vx_file *source, char **text) {
    vx_json *root;
    VX_TRY(vx_json_parse(source->name, vx_file_bytes(source), &root));
    char *strict = vx_json_format(root->value, VX_JSON_COMPACT);
    json_t *string = json_string(strict);
    char *quoted = vx_json_format(string, VX_JSON_ASCII);
    *text = vx_format("export default JSON.parse(%s);", quoted);
    free(quoted);
    json_decref(string);
    free(strict);
    vx_json_free(root);
    return VX_OK;
}

static vx_err read_file(vx_imports *imports, const char *mod, const char *module,
                        vx_script_file **file) {
    const char *extension = strrchr(module, '.');
    const bool is_json = extension && strcasecmp(extension, ".json") == 0;
    if (!is_json &&
        (!extension || (strcasecmp(extension, ".js") != 0 && strcasecmp(extension, ".mjs") != 0)))
        return vx_fail(VX_ERR_INVALID, "its name must end in .js or .json");
    const vx_vfs *vfs = vx_resources_vfs(imports->resources);
    char *path = vx_format(MODS_FOLDER "%s", module), *real = NULL, *text = NULL;
    vx_file source;
    vx_err err = vx_vfs_read(vfs, path, MAX_SOURCE_BYTES, &source);
    if (!err)
        err = is_json ? module_of_json(&source, &text)
                      : vx_text_decode(source.name, vx_file_bytes(&source), &text);
    if (!err)
        err = vx_vfs_resolve(vfs, path, &real);
    if (!err)
        *file = add_file(imports, module, real_module(mod, module, real), text);
    vx_file_free(&source);
    free(text);
    free(real);
    free(path);
    return err;
}

static vx_err find_or_read(vx_script *script, const char *module, vx_script_file **file) {
    /* A running mod must not make the step wait for the disk. */
    if (script->imports.closed)
        return vx_fail(VX_ERR_REFUSED, "a file can be imported only while the mod loads");
    *file = find_file(&script->imports, module);
    if (*file)
        return VX_OK;
    if (!script->imports.resources)
        return vx_fail(VX_ERR_NOT_FOUND, "it was not there when the mod was loaded");
    return read_file(&script->imports, script->mod, module, file);
}

/* The engine frees a module whose imports fail, though those in a cycle with it still point to it.
 * So after a cycle, nothing that was compiled on the way is ever named to the engine again. */
static void settle_files(vx_imports *imports, bool failed) {
    VX_EACH (file, &imports->files)
        if ((*file)->state == VX_FILE_COMPILED)
            (*file)->state = failed && imports->met_cycle ? VX_FILE_UNUSABLE : VX_FILE_IDLE;
    imports->met_cycle = false;
}

/* This also compiles all that it imports. */
static JSValue compile(vx_script *script, const char *module) {
    vx_imports *imports = &script->imports;
    vx_script_file *file;
    if (find_or_read(script, module, &file))
        return JS_ThrowReferenceError(script->js, "%s: %s", module,
                                      vx_script_error_message(script));
    file->state = VX_FILE_COMPILING;
    imports->depth++;
    JSValue compiled = JS_Eval(script->js, file->text, strlen(file->text), module,
                               JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY);
    file->state = VX_FILE_COMPILED;
    if (--imports->depth == 0)
        settle_files(imports, JS_IsException(compiled));
    return compiled;
}

/* Declares each of script->exports in the module, or with `assign` gives it its value. */
static int pass_exports(JSContext *js, JSModuleDef *module, bool assign) {
    JSValue exports = vx_script_of(js)->exports;
    JSPropertyEnum *names;
    uint32_t count;
    if (JS_GetOwnPropertyNames(js, &names, &count, exports, JS_GPN_STRING_MASK))
        return -1;
    int failed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = JS_AtomToCString(js, names[i].atom);
        if (!name)
            failed = -1;
        else if (assign)
            failed |=
                JS_SetModuleExport(js, module, name, JS_GetProperty(js, exports, names[i].atom));
        else
            failed |= JS_AddModuleExport(js, module, name);
        JS_FreeCString(js, name);
        JS_FreeAtom(js, names[i].atom);
    }
    js_free(js, names);
    return failed;
}

static int assign_exports(JSContext *js, JSModuleDef *module) {
    return pass_exports(js, module, true);
}

static JSModuleDef *load_module(JSContext *js, const char *name, void *user) {
    if (strcmp(name, API_MODULE) == 0) {
        JSModuleDef *module = JS_NewCModule(js, name, assign_exports);
        return module && pass_exports(js, module, false) == 0 ? module : NULL;
    }
    sigjmp_buf *paused = vx_sandbox_pause(vx_sandbox_of(js));
    JSValue compiled = compile(user, name);
    JSModuleDef *module = JS_IsException(compiled) ? NULL : JS_VALUE_GET_PTR(compiled);
    JS_FreeValue(js, compiled); /* the context keeps it */
    vx_sandbox_resume(vx_sandbox_of(js), paused);
    return module;
}

JSValue vx_script_import_main(vx_script *script) {
    JS_SetModuleLoaderFunc(script->runtime, name_module, load_module, script);
    char *name = vx_format("%s/main.js", script->mod);
    JSValue compiled = compile(script, name);
    free(name);
    return JS_IsException(compiled) ? compiled : JS_EvalFunction(script->js, compiled);
}

void vx_imports_copy(vx_imports *to, const vx_imports *from) {
    VX_EACH (file, &from->files)
        add_file(to, (*file)->module, (*file)->real, (*file)->text);
}

void vx_imports_free(vx_imports *imports) {
    VX_EACH (file, &imports->files) {
        free((*file)->module);
        free((*file)->text);
        free((*file)->real);
        free(*file);
    }
    vx_array_free(&imports->files);
}
