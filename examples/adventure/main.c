/*
 * A text adventure with no puzzles and every save flow. Its commands come from standard input:
 *
 *     adventure conf/adventure.json [REV FINGERPRINT] < examples/adventure/walkthrough.txt
 *
 * saves.c is the part to copy.
 */
#include "saves.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 1024, MAX_FILE_BYTES = 64 << 20 };

static bool read_line(char line[LINE_BYTES])
{
    if (!fgets(line, LINE_BYTES, stdin))
        return false;
    line[strcspn(line, "\r\n")] = '\0';
    return true;
}

static bool confirm(const char *question)
{
    char answer[LINE_BYTES];
    printf("%s (yes/no)\n", question);
    return read_line(answer) && strcmp(answer, "yes") == 0;
}

static void act(struct saves *saves, const char *pointer, const char *id)
{
    if (ks_value_set_text(&saves->state, pointer, id, &saves->err) == KS_OK)
        saves_autosave(saves);
    else
        puts(ks_error_message(saves->err));
}

static void go(struct saves *saves, const char *room)
{
    act(saves, "/room", room);
}

static void take(struct saves *saves, const char *item)
{
    act(saves, "/inventory/-", item);
}

static void look(struct saves *saves, const char *unused)
{
    const ks_value *inventory = ks_object_get(saves->state, "inventory");
    printf("In %s, carrying:", ks_value_get_text(saves->state, "/room", ""));
    for (size_t i = 0; i < ks_value_count(inventory); i++)
        printf(" %s", ks_value_span(ks_value_at(inventory, i)).data);
    putchar('\n');
}

static bool write_file(const char *path, ks_span bytes)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    return fclose(file) == 0 && written;
}

/* Stops once the file is too large to be a save. */
static bool read_file(const char *path, ks_buffer *bytes)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char chunk[BUFSIZ];
    for (size_t got; bytes->size <= MAX_FILE_BYTES && (got = fread(chunk, 1, sizeof chunk, file));)
        ks_buffer_append(bytes, chunk, got);
    bool read = !ferror(file) && !bytes->failed;
    return fclose(file) == 0 && read;
}

static void export_to(struct saves *saves, const char *path)
{
    ks_buffer bytes = {0};
    if (saves_export(saves, &bytes))
        printf(write_file(path, ks_buffer_span(&bytes)) ? "Exported %s.\n" : "Cannot write %s.\n",
               path);
    ks_buffer_free(&bytes);
}

static void import_from(struct saves *saves, const char *path)
{
    ks_buffer bytes = {0};
    if (read_file(path, &bytes))
        saves_import(saves, ks_buffer_span(&bytes));
    else
        printf("Cannot read %s.\n", path);
    ks_buffer_free(&bytes);
}

static void new_game(struct saves *saves, const char *unused)
{
    saves_new_game(saves);
}

static void resume(struct saves *saves, const char *unused)
{
    saves_continue(saves);
}

static void list(struct saves *saves, const char *unused)
{
    saves_list(saves);
}

static void set_language(struct saves *saves, const char *code)
{
    saves_prefer(saves, "lang", "", ks_value_new_bytes(ks_span_of(code)));
}

static void set_subtitles(struct saves *saves, const char *setting)
{
    saves_prefer(saves, "settings", "/subtitles", ks_value_new_bool(strcmp(setting, "on") == 0));
}

static void update(struct saves *saves, const char *unused)
{
    puts(saves_ready_to_update(saves) ? "Updating." : "Staying on this version.");
}

static const struct command {
    const char *usage;
    void (*run)(struct saves *saves, const char *argument);
    bool needs_game;
} commands[] = {
    {"new", new_game, false},
    {"continue", resume, false},
    {"go ROOM", go, true},
    {"take ITEM", take, true},
    {"look", look, true},
    {"list", list, false},
    {"save NUMBER", saves_save, true},
    {"load NUMBER", saves_load, false},
    {"delete NUMBER", saves_delete, false},
    {"export FILE", export_to, true},
    {"import FILE", import_from, false},
    {"language CODE", set_language, false},
    {"subtitles on|off", set_subtitles, false},
    {"update", update, false},
    {0},
};

static void obey(struct saves *saves, const char *line)
{
    size_t length = strcspn(line, " ");
    for (const struct command *command = commands; command->usage; command++) {
        if (strcspn(command->usage, " ") != length || strncmp(command->usage, line, length) != 0)
            continue;
        if (command->needs_game && !saves->state)
            puts("No game is in progress.");
        else
            command->run(saves, line + length + strspn(line + length, " "));
        return;
    }
    puts("The commands are:");
    for (const struct command *command = commands; command->usage; command++)
        printf("  %s\n", command->usage);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 4) {
        fputs("usage: adventure MANIFEST [REV FINGERPRINT]\n", stderr);
        return 2;
    }
    struct saves saves = {.confirm = confirm};
    if (argc == 4) {
        ks_member revision[] = {
            {"rev", ks_value_new_i64(strtoll(argv[2], NULL, 10))},
            {"fingerprint", ks_value_new_text(argv[3])},
        };
        saves.revision = ks_value_new_members(revision, 2);
    }

    bool opened = saves_open(&saves, argv[1]);
    for (char line[LINE_BYTES]; opened && read_line(line);)
        obey(&saves, line);
    return saves_close(&saves) && opened ? EXIT_SUCCESS : EXIT_FAILURE;
}
