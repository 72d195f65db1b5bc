/*
 * Plays the example game from a script on standard input. It is linked with the game's own objects,
 * main() included, and stands between them and SDL: it sends events, reads the text that is drawn,
 * and keeps the clock, which runs only when the script says so.
 *
 *     press KEY...   By SDL's names. As a player would, it first lets a menu finish its job.
 *     hold KEY, release KEY, type TEXT
 *     wait SECONDS   Of the game's time.
 *     see TEXT       Wait until that is on the screen. `miss TEXT` fails if it is there.
 *     settle         Wait until no job is under way.
 *     disk STATE     See disk.h. `jam` waits until a write is held up.
 *     close          The window.
 *     picture FILE   Save the screen as a BMP.
 *
 * The game must end just when the script does.
 */
#include "disk.h"

#include "examples/fireflies/font.h"
#include "examples/fireflies/jobs.h"

#include <SDL.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PATIENCE_SECONDS = 30, LONGEST_FRAME_MS = 250 };

static char screen[8192]; /* This frame's text, with a | around each piece. */
static char line[512];    /* The command in hand. */
static char *argument;
static Uint64 now, alarm_at;
static time_t began;

static void fail(const char *why)
{
    fprintf(stderr, "%s, at <%s %s>. The screen has: %s\n", why, line, argument, screen);
    _Exit(3);
}

static void send_key(Uint32 type, const char *name)
{
    SDL_Event event = {
        .key = {type, .keysym = {SDL_GetScancodeFromName(name), SDL_GetKeyFromName(name)}}};
    if (!event.key.keysym.sym)
        fail("there is no such key");
    SDL_PushEvent(&event);
}

/* Each command takes a step in each frame, until it returns true. */

static bool press(void)
{
    if (jobs_pending() > jobs_saving())
        return false;
    char *rest = strchr(argument, ' ');
    if (rest)
        *rest++ = '\0';
    send_key(SDL_KEYDOWN, argument);
    send_key(SDL_KEYUP, argument);
    argument = rest ? rest : argument;
    return !rest;
}

static bool hold(void)
{
    send_key(SDL_KEYDOWN, argument);
    return true;
}

static bool release(void)
{
    send_key(SDL_KEYUP, argument);
    return true;
}

static bool type(void)
{
    SDL_Event event = {.text = {SDL_TEXTINPUT}};
    argument += SDL_utf8strlcpy(event.text.text, argument, 5);
    SDL_PushEvent(&event);
    return !*argument;
}

static bool pass_time(void)
{
    if (alarm_at <= now)
        alarm_at = now + (Uint64)(strtod(argument, NULL) * 1000);
    now = SDL_min(now + LONGEST_FRAME_MS, alarm_at);
    return now == alarm_at;
}

static bool see(void)
{
    return strstr(screen, argument);
}

static bool miss(void)
{
    if (see())
        fail("it is there");
    return true;
}

static bool settle(void)
{
    return !jobs_pending();
}

static bool disk(void)
{
    if (!disk_becomes(argument))
        fail("there is no such state");
    return true;
}

static bool close_window(void)
{
    SDL_PushEvent(&(SDL_Event){SDL_QUIT});
    return true;
}

static bool picture(void)
{
    SDL_Surface *surface = SDL_CreateRGBSurfaceWithFormatFrom(
        canvas, WIDTH, HEIGHT, 32, sizeof *canvas, SDL_PIXELFORMAT_RGB888);
    if (SDL_SaveBMP(surface, argument) < 0)
        fail(SDL_GetError());
    SDL_FreeSurface(surface);
    return true;
}

static const struct command {
    const char *name;
    bool (*step)(void);
} commands[] = {
    {"press", press},        {"hold", hold},
    {"release", release},    {"type", type},
    {"wait", pass_time},     {"see", see},
    {"miss", miss},          {"settle", settle},
    {"disk", disk},          {"jam", disk_holds_a_write},
    {"close", close_window}, {"picture", picture},
};

/* NULL at the end of the script. */
static const struct command *read_command(void)
{
    if (!fgets(line, sizeof line, stdin))
        return NULL;
    began = time(NULL);
    line[strcspn(line, "\n")] = '\0';
    argument = line + strcspn(line, " ");
    if (*argument)
        *argument++ = '\0';
    for (size_t i = 0; i < SDL_arraysize(commands); i++)
        if (strcmp(line, commands[i].name) == 0)
            return &commands[i];
    fail("there is no such command");
    return NULL;
}

static const struct command *command;

__attribute__((destructor)) static void check_script_is_over(void)
{
    if (command || read_command())
        fail("the game ended early");
}

/* What the linker puts in place of the game's calls. NOLINTBEGIN(*-reserved-identifier,cert-dcl*)
 */

void __real_font_draw(int x, int y, int scale, colour ink, const char *text);
void __wrap_font_draw(int x, int y, int scale, colour ink, const char *text);
void __real_SDL_RenderPresent(SDL_Renderer *renderer);
void __wrap_SDL_RenderPresent(SDL_Renderer *renderer);
Uint64 __wrap_SDL_GetTicks64(void);
Uint64 __wrap_SDL_GetPerformanceCounter(void);
void __wrap_SDL_Delay(Uint32 ms);

void __wrap_font_draw(int x, int y, int scale, colour ink, const char *text)
{
    size_t used = strlen(screen);
    snprintf(screen + used, sizeof screen - used, "%s|", text);
    __real_font_draw(x, y, scale, ink, text);
}

void __wrap_SDL_RenderPresent(SDL_Renderer *renderer)
{
    SDL_SetWindowSize(SDL_RenderGetWindow(renderer), WIDTH / 10, HEIGHT / 10); /* It is quicker. */
    __real_SDL_RenderPresent(renderer);
    if (!command)
        command = read_command();
    bool has_read_keys = !SDL_HasEvents(SDL_KEYDOWN, SDL_TEXTINPUT);
    if (command && has_read_keys && command->step())
        command = NULL;
    else if (time(NULL) - began > PATIENCE_SECONDS)
        fail("nothing happened");
    strcpy(screen, "|");
}

Uint64 __wrap_SDL_GetTicks64(void)
{
    return now;
}

/* So every new game has the same meadow. */
Uint64 __wrap_SDL_GetPerformanceCounter(void)
{
    return 7;
}

void __wrap_SDL_Delay(Uint32 ms)
{
}

/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
