\echo Use "CREATE EXTENSION parallel_copy" to load this file. \quit

LOAD 'MODULE_PATHNAME';
