/* A loaded object's dynamic symbols, read and rewritten before the loader binds to them. */
#ifndef HOIST_INTERCEPT_SYMBOLS_H
#define HOIST_INTERCEPT_SYMBOLS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct symbol_table {
    uintptr_t base;
    Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *sysv_hash;
};

struct symbol_table symbols_of(const struct link_map *object);

/* Null unless the object itself defines `name` with this ELF type. */
Elf64_Sym *symbols_find(const struct symbol_table *table, const char *name, int type);

static inline uintptr_t symbol_address(const struct symbol_table *table, const Elf64_Sym *symbol) {
    return table->base + symbol->st_value;
}

/* Makes each symbol that is not null resolve to its target: all of them, or none. */
bool symbols_redirect(const struct symbol_table *table, Elf64_Sym *const *symbols,
                      const uintptr_t *targets, int count);

#endif
