#include "place.h"

#include "common/fnv.h"
#include "path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* FOLDER/FILE becomes FOLDER/<before>FILE<tag><after>. */
static char *companion(const char *file, const char *before, const char *tag, const char *after)
{
    const char *name = files_path_name(file);
    ks_buffer path = {0};
    ks_buffer_append(&path, file, (size_t)(name - file));
    /* A link's target, or the folder of `beside`, may have a name too long to add to. */
    if (strlen(name) > FILES_LONGEST_NAME)
        ks_buffer_format(&path, "%s%016" PRIx64, before, fnv_extend(FNV_START, ks_span_of(name)));
    else
        ks_buffer_format(&path, "%s%s", before, name);
    if (ks_buffer_format(&path, "%s%s", tag, after) != KS_OK)
        ks_buffer_free(&path);
    return path.data;
}

char *files_place_lock(const char *file)
{
    return companion(file, FILES_HIDDEN_FOLDER "/", "", FILES_LOCK_SUFFIX);
}

char *files_place_turn(const char *file)
{
    return companion(file, FILES_HIDDEN_FOLDER "/", "", FILES_TURN_SUFFIX);
}

char *files_place_history(const char *file)
{
    return companion(file, FILES_HIDDEN_FOLDER "/", "", FILES_HISTORY_SUFFIX);
}

char *files_place_staged(const char *file, const char *tag)
{
    return companion(file, ".", tag, FILES_STAGED_SUFFIX);
}

ks_status files_place_target(struct files_io *io, const char *file, char **target)
{
    struct files_info info;
    files_code code;
    do
        code = files_os_inspect(file, false, &info);
    while (files_retry(io, code));
    if (code && files_os_cause(code) != FILES_ABSENT)
        return files_check(io, code, "reach", file);

    if (code || info.kind != FILES_LINK) {
        *target = files_path_add(file, "");
        return *target ? KS_OK : KS_NO_MEMORY;
    }
    /* No lock file is made beside a device. */
    ks_status status = files_find_regular(io, file, &info);
    if (status != KS_OK && status != KS_MISSING)
        return status;
    return files_check(io, files_os_resolve(file, target), "follow the link", file);
}
