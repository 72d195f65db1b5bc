#include "commands.h"

const struct command commands[] = {
    {"get", "SLOT [POINTER]", 1, 2, run_get, print_value, "print a save, or one place in it",
     "POINTER is a JSON Pointer, such as /bag/0. A slot with no save gives its default.\n"},
    {"set", "SLOT POINTER JSON... [--mend]", 3, SIZE_MAX, run_set, NULL, "change places in a save",
     "An empty POINTER is the whole value, and /bag/- a new last element.\n"
     "Where the format tags its numbers, one keeps its tag if the new number fits.\n"
     "More pairs of POINTER and JSON may follow, and all are made as one change.\n"
     "\n"
     "  --as KIND        store as bool, i64, u64, f64, text, or bytes (given as base64)\n"
     "  --unset POINTER  then remove this place too\n"
     "  --mend           change a save that is refused as invalid, and pin the original\n"},
    {"unset", "SLOT POINTER... [--mend]", 2, SIZE_MAX, run_unset, NULL, "remove places from a save",
     "They go in turn, as one change. It fails if there is no such place.\n"
     "\n"
     "  --mend  change a save that is refused as invalid, and pin the original\n"},
    {"do", "SLOT ACTION [JSON]", 2, 3, run_do, NULL, "run an action of the slot's schema",
     "JSON is an object of arguments. `keepsake plugins` lists each schema's actions.\n"},
    {"view", "SLOT [JSON]", 1, 2, run_view, print_value, "print the schema's view of a save",
     "JSON is an object of arguments. Where there is no view, this prints the value.\n"},
    {"save", "TARGET JSON [--summary JSON]", 2, 2, run_save, print_slot,
     "save over a slot, or into a family",
     "TARGET is a slot, or a family such as 'auto-*'. A family that rotates gives its\n"
     "oldest member, and any other its first free number. It prints the slot.\n"
     "\n"
     "  --summary JSON  what a menu shows of the save\n"},
    {"list", "[PATTERN] [--removed]", 0, 1, run_list, print_list,
     "list slots, with state, size and summary",
     "PATTERN is a slot, a prefix ending in *, or several with commas between. A save\n"
     "that has a header is listed from that, as \"unloaded\".\n"
     "\n"
     "  --load     load every save, to find any damage\n"
     "  --newest   put the newest save first\n"
     "  --removed  list the slots that only history still holds\n"},
    {"latest", "[PATTERN]", 0, 1, run_latest, print_slot, "name the newest save that loads",
     "This is the save for Continue. With no PATTERN, a slot whose format has no time,\n"
     "such as the settings, counts only if every slot is like that.\n"},
    {"label", "SLOT POINTER JSON", 3, 3, run_label, NULL, "change one place in a summary",
     "POINTER is within the summary, such as /title, and null removes the place. The\n"
     "save keeps its time, and no backup is used up.\n"},
    {"move", "FROM TO", 2, 2, run_move, NULL, "move a save and its history",
     "TO must be a slot with no save. The save keeps its time.\n"},
    {"profiles", "[ACTION]", 0, 3, run_profiles, print_profiles, "list or change the profiles",
     "With no ACTION it lists them, and marks the one that other commands use.\n"
     "\n"
     "  add NAME        add one, and print its id\n"
     "  switch ID       use that one from now on, in the game too\n"
     "  rename ID NAME  give it another name\n"
     "  erase ID        destroy it and its saves, as `keepsake erase` does\n"},
    {"erase", "PATTERN [--yes] [--dry-run]", 1, 1, run_erase, print_erased,
     "destroy saves and all their history",
     "This cannot be undone. It takes pins, former copies and slots that were removed\n"
     "earlier too. On a terminal it asks first.\n"
     "\n"
     "  -y, --yes  do not ask\n"
     "  --dry-run  only list what would go\n"},
    {"remove", "SLOT", 1, 1, run_remove, NULL, "remove a save, keeping it in history",
     "It fails if there is no save. `keepsake restore` brings it back.\n"},
    {"history", "SLOT [--purge]", 1, 1, run_history, print_history, "list earlier saves",
     "The newest comes first. Ordinary saves never push out a pinned entry.\n"
     "\n"
     "  --purge  erase them all instead, for good\n"},
    {"pin", "SLOT [LABEL]", 1, 2, run_pin, NULL, "keep the present save in history",
     "Nothing but `keepsake unpin`, a purge or an erasure lets it go.\n"},
    {"unpin", "SLOT ENTRY", 2, 2, run_unpin, NULL, "let go of what `pin` kept",
     "ENTRY is a name or number from `keepsake history`.\n"},
    {"restore", "SLOT [ENTRY]", 1, 2, run_restore, NULL, "bring back an earlier save",
     "ENTRY is a name or number from `keepsake history`; by default, the newest that\n"
     "loads, and each time again one further back. The save that it replaces is pinned.\n"},
    {"reset", "SLOT", 1, 1, run_reset, NULL, "start again from the default",
     "The save that it replaces is pinned in history, even if it is damaged.\n"},
    {"salvage", "SLOT FILE OUT", 3, SIZE_MAX, run_salvage, print_salvage,
     "rescue what is left of a damaged file",
     "FILE is a copy of a stored save. What can be trusted of it goes to the new file\n"
     "OUT, for `keepsake import --stored`, and what was lost is printed. No slot changes.\n"
     "Pairs of POINTER and JSON may follow, to supply what the save cannot do without.\n"
     "\n"
     "  --unset POINTER  remove this place from what is rescued\n"},
    {"import", "[--stored] SLOT FILE", 2, 2, run_import, print_import, "replace a save with a file",
     "FILE is what `keepsake export` writes. It must load. The save that it replaces is\n"
     "pinned in history. A SLOT such as 'manual-*' is that family's first free number.\n\n"
     "  --stored  FILE is a copy of a stored save, filters and all\n"},
    {"export", "SLOT [FILE]", 1, 2, run_export, NULL, "write a save out as a file",
     "It is the codec's own file, behind a header if the save has a summary. It goes to\n"
     "standard output unless FILE is given, which keeps what it held after a failure.\n"
     "\n"
     "  --bare    leave the summary out, and so the header\n"
     "  --stored  write the save as it is stored, filters and all\n"},
    {"copy", "[--stores] FROM TO", 2, 2, run_copy, print_copy, "copy a slot, or a whole store",
     "The slots may differ in format and store. Each copy is verified, and a save that\n"
     "it replaces is pinned in history.\n"
     "\n"
     "  --stores  FROM and TO are stores: copy every save, with its history\n"},
    {"conflicts", "[SLOT]", 0, 1, run_conflicts, print_conflicts,
     "list rollbacks and conflict copies",
     "SLOT may be a pattern. Each line tells whether that version is ahead of the save,\n"
     "behind it or diverged. `keepsake resolve` settles one.\n"},
    {"resolve", "SLOT CHOICE [FILE]", 2, 3, run_resolve, print_merge,
     "settle a conflict, keeping the loser in history",
     "FILE is a conflict copy, which is then removed. With none it is the rollback.\n"
     "\n"
     "  keep   keep the stored save\n"
     "  take   take the other version\n"
     "  merge  merge the two\n"},
    {"merge", "SLOT FILE [--dry-run]", 2, 2, run_merge, print_merge,
     "merge another version into a save",
     "It prints what changes, and pins both versions. If some place is settled by no\n"
     "rule, it lists each such place and writes nothing. FILE is left as it is.\n"
     "\n"
     "  --dry-run  write nothing\n"},
    {"show", "FILE [--plain]", 1, 1, run_show, print_show, "recognise and print any save file",
     "It needs no manifest, and migrates nothing.\n"
     "\n"
     "  --plain  read JSON as it is, even if it looks like some codec's envelope\n"},
    {"diff", "A B [--plain]", 2, 2, run_diff, print_diff, "list where two files or slots differ",
     "Each is a file if there is one of that name, and otherwise a slot. Where both\n"
     "record their ancestry, it tells whether A is the same as B, ahead, behind or\n"
     "diverged. It succeeds even if they differ.\n"
     "\n"
     "  --plain  read two files' JSON as it is, even if it looks like an envelope\n"},
    {"migrate", "[--dry-run] [SLOT]...", 0, SIZE_MAX, run_migrate, print_migrate,
     "bring saves to the current version",
     "With no SLOT, it takes every save. The old bytes are pinned in history.\n"
     "\n"
     "  --dry-run  show each change, and write nothing\n"},
    {"check", "[--strict] [--stored] [SLOT FILE...]", 0, SIZE_MAX, run_check, print_check,
     "validate the manifest, and old saves",
     "It checks the manifest, its plugins and their migrations, and loads each FILE as\n"
     "SLOT would. A FILE is as stored or as exported. Nothing is changed.\n"
     "\n"
     "  --strict  also fail on a warning, or if anything is pruned\n"
     "  --stored  fail on a FILE that loads only as an export\n"},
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
