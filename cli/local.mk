include cli/contract/local.mk

if !PLATFORM_WEB
bin_PROGRAMS += cli/keepsake
endif
cli_keepsake_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/cli
cli_keepsake_LDADD = $(CONTRACT_LIBS) libkeepsake.la
cli_keepsake_SOURCES = \
	cli/arguments.c cli/arguments.h \
	cli/commands.c cli/commands.h \
	cli/commands/cloud.c \
	cli/commands/diff.c \
	cli/commands/history.c \
	cli/commands/init.c \
	cli/commands/menu.c \
	cli/commands/players.c \
	cli/commands/plugins.c \
	cli/commands/release.c \
	cli/commands/salvage.c \
	cli/commands/show.c \
	cli/commands/test-plugin.c \
	cli/commands/transfer.c \
	cli/commands/value.c \
	cli/edits.c cli/edits.h \
	cli/files.c cli/files.h \
	cli/main.c \
	cli/os.h \
	cli/output.c cli/output.h \
	cli/tool.c cli/tool.h

if PLATFORM_WINDOWS
cli_keepsake_SOURCES += cli/os-windows.c
else
cli_keepsake_SOURCES += cli/os-posix.c
endif

# bash-completion loads a file on demand by the command's name, with or without ".bash".
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = cli/keepsake.bash
