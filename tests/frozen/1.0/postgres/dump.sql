SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.keepsake (
    name text NOT NULL COLLATE pg_catalog."C",
    entry text NOT NULL COLLATE pg_catalog."C",
    bytes bytea NOT NULL
);
COPY public.keepsake (name, entry, bytes) FROM stdin;
save.json	000002-save	\\x7b0a202022676f6c64223a20320a7d0a
save.json	000003-reset	\\x7b0a202022676f6c64223a20330a7d0a
save.json	000004-save	\\x7b7d0a
save.json		\\x7b0a2020226e616d65223a20225a6fc3ab220a7d0a
removed.json	000001-remove	\\x7b0a202022676f6c64223a20390a7d0a
\.
ALTER TABLE ONLY public.keepsake
    ADD CONSTRAINT keepsake_pkey PRIMARY KEY (name, entry);
