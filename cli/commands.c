#include "commands.h"

const struct command commands[] = {
    {"get", "SLOT [POINTER]", 1, 2, run_get, print_value, "print a save, or one place in it",
     "POINTER is a JSON Pointer, such as /bag/0. A slot with no save gives its default.\n"},
    {"set", "SLOT POINTER JSON [--as KIND]", 3, 3, run_set, NULL, "change one place",
     "An empty POINTER is the whole value, and /bag/- a new last element.\n"
     "Where the format tags its numbers, one keeps its tag if the new number fits.\n"
     "\n"
     "  --as KIND  store it as bool, i64, u64, f64, text, or bytes (given as base64)\n"},
    {"unset", "SLOT POINTER", 2, 2, run_unset, NULL, "remove one place",
     "It fails if there is no such place.\n"},
    {"do", "SLOT ACTION [JSON]", 2, 3, run_do, NULL, "run an action of the slot's schema",
     "JSON is an object of arguments. `keepsake plugins` lists each schema's actions.\n"},
    {"view", "SLOT [JSON]", 1, 2, run_view, print_value, "print the schema's view of a save",
     "JSON is an object of arguments. Where there is no view, this prints the value.\n"},
    {"list", "[PATTERN]", 0, 1, run_list, print_list, "list slots, with state, size and summary",
     "PATTERN is a slot, or a prefix ending in *. A save that has a header is listed\n"
     "from that alone, as \"unloaded\".\n"},
    {"remove", "SLOT", 1, 1, run_remove, NULL, "remove a save, keeping it in history",
     "It fails if there is no save. `keepsake restore` brings it back.\n"},
    {"history", "SLOT [--purge]", 1, 1, run_history, print_history, "list earlier saves",
     "The newest comes first. Ordinary saves never push out a pinned entry.\n"
     "\n"
     "  --purge  erase them all instead, for good\n"},
    {"restore", "SLOT [ENTRY]", 1, 2, run_restore, NULL, "bring back an earlier save",
     "ENTRY is a name or number from `keepsake history`; by default, the newest that\n"
     "loads. The save that it replaces is pinned in history.\n"},
    {"reset", "SLOT", 1, 1, run_reset, NULL, "start again from the default",
     "The save that it replaces is pinned in history, even if it is damaged.\n"},
    {"import", "[--stored] SLOT FILE", 2, 2, run_import, NULL, "replace a save with a file",
     "FILE is the codec's own file, with no filters. It must load. The save that it\n"
     "replaces is pinned in history.\n\n"
     "  --stored  FILE is a copy of a stored save, filters and all\n"},
    {"export", "SLOT [FILE]", 1, 2, run_export, NULL, "write a save out as a file",
     "It is the codec's own file, with no filters, and goes to standard output unless\n"
     "FILE is given. If the export fails, FILE keeps what it held.\n"},
    {"copy", "[--stores] FROM TO", 2, 2, run_copy, print_copy, "copy a slot, or a whole store",
     "The slots may differ in format and store. Each copy is verified, and a save that\n"
     "it replaces is pinned in history.\n"
     "\n"
     "  --stores  FROM and TO are stores: copy every save, with its history\n"},
    {"show", "FILE", 1, 1, run_show, print_show, "recognise and print any save file",
     "It needs no manifest, and migrates nothing.\n"},
    {"diff", "A B", 2, 2, run_diff, print_diff, "list where two files or slots differ",
     "Each is a file if there is one of that name, and otherwise a slot. Where both\n"
     "record their ancestry, it tells whether A is the same as B, ahead, behind or\n"
     "diverged. Differences are no failure.\n"},
    {"migrate", "[--dry-run] [SLOT]...", 0, SIZE_MAX, run_migrate, print_migrate,
     "bring saves to the current version",
     "With no SLOT, it takes every save. The old bytes are pinned in history.\n"
     "\n"
     "  --dry-run  show each change, and write nothing\n"},
    {"check", "[--strict] [SLOT FILE...]", 0, SIZE_MAX, run_check, print_check,
     "validate the manifest, and old saves",
     "It checks the manifest, its plugins and their migrations, and loads each FILE as\n"
     "SLOT would. A FILE is as stored or as exported. Nothing is changed.\n"
     "\n"
     "  --strict  also fail on a warning, or if anything is pruned\n"},
    {"init", "[GAME]", 0, 1, run_init, print_init, "write a starter manifest",
     "GAME names the folder of the player's saves, and defaults to this folder's name.\n"
     "An existing manifest is never replaced.\n"},
    {"plugins", "", 0, 0, run_plugins, print_plugins, "list installed plugins and their options",
     "With -m, it also looks in that manifest's plugin_path.\n"},
    {"test-plugin", "KIND PLUGIN", 2, 2, run_test_plugin, print_test_plugin,
     "run the contract suite on a plugin",
     "KIND is backend, filter, codec or schema. PLUGIN is a name, the path of a module,\n"
     "or a JSON object with either as its \"plugin\", and options.\n"
     "\n"
     "  --timeout SECONDS  when a call counts as hung; by default 30\n"},
    {0},
};
