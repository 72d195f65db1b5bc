if PLUGIN_POSTGRES
modules += modules/backend-postgres.la
modules_backend_postgres_la_SOURCES = plugins/backends/postgres/postgres.c \
	plugins/backends/postgres/conninfo.c plugins/backends/postgres/conninfo.h \
	plugins/backends/postgres/pool.c plugins/backends/postgres/pool.h \
	plugins/backends/postgres/query.c plugins/backends/postgres/query.h \
	plugins/backends/postgres/transaction.c plugins/backends/postgres/transaction.h
modules_backend_postgres_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(LIBPQ_CFLAGS)
modules_backend_postgres_la_LDFLAGS = $(MODULE_FLAGS)
modules_backend_postgres_la_LIBADD = $(MODULE_LIBS) $(LIBPQ_LIBS)
endif
