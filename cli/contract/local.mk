# The contract suites. A program that runs them links $(CONTRACT_LIBS), and with $(CONTRACT_CPPFLAGS)
# writes #include "contract/contract.h".
CONTRACT_CPPFLAGS = -I$(top_srcdir)/cli
CONTRACT_LIBS = cli/contract/libcontract.la

noinst_LTLIBRARIES += cli/contract/libcontract.la
cli_contract_libcontract_la_SOURCES = \
	cli/contract/backend-extensions.c \
	cli/contract/backend-menu.c \
	cli/contract/backend-sharing.c \
	cli/contract/backend.c \
	cli/contract/checks.h \
	cli/contract/codec.c \
	cli/contract/contract.c cli/contract/contract.h \
	cli/contract/encoding.c \
	cli/contract/filter.c \
	cli/contract/processes.h \
	cli/contract/samples.c \
	cli/contract/schema.c \
	cli/contract/test.c cli/contract/test.h \
	cli/contract/threads.c cli/contract/threads.h

if PLATFORM_POSIX
cli_contract_libcontract_la_SOURCES += \
	cli/contract/backend-processes.c cli/contract/child.h cli/contract/processes.c
else
cli_contract_libcontract_la_SOURCES += cli/contract/no-processes.c
endif
