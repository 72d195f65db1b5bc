/*
 * Dig a well, in a browser. The page queues the player's commands and this loop takes them, so
 * nothing calls into C while it is waiting for storage.
 */
#include <emscripten.h>
#include <keepsake/keepsake.h>

enum command { DIG, EXPORT, IMPORT, START_AGAIN };

/* The page's names are quoted, so that `emcc --closure 1` neither renames nor refuses them. */
// clang-format off
EM_ASYNC_JS(int, next_command, (void), { return window["page"]["nextCommand"](); })
EM_JS(void, show_depth, (int depth), { window["page"]["showDepth"](depth); })
EM_JS(void, show_news, (const char *news), { window["page"]["showNews"](UTF8ToString(news)); })
EM_JS(void, offer_file, (const char *bytes, size_t size), {
    window["page"]["offerFile"](HEAPU8.slice(bytes, bytes + size));
})
EM_JS(size_t, chosen_file_size, (void), { return window["page"]["chosenFile"].length; })
EM_JS(void, read_chosen_file, (char *into), { HEAPU8.set(window["page"]["chosenFile"], into); })
// clang-format on

static ks_status dig(void *user, ks_value **state, ks_error **err)
{
    return ks_value_set_i64(state, "/depth", ks_value_get_i64(*state, "/depth", 0) + 1, err);
}

static ks_status export_file(ks_slot *slot, ks_error **err)
{
    ks_buffer file = {0};
    ks_status status = ks_slot_export(slot, 0, &file, err);
    if (status == KS_OK)
        offer_file(file.data, file.size);
    ks_buffer_free(&file);
    return status;
}

static ks_status import_file(ks_slot *slot, ks_error **err)
{
    ks_buffer file = {0};
    char *bytes = ks_buffer_reserve(&file, chosen_file_size() + 1);
    if (!bytes)
        return ks_error_set(err, KS_NO_MEMORY, NULL, "the file is too large");
    read_chosen_file(bytes);
    ks_status status = ks_slot_import(slot, (ks_span){bytes, chosen_file_size()}, 0, err);
    ks_buffer_free(&file);
    return status;
}

static const char *obey(ks_slot *slot, enum command command, ks_error **err)
{
    switch (command) {
    case DIG:
        return ks_slot_update(slot, dig, NULL, err) == KS_OK ? "Saved." : NULL;
    case EXPORT:
        return export_file(slot, err) == KS_OK ? "Exported." : NULL;
    case IMPORT:
        return import_file(slot, err) == KS_OK ? "Imported." : NULL;
    default:
        return ks_slot_reset(slot, NULL, err) == KS_OK ? "A new well." : NULL;
    }
}

/* A warning, such as that the browser has no IndexedDB, outranks good news. */
static void show(ks_slot *slot, const char *good_news, const ks_error *err)
{
    ks_value *warnings = ks_slot_take_warnings(slot);
    show_depth((int)ks_value_get_i64(ks_slot_value(slot), "/depth", 0));
    show_news(good_news ? ks_value_get_text(warnings, "/0", good_news) : ks_error_message(err));
    ks_value_release(warnings);
}

int main(void)
{
    ks_context *saves;
    ks_slot *slot;
    ks_error *err = NULL;
    if (ks_context_open("keepsake.json", NULL, &saves, &err) != KS_OK ||
        ks_slot_open(saves, "progress", NULL, &slot, &err) != KS_OK) {
        show_news(ks_error_message(err));
        return 1;
    }
    /* This moves a save out of localStorage, once the browser has IndexedDB. */
    const char *good_news = ks_slot_migrate(slot, &err) == KS_OK ? "Ready." : NULL;
    for (;;) {
        show(slot, good_news, err);
        good_news = obey(slot, (enum command)next_command(), &err);
    }
}
