#include "intercept/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct symbol_table symbols_of(const struct link_map *object) {
    struct symbol_table table = {.base = object->l_addr};
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the base to these entries only where their segment is writable. */
        uintptr_t address = entry->d_un.d_ptr;
        void *pointer = (void *)(address < table.base ? address + table.base : address);
        if (entry->d_tag == DT_SYMTAB)
            table.symbols = pointer;
        else if (entry->d_tag == DT_STRTAB)
            table.names = pointer;
        else if (entry->d_tag == DT_GNU_HASH)
            table.gnu_hash = pointer;
        else if (entry->d_tag == DT_HASH)
            table.sysv_hash = pointer;
    }
    return table;
}

static bool defines(const struct symbol_table *table, uint32_t index, const char *name, int type) {
    const Elf64_Sym *symbol = &table->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == type &&
           strcmp(table->names + symbol->st_name, name) == 0;
}

static Elf64_Sym *find_by_gnu_hash(const struct symbol_table *table, const char *name, int type) {
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    uint32_t bucket_count = table->gnu_hash[0];
    uint32_t first_hashed = table->gnu_hash[1];
    size_t filter_words = table->gnu_hash[2];
    const uint32_t *buckets = table->gnu_hash + 4 + 2 * filter_words;
    const uint32_t *chains = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = chains[index - first_hashed];
        if ((link | 1) == (hash | 1) && defines(table, index, name, type))
            return &table->symbols[index];
        if (link & 1)
            break;
    }
    return NULL;
}

static Elf64_Sym *find_by_sysv_hash(const struct symbol_table *table, const char *name, int type) {
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t bucket_count = table->sysv_hash[0];
    const uint32_t *buckets = table->sysv_hash + 2;
    const uint32_t *chains = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index;
         index = chains[index])
        if (defines(table, index, name, type))
            return &table->symbols[index];
    return NULL;
}

Elf64_Sym *symbols_find(const struct symbol_table *table, const char *name, int type) {
    if (!table->symbols || !table->names)
        return NULL;
    if (table->gnu_hash)
        return find_by_gnu_hash(table, name, type);
    return table->sysv_hash ? find_by_sysv_hash(table, name, type) : NULL;
}

/* The protection that the whole span has, or -1. The kernel is asked because an auditor is not
 * given the program headers. An earlier rewrite leaves a segment as several mappings. */
static int protection_of(uintptr_t start, uintptr_t end) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return -1;
    int protection = -1;
    char *line = NULL;
    for (size_t size = 0; start < end && getline(&line, &size, maps) > 0;) {
        char *at = NULL;
        uintptr_t low = strtoul(line, &at, 16);
        uintptr_t high = strtoul(at + 1, &at, 16);
        int here = (at[1] == 'r' ? PROT_READ : 0) | (at[2] == 'w' ? PROT_WRITE : 0) |
                   (at[3] == 'x' ? PROT_EXEC : 0);
        if (low <= start && start < high && (protection < 0 || here == protection)) {
            protection = here;
            start = high;
        }
    }
    free(line);
    fclose(maps);
    return start < end ? -1 : protection;
}

bool symbols_redirect(const struct symbol_table *table, Elf64_Sym *const *symbols,
                      const uintptr_t *targets, int count) {
    uintptr_t start = (uintptr_t)table->symbols & -(uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t end = start;
    for (int i = 0; i < count; i++)
        if (symbols[i] && (uintptr_t)(symbols[i] + 1) > end)
            end = (uintptr_t)(symbols[i] + 1);
    int protection = protection_of(start, end);
    if (protection < 0 || mprotect((void *)start, end - start, protection | PROT_WRITE) != 0)
        return false;
    for (int i = 0; i < count; i++)
        if (symbols[i])
            symbols[i]->st_value = targets[i] - table->base;
    mprotect((void *)start, end - start, protection);
    return true;
}
