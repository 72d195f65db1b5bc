#include "vocabulary.h"

#include "text.h"

// clang-format off
static const char *const extensions[] = {
    "BASH", "BAT", "C", "CC", "CJS", "CPP", "CS", "CSS", "CTS", "CXX", "DART", "ERL", "EX", "EXS",
    "FS", "GO", "H", "HH", "HPP", "HS", "HTM", "HTML", "INI", "JAVA", "JS", "JSON", "JSX", "KT",
    "KTS", "LESS", "LOCK", "LUA", "MD", "MJS", "MTS", "PHP", "PL", "PROTO", "PS1", "PY", "PYI",
    "RB", "RS", "RST", "SAV", "SCALA", "SCSS", "SH", "SQL", "SVELTE", "SWIFT", "TOML", "TS", "TSX",
    "TXT", "VUE", "XML", "YAML", "YML", "ZSH",
};

static const char *const technologies[] = {
    "CHART.JS", "D3.JS", "EXPRESS.JS", "NEXT.JS", "NODE.JS", "NUXT.JS", "THREE.JS", "VUE.JS",
};

static const char *const dot_files[] = {
    "CARGO", "DOCKERIGNORE", "EDITORCONFIG", "ENV", "ESLINTRC", "GITATTRIBUTES", "GITHUB",
    "GITIGNORE", "GITMODULES", "NPMRC", "PRETTIERRC", "VSCODE",
};

static const char *const directories[] = {
    "APP", "APPS", "ASSETS", "BIN", "BUILD", "CMD", "COMPONENTS", "CONFIG", "CRATES", "DIST", "DOC",
    "DOCS", "EXAMPLES", "INTERNAL", "LIB", "LIBS", "NODE_MODULES", "PACKAGES", "PKG", "PUBLIC",
    "SCRIPTS", "SPEC", "SRC", "SRC-TAURI", "TARGET", "TEST", "TESTS", "TOOLS", "UTILS", "VENDOR",
};

static const char *const location_nouns[] = {
    "DIRECTORIES", "DIRECTORY", "EXTENSION", "FILE", "FILENAME", "FILES", "FOLDER", "FOLDERS",
    "PATH", "PATHS",
};

static const char *const trivia_phrases[] = {
    "AUTHOR", "AUTHORS", "BRANCH NAME", "COMMIT HASH", "COMMIT HISTORY", "COMMIT LOG",
    "COMMIT MESSAGE", "COMMIT MESSAGES", "COMMITS", "COMMITTER", "COMMITTERS", "CONTRIBUTOR",
    "CONTRIBUTORS", "CURRENT BRANCH", "DEFAULT BRANCH", "DIRECTORY LAYOUT", "DIRECTORY STRUCTURE",
    "FEATURE BRANCH", "FILE EXTENSION", "FILE EXTENSIONS", "FILE LAYOUT", "FILE NAME", "FILE NAMES",
    "FILE PATH", "FILE PATHS", "FILE SIZE", "FILE SIZES", "FILE STRUCTURE", "FILENAME", "FILENAMES",
    "FIRST COMMIT", "FOLDER LAYOUT", "FOLDER STRUCTURE", "GIT BLAME", "GIT HISTORY", "GIT LOG",
    "HOW BIG", "HOW LARGE", "HOW LONG IS", "HOW MANY", "INITIAL COMMIT", "KILOBYTES", "LAST COMMIT",
    "LAST MODIFIED", "LAST UPDATED", "LATEST COMMIT", "LATEST RELEASE", "LATEST VERSION",
    "LINE COUNT", "LINE NUMBER", "LINE NUMBERS", "LINES OF CODE", "LIVE IN", "LIVES IN",
    "LOCATED IN", "MAIN BRANCH", "MAINTAINER", "MAINTAINERS", "MASTER BRANCH", "MEGABYTES",
    "MOST RECENT", "MOST RECENTLY", "NUMBER OF FILES", "NUMBER OF LINES", "PROJECT LAYOUT",
    "PROJECT STRUCTURE", "PULL REQUEST", "PULL REQUESTS", "README", "RECENT COMMIT", "RECENTLY",
    "REPO LAYOUT", "REPO STRUCTURE", "REPOSITORY LAYOUT", "REPOSITORY STRUCTURE", "ROOT DIRECTORY",
    "ROOT FOLDER", "SOURCE TREE", "SUBDIRECTORIES", "SUBDIRECTORY", "SUBFOLDER", "SUBFOLDERS",
    "WHAT BRANCH", "WHAT COMMIT", "WHAT YEAR", "WHEN WAS", "WHEN WERE", "WHERE ARE", "WHERE DO",
    "WHERE DOES", "WHERE IS", "WHICH BRANCH", "WHICH COMMIT", "WHO CREATED", "WHO WROTE",
};

#define VOCABULARY(entries) {entries, sizeof(entries) / sizeof *(entries)}
// clang-format on

const struct quiz_vocabulary quiz_extensions = VOCABULARY(extensions);
const struct quiz_vocabulary quiz_technologies = VOCABULARY(technologies);
const struct quiz_vocabulary quiz_dot_files = VOCABULARY(dot_files);
const struct quiz_vocabulary quiz_directories = VOCABULARY(directories);
const struct quiz_vocabulary quiz_location_nouns = VOCABULARY(location_nouns);
const struct quiz_vocabulary quiz_trivia_phrases = VOCABULARY(trivia_phrases);

/* Order `word` against the first word of `entry`. */
static int compare(ks_span word, const char *entry)
{
    for (size_t i = 0;; i++) {
        bool entry_ended = entry[i] == '\0' || entry[i] == ' ';
        if (i == word.size || entry_ended)
            return entry_ended - (i == word.size);
        int order = (unsigned char)quiz_upper(word.data[i]) - entry[i];
        if (order)
            return order;
    }
}

struct quiz_vocabulary quiz_vocabulary_starting(const struct quiz_vocabulary *vocabulary,
                                                ks_span word)
{
    size_t first = 0;
    for (size_t end = vocabulary->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare(word, vocabulary->entries[middle]) > 0)
            first = middle + 1;
        else
            end = middle;
    }
    struct quiz_vocabulary found = {vocabulary->entries + first, 0};
    while (first + found.count < vocabulary->count && !compare(word, found.entries[found.count]))
        found.count++;
    return found;
}

bool quiz_vocabulary_has(const struct quiz_vocabulary *vocabulary, ks_span word)
{
    struct quiz_vocabulary found = quiz_vocabulary_starting(vocabulary, word);
    return found.count && found.entries[0][word.size] == '\0';
}
