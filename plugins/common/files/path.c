#include "path.h"

#include "os.h"

#include <keepsake/text.h>

#include <string.h>

enum { LONGEST_ENTRY = 64 };

static bool is_separator(char c)
{
    return c && strchr(files_os_separators, c);
}

static char *finish(ks_buffer *text)
{
    if (!ks_buffer_text(text))
        ks_buffer_free(text);
    return text->data;
}

char *files_path_add(const char *path, const char *suffix)
{
    ks_buffer text = {.failed = !path || !suffix};
    if (!text.failed)
        ks_buffer_format(&text, "%s%s", path, suffix);
    return finish(&text);
}

char *files_path_join(const char *folder, const char *name, const char *suffix)
{
    ks_buffer text = {.failed = !folder || !name || !suffix};
    if (!text.failed)
        ks_buffer_format(&text, "%s%s%s%s", folder, *files_path_name(folder) ? "/" : "", name,
                         suffix);
    return finish(&text);
}

static size_t without_separators(const char *path, size_t size)
{
    while (size && is_separator(path[size - 1]))
        size--;
    return size;
}

char *files_path_parent(const char *path)
{
    if (!path)
        return NULL;
    size_t name = without_separators(path, strlen(path));
    while (name && !is_separator(path[name - 1]))
        name--;
    size_t size = without_separators(path, name);
    bool is_root = size == 0 || (size == 2 && path[1] == ':');

    ks_buffer text = {0};
    ks_buffer_append(&text, path, is_root ? name : size);
    return finish(&text);
}

const char *files_path_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

ks_span files_name_stem(const char *name, const char *suffix)
{
    size_t size = strlen(name), added = strlen(suffix);
    return (ks_span){name, size > added && !strcmp(name + size - added, suffix) ? size - added : 0};
}

static int folded(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

void files_name_lower(char *name)
{
    for (; *name; name++)
        *name = (char)folded(*name);
}

bool files_names_match(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}

static bool starts_with_folded(const char *name, const char *lower)
{
    for (; *lower; name++, lower++)
        if (folded(*name) != *lower)
            return false;
    return true;
}

/* The length of the digit that numbers a port. Windows counts superscript 1, 2 and 3 as digits. */
static size_t port_digit(const char *text)
{
    if (text[0] >= '1' && text[0] <= '9')
        return 1;
    return text[0] == '\xc2' && text[1] && strchr("\xb9\xb2\xb3", text[1]) ? 2 : 0;
}

/* Windows sees a device through any extension, and through spaces before it. */
static bool ends_device(const char *rest)
{
    rest += strspn(rest, " ");
    return !*rest || *rest == '.';
}

static bool is_device(const char *name)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        if (starts_with_folded(name, devices[i]) && ends_device(name + strlen(devices[i])))
            return true;
    if (!starts_with_folded(name, "com") && !starts_with_folded(name, "lpt"))
        return false;
    size_t digit = port_digit(name + 3);
    return digit && ends_device(name + 3 + digit);
}

const char *files_name_fault(const char *name)
{
    size_t size = strlen(name);
    if (size == 0 || size > FILES_LONGEST_NAME)
        return "it must be 1 to 200 bytes long";
    if (ks_utf8_check((ks_span){name, size}) != size)
        return "it is not UTF-8";
    if (strpbrk(name, "/\\"))
        return "it holds a folder separator; put folders in the store's root";
    if (name[0] == '.')
        return "it starts with a dot";
    if (name[size - 1] == '.' || name[size - 1] == ' ')
        return "it ends with a dot or a space";
    if (strpbrk(name, ":*?\"<>|"))
        return "it holds one of : * ? \" < > |";
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ')
            return "it holds a control character";
    return is_device(name) ? "it is a device on Windows" : NULL;
}

bool files_is_entry(const char *name)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
    return size && size <= LONGEST_ENTRY && !name[size] && !is_device(name);
}
