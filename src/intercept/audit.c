/* The LD_AUDIT module. The loader shows it each library before anything is bound to that library.
 * Where one defines BLAS or LAPACK routines, their addresses are saved in a slot and its own
 * symbols are pointed at the slot's entry points, so every caller keeps the BLAS that it would have
 * had.
 *
 * This runs in a namespace of its own, under the loader's lock. */
#include <stdio.h>
#include <string.h>

#include "intercept/registry.h"
#include "intercept/symbols.h"
#include "intercept/traits.h"

struct spelling {
    const char *prefix, *suffix;
    enum blas_interface interface;
    bool is_ilp64; /* otherwise either width */
};

static const struct spelling spellings[] = {
    {"", "_", INTERFACE_FORTRAN, false},
    {"", "", INTERFACE_FORTRAN, false},
    {"", "_64_", INTERFACE_FORTRAN, true},
    {"", "_64", INTERFACE_FORTRAN, true},
    {"scipy_", "_", INTERFACE_FORTRAN, false},
    {"scipy_", "_64_", INTERFACE_FORTRAN, true},
    {"mkl_lapack__", "_", INTERFACE_FORTRAN, false}, /* what MKL's LAPACKE calls */
    {"mkl_lapack__", "_64_", INTERFACE_FORTRAN, true},
    {"cblas_", "", INTERFACE_CBLAS, false},
    {"cblas_", "64_", INTERFACE_CBLAS, true},
    {"cblas_", "_64", INTERFACE_CBLAS, true},
    {"scipy_cblas_", "", INTERFACE_CBLAS, false},
    {"scipy_cblas_", "64_", INTERFACE_CBLAS, true},
};

#define LEVEL3_TYPE(name, vendor, operation, type, ...) type,
static const enum element_type level3_types[] = {LEVEL3_ROUTINES(LEVEL3_TYPE, )};
static const enum routine gemms[TYPE_COUNT] = {ROUTINE_sgemm, ROUTINE_dgemm, ROUTINE_cgemm,
                                               ROUTINE_zgemm};
static const char *const getrfs[TYPE_COUNT] = {"sgetrf", "dgetrf", "cgetrf", "zgetrf"};

/* The routines by which a library is known as a BLAS or a LAPACK, under one spelling. */
struct hallmarks {
    bool has_gemm[TYPE_COUNT];
    bool is_blas;
    const Elf64_Sym *getrf;
};

static struct registry *registry;
static struct symbol_table entry_points;
static const struct link_map *program;
static bool exiting;

static Elf64_Sym *find_spelled(const struct symbol_table *table, const struct spelling *spelling,
                               const char *routine) {
    char name[64];
    stpcpy(stpcpy(stpcpy(name, spelling->prefix), routine), spelling->suffix);
    return symbols_find(table, name, STT_FUNC);
}

static void note_skipped(const struct link_map *library, const char *reason) {
    struct skipped_library skipped;
    snprintf(skipped.path, sizeof skipped.path, "%s", library->l_name);
    snprintf(skipped.reason, sizeof skipped.reason, "%s", reason);
    for (int i = 0; i < registry->skipped_count; i++)
        if (strcmp(registry->skipped[i].path, skipped.path) == 0)
            return;
    if (registry->skipped_count < MAX_SKIPPED_LIBRARIES)
        registry->skipped[registry->skipped_count++] = skipped;
}

static uintptr_t entry_point(enum blas_interface interface, enum routine routine, int slot) {
    char name[64];
    snprintf(name, sizeof name, ENTRY_NAME_FORMAT,
             interface == INTERFACE_CBLAS ? "CBLAS" : "FORTRAN", routine_name(routine), slot);
    return symbol_address(&entry_points, symbols_find(&entry_points, name, STT_FUNC));
}

static struct hallmarks hallmarks_of(const struct symbol_table *table,
                                     const struct spelling *spelling) {
    struct hallmarks found = {0};
    for (enum element_type type = 0; type < TYPE_COUNT; type++) {
        found.is_blas |= found.has_gemm[type] =
            find_spelled(table, spelling, routine_name(gemms[type]));
        /* Alone, a name with no suffix may be a C function with other arguments. */
        bool is_fortran = spelling->interface == INTERFACE_FORTRAN &&
                          (*spelling->suffix || find_spelled(table, &spellings[0], getrfs[type]));
        if (!found.getrf && is_fortran)
            found.getrf = find_spelled(table, spelling, getrfs[type]);
    }
    return found;
}

static bool is_wanted(const struct spelling *spelling, const struct hallmarks *hallmarks,
                      enum routine routine) {
    /* Recovering any routine of level 3 takes gemm. */
    if (routine < LEVEL3_COUNT)
        return hallmarks->has_gemm[level3_types[routine]];
    if (routine < FIRST_COPY_ROUTINE)
        return hallmarks->is_blas;
    if (routine < FIRST_LAPACK_ROUTINE)
        return hallmarks->is_blas && spelling->interface == INTERFACE_FORTRAN;
    return hallmarks->getrf;
}

/* Returns why the library must be left alone, or null. */
static const char *adopt(const struct link_map *library, const struct symbol_table *table,
                         const struct spelling *spelling, const struct hallmarks *hallmarks) {
    struct blas_slot slot = {.blas.interface = spelling->interface, .owner = library};
    if (!spelling->is_ilp64) {
        const Elf64_Sym *isamax = find_spelled(table, spelling, "isamax");
        if (isamax)
            slot.isamax = (any_function)symbol_address(table, isamax);
        else if (hallmarks->getrf)
            slot.getrf = (any_function)symbol_address(table, hallmarks->getrf);
        else
            return "it has no isamax to tell its integer width by";
    }
    struct blas_slot *slots = registry->slots[spelling->interface];
    int number = 0;
    while (number < SLOT_COUNT && slots[number].owner)
        number++;
    if (number == SLOT_COUNT)
        return "too many BLAS libraries are loaded";

    Elf64_Sym *symbols[ROUTINE_COUNT] = {0};
    uintptr_t targets[ROUTINE_COUNT] = {0};
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        Elf64_Sym *symbol = is_wanted(spelling, hallmarks, routine)
                                ? find_spelled(table, spelling, routine_name(routine))
                                : NULL;
        if (symbol)
            slot.blas.routines[routine] = (any_function)symbol_address(table, symbol);
        if (symbol && routine < FIRST_HELPER) {
            symbols[routine] = symbol;
            targets[routine] = entry_point(spelling->interface, routine, number);
        }
    }
    if (!symbols_redirect(table, symbols, targets, ROUTINE_COUNT))
        return "its symbol table cannot be rewritten";
    for (const struct link_map *source = library; source; source = source->l_prev)
        traits_learn(&slot.blas, library, source);
    slots[number] = slot;
    return NULL;
}

/* A library's dependencies are opened after it. Debian's libblas is a front for libopenblas. */
static void show_to_dependents(const struct link_map *library) {
    for (int interface = 0; interface < INTERFACE_COUNT; interface++) {
        for (int number = 0; number < SLOT_COUNT; number++) {
            struct blas_slot *slot = &registry->slots[interface][number];
            if (slot->owner)
                traits_learn(&slot->blas, slot->owner, library);
        }
    }
}

static bool listen_to_cuda(const struct link_map *library, const struct symbol_table *table) {
#define DOOR_NAMES(name) {#name, "hoist_" #name},
    static const char *const names[][2] = {CUDA_DOORS(DOOR_NAMES)};
    if (registry->cuda_owner)
        return false;
    registry->cuda_owner = library;
    Elf64_Sym *symbols[CUDA_DOOR_COUNT];
    uintptr_t targets[CUDA_DOOR_COUNT];
    for (int door = 0; door < CUDA_DOOR_COUNT; door++) {
        symbols[door] = symbols_find(table, names[door][0], STT_FUNC);
        if (symbols[door])
            registry->cuda_doors[door] = (any_function)symbol_address(table, symbols[door]);
        targets[door] =
            symbol_address(&entry_points, symbols_find(&entry_points, names[door][1], STT_FUNC));
    }
    return symbols[DOOR_cuInit] && symbols_redirect(table, symbols, targets, CUDA_DOOR_COUNT);
}

static void examine(const struct link_map *library) {
    show_to_dependents(library);
    struct symbol_table table = symbols_of(library);
    if (strncmp(basename(library->l_name), "libcuda.so", strlen("libcuda.so")) == 0 &&
        !listen_to_cuda(library, &table))
        registry->has_unheard_cuda = true;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct hallmarks found = hallmarks_of(&table, &spellings[i]);
        const char *obstacle =
            found.is_blas || found.getrf ? adopt(library, &table, &spellings[i], &found) : NULL;
        if (obstacle)
            note_skipped(library, obstacle);
    }
}

EXPORTED unsigned la_version(unsigned version) {
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie) {
    *cookie = (uintptr_t)map;
    if (lmid != LM_ID_BASE)
        return 0;
    if (!program)
        program = map;
    if (registry) {
        examine(map);
        return 0;
    }
    entry_points = symbols_of(map);
    const Elf64_Sym *found = symbols_find(&entry_points, "hoist_registry", STT_OBJECT);
    if (found) {
        registry = (struct registry *)symbol_address(&entry_points, found);
        /* The program and the user's own preloads came first, and are not yet bound either. */
        for (const struct link_map *earlier = map->l_prev; earlier; earlier = earlier->l_prev)
            examine(earlier);
    }
    return 0;
}

EXPORTED unsigned la_objclose(uintptr_t *cookie) {
    const struct link_map *library = (const struct link_map *)*cookie;
    /* At exit every library is closed, but none is unmapped and threads may still call them. */
    exiting |= library == program;
    if (registry && registry->cuda_owner == library)
        registry->cuda_owner = NULL;
    for (int interface = 0; registry && !exiting && interface < INTERFACE_COUNT; interface++)
        for (int number = 0; number < SLOT_COUNT; number++)
            if (registry->slots[interface][number].owner == library)
                registry->slots[interface][number].owner = NULL;
    return 0;
}
